package archive

import (
	"errors"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var anyAddress = rapid.SampledFrom([]netip.AddrPort{
	{}, testSource, testDestination, netip.MustParseAddrPort("[ff15::1]:65535"), netip.MustParseAddrPort("[::ffff:10.0.0.1]:1"),
})

// anyPayload is a bundle of framed PDUs of few lengths, with fill and junk.
var anyPayload = rapid.Custom(func(t *rapid.T) (payload []byte) {
	for range rapid.IntRange(0, 3).Draw(t, "pdus") {
		n := rapid.SampledFrom([]int{12, 20, 37, 144}).Draw(t, "length")
		p := rapid.SliceOfN(rapid.ByteMax(3), n, n).Draw(t, "pdu")
		p[0], p[2], p[8], p[9] = 7, rapid.SampledFrom([]byte{1, 26, 200}).Draw(t, "type"), 0, byte(n)
		payload = append(append(payload, p...), make([]byte, rapid.IntRange(0, 1).Draw(t, "fill")*(-(len(payload)+n)&7))...)
	}
	return append(payload, rapid.SliceOfN(rapid.Byte(), 0, 2).Draw(t, "junk")...)
})

func roundTrip(t fataler, want []Datagram) (size int) {
	t.Helper()
	var b builder
	for i := range want {
		b.add(&want[i])
	}
	p := newEncoder().encode(&b.batch)
	decoded, err := p.decode()
	must(t, err)
	wantDatagrams(t, decoded.datagrams(), want)
	return len(p.data)
}

func TestCodec_KeepsAnyDatagrams(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]int64{1, 1000, 1e9}).Draw(t, "unit")
		roundTrip(t, rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Datagram {
			return Datagram{
				Key:    Key{Time(rapid.Int64Range(-4e9, 4e9).Draw(t, "time") * unit), rapid.Uint32().Draw(t, "stream"), rapid.Uint64().Draw(t, "seq")},
				Source: anyAddress.Draw(t, "source"), Destination: anyAddress.Draw(t, "destination"),
				Payload: anyPayload.Draw(t, "payload"), Copy: rapid.Bool().Draw(t, "copy"),
			}
		}), 0, 60).Draw(t, "datagrams"))
	})
}

func TestCodec_KeepsTheLargestAndSmallestPayloads(t *testing.T) {
	roundTrip(t, []Datagram{{Payload: slices.Repeat([]byte{0xA5}, MaxPayload)}, {}, {Payload: []byte{7}}})
}

func TestCodec_ShrinksEntityStates(t *testing.T) {
	if size := roundTrip(t, states(0, 5003)); size > 5003*144/4 {
		t.Errorf("5,003 Entity States take %d bytes, over a quarter of their size", size)
	}
}

// The layout is the one that docs/archive-format.md promises to other readers.
func TestMatrix_IsColumnsOfDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 30).Draw(t, "width"), rapid.IntRange(1, 3*bandRows).Draw(t, "height")
		rows := make([]byte, width*height)
		_, _ = rand.NewChaCha8([32]byte{rapid.Byte().Draw(t, "seed")}).Read(rows)
		m := matrix{track: track{width: width}}
		want := make([]byte, len(rows))
		for r := range height {
			m.rows = append(m.rows, uint32(r*width))
			for c := range width {
				if want[c*height+r] = rows[r*width+c]; r > 0 {
					want[c*height+r] ^= rows[(r-1)*width+c]
				}
			}
		}
		got, back := make([]byte, len(rows)), make([]byte, len(rows))
		m.pack(got, rows)
		m.unpack(back, want)
		if !slices.Equal(got, want) || !slices.Equal(back, rows) {
			t.Fatalf("packed %x, want %x; unpacked %x, want %x", got, want, back, rows)
		}
	})
}

func TestCodec_FindsEveryFlippedByte(t *testing.T) {
	var b builder
	d := state(1, 1)
	b.add(&d)
	p := newEncoder().encode(&b.batch)
	for i := range p.data {
		p.data[i] ^= 0x10
		if _, err := p.decode(); !errors.Is(err, ErrDamaged) {
			t.Fatalf("byte %d flipped: got %v, want ErrDamaged", i, err)
		}
		p.data[i] ^= 0x10
	}
}

func FuzzDecodeColumns(f *testing.F) {
	for _, n := range []int{0, 1, 20} {
		var b builder
		for _, d := range states(0, n) {
			b.add(&d)
		}
		e := newEncoder()
		e.encode(&b.batch)
		f.Add(e.raw)
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		b, err := decodeColumns(raw)
		if err != nil {
			if !errors.Is(err, ErrDamaged) {
				t.Fatalf("got %v, want ErrDamaged", err)
			}
			return
		}
		roundTrip(t, b.datagrams())
	})
}

func BenchmarkCodec(b *testing.B) {
	const n = 29_000
	var in builder
	for i := range n {
		d := state(i, 2000)
		in.add(&d)
	}
	e := newEncoder()
	p := e.encode(&in.batch)
	for name, run := range map[string]func(){"encode": func() { e.encode(&in.batch) }, "decode": func() { _, _ = p.decode() }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/PDU")
			b.ReportMetric(float64(len(p.data))/n, "B/PDU")
		})
	}
}
