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

// plainly stores tracks of one width as docs/archive-format.md tells other programs.
func plainly(tracks [][][]byte, width int) (stored []byte) {
	xor := func(a, b []byte) []byte {
		out := slices.Clone(a)
		for i := range b {
			out[i] ^= b[i]
		}
		return out
	}
	var firsts, rest [][]byte
	var above []byte
	for _, pieces := range tracks {
		firsts, above = append(firsts, xor(pieces[0], above)), pieces[0]
		for i := 1; i < len(pieces); i++ {
			rest = append(rest, xor(pieces[i], pieces[i-1]))
		}
	}
	for _, rows := range [][][]byte{firsts, rest} {
		kept := make([][]byte, width)
		for band := range slices.Chunk(rows, 128) {
			mask := make([]byte, (width+7)/8)
			for c := range width {
				if slices.ContainsFunc(band, func(row []byte) bool { return row[c] != 0 }) {
					mask[c/8] |= 1 << (c % 8)
					for _, row := range band {
						kept[c] = append(kept[c], row[c])
					}
				}
			}
			stored = append(stored, mask...)
		}
		stored = append(stored, slices.Concat(kept...)...)
	}
	return stored
}

func TestMatrix_IsAsTheManualSays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 30).Draw(t, "width"), rapid.IntRange(1, 1000).Draw(t, "height")
		tracks := slices.Repeat([]track{{width: width}}, rapid.IntRange(1, height).Draw(t, "tracks"))
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		bytes, byTrack := make([]byte, width*height), make([][][]byte, len(tracks))
		for range rapid.SampledFrom([]int{0, 3, 30, len(bytes)}).Draw(t, "changes") {
			bytes[random.IntN(len(bytes))] = byte(random.Uint32())
		}
		var pieces []piece
		for r := range height {
			pieces = append(pieces, piece{uint32(r % len(tracks)), uint32(r * width)})
			byTrack[r%len(tracks)] = append(byTrack[r%len(tracks)], bytes[r*width:][:width])
		}
		want := plainly(byTrack, width)
		e, in, back := &encoder{}, &columns{rest: want}, make([]byte, len(bytes))
		for _, m := range layOut(tracks, pieces) {
			m.pack(e, bytes)
			m.unpack(back, in)
		}
		if !slices.Equal(e.raw, want) || !slices.Equal(back, bytes) {
			t.Fatalf("packed %x, want %x; unpacked %x, want %x", e.raw, want, back, bytes)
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
