package main

import (
	"encoding/binary"
	"slices"
	"time"

	"hotwash/internal/testkit/wire"
)

var little, big = binary.LittleEndian, binary.BigEndian

var captures = map[string]func(*expected) []byte{
	"big-endian-microseconds.pcap":    framed(big, time.Microsecond, 1, untagged),
	"big-endian-nanoseconds.pcap":     framed(big, time.Nanosecond, 1, untagged),
	"little-endian-nanoseconds.pcap":  framed(little, time.Nanosecond, 1, untagged),
	"link-vlan.pcap":                  linked(1, func(p []byte) []byte { return wire.Ethernet(p, 0x8100) }),
	"link-vlan-double.pcap":           linked(1, func(p []byte) []byte { return wire.Ethernet(p, 0x88a8, 0x8100) }),
	"link-frame-check-sequence.pcap":  linked(0x24000001, func(p []byte) []byte { return append(untagged(p), 1, 2, 3, 4) }),
	"link-linux-cooked.pcap":          linked(113, wire.Cooked),
	"link-linux-cooked-2.pcap":        linked(276, wire.Cooked2),
	"link-loopback.pcap":              linked(0, loopback),
	"link-raw-ip.pcap":                linked(101, slices.Clone),
	"ipv6-extension-headers.pcap":     extensionHeaders,
	"fragments-out-of-order.pcap":     fragmentsOutOfOrder,
	"fragments-missing.pcap":          fragmentsMissing,
	"mirror-copies-and-repeats.pcap":  mirror,
	"mirror-copies-of-fragments.pcap": mirroredFragments,
	"malformed-before-valid.pcap":     malformedFirst,
	"bundle-truncated-tail.pcap":      truncatedBundle,
	"times-out-of-order.pcap":         outOfOrder,
	"file-cut-short.pcap":             cutShort,
	"snap-length-96.pcap":             shortSnapLength,
	"no-dis.pcap":                     noDIS,
	"sections-and-interfaces.pcapng":  sections,
	"drop-counts.pcapng":              dropCounts,
}

func untagged(packet []byte) []byte { return wire.Ethernet(packet) }

func loopback(packet []byte) []byte {
	family := byte(2)
	if packet[0]>>4 == 6 {
		family = 30 // as on macOS
	}
	return append([]byte{family, 0, 0, 0}, packet...)
}

func linked(link uint32, frame func([]byte) []byte) func(*expected) []byte {
	return framed(little, time.Microsecond, link, frame)
}

// framed holds an Entity State over each version of IP.
func framed(order binary.AppendByteOrder, tick time.Duration, link uint32, frame func([]byte) []byte) func(*expected) []byte {
	return func(want *expected) []byte {
		file := wire.NewPcap(order, tick, link, 65535)
		for i, f := range []flow{v4, v6} {
			t, payload := at(i).Add(123*tick), wire.EntityState(uint16(i+1))
			file.Add(t, frame(f.packet(1, payload)))
			want.keep(t, f, payload)
		}
		return file.Bytes
	}
}

// plain holds the payloads in order, each at its time in milliseconds.
func plain(want *expected, times []int, payloads ...[]byte) *wire.Pcap {
	file := wire.NewEthernetPcap()
	for i, payload := range payloads {
		file.Add(at(times[i]), untagged(v4.packet(uint16(i), payload)))
		want.keep(at(times[i]), v4, payload)
	}
	return file
}

func extensionHeaders(want *expected) []byte {
	payload, ip := wire.EntityState(1), v6.ip(0)
	ip.Protocol = wire.HopByHop
	file := wire.NewEthernetPcap()
	file.Add(at(0), untagged(ip.Packet(slices.Concat(
		[]byte{wire.Routing, 0, 1, 4, 0, 0, 0, 0},
		[]byte{wire.Destinations, 0, 253, 0, 0, 0, 0, 0},
		[]byte{wire.ProtocolUDP, 1, 1, 12}, make([]byte, 12),
		v6.udp(payload)))))
	want.keep(at(0), v6, payload)
	return file.Bytes
}

// fragmentsOutOfOrder interleaves PDUs of 2,048 and 8,192 bytes, over each version of IP.
func fragmentsOutOfOrder(want *expected) []byte {
	file, ms := wire.NewEthernetPcap(), 0
	for _, f := range []flow{v4, v6} {
		small, large := wire.Data(2048, 1), wire.Data(8192, 2)
		s, l := f.ip(1).Fragments(f.udp(small), 1448), f.ip(2).Fragments(f.udp(large), 1448)
		for _, packet := range [][]byte{l[5], s[1], l[2], l[0], l[4], l[1], s[0], l[3]} {
			ms++
			file.Add(at(ms), untagged(packet))
		}
		want.keep(at(ms-1), f, small)
		want.keep(at(ms), f, large)
	}
	return file.Bytes
}

// fragmentsMissing has a datagram that lacks its middle and one that lacks its start.
func fragmentsMissing(want *expected) []byte {
	file, payload := plain(want, []int{0}, wire.EntityState(1)), wire.Data(600, 1)
	a, b := v4.ip(1).Fragments(v4.udp(payload), 256), v4.ip(2).Fragments(v4.udp(payload), 256)
	for i, packet := range [][]byte{a[0], a[2], b[1], b[2]} {
		file.Add(at(i+1), untagged(packet))
	}
	want.keep(at(2), v4, payload[:248])
	want.LeftOut, want.Warnings = 2, []string{"1 datagram cut short", "lack their first part"}
	return file.Bytes
}

func mirror(want *expected) []byte {
	file, payload := wire.NewEthernetPcap(), wire.EntityState(1)
	for _, sighting := range []struct {
		ms     int
		id     uint16
		tags   []uint16
		isCopy bool
	}{
		{ms: 0, id: 1},
		{ms: 0, id: 1, isCopy: true},
		{ms: 1, id: 2}, // the sender says it again
		{ms: 2, id: 1, isCopy: true, tags: []uint16{0x8100}},
		{ms: 3, id: 1}, // too late to be a copy
	} {
		file.Add(at(sighting.ms), wire.Ethernet(v4.packet(sighting.id, payload), sighting.tags...))
		if sighting.isCopy {
			want.keepCopy(at(sighting.ms), v4, payload)
		} else {
			want.keep(at(sighting.ms), v4, payload)
		}
	}
	want.Warnings = []string{"2 datagrams captured twice"}
	return file.Bytes
}

func mirroredFragments(want *expected) []byte {
	file, payload := wire.NewEthernetPcap(), wire.Data(600, 1)
	for _, packet := range v4.ip(1).Fragments(v4.udp(payload), 256) {
		file.Add(at(0), untagged(packet))
		file.Add(at(1), untagged(packet))
	}
	want.keep(at(0), v4, payload)
	want.keepCopy(at(1), v4, payload)
	want.Warnings = []string{"1 datagram captured twice"}
	return file.Bytes
}

// otherTraffic adds a DNS query whose ID looks like a DIS version, NTP, and TCP that carries a PDU.
func otherTraffic(file *wire.Pcap, want *expected) {
	query := append([]byte{7, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0}, "\x07example\x00\x00\x01\x00\x01"...)
	tcp := v4.ip(9)
	tcp.Protocol = wire.TCP
	file.Add(at(5), untagged(newFlow("192.0.2.1:40000", "192.0.2.2:53").packet(7, query)))
	file.Add(at(6), untagged(newFlow("192.0.2.1:123", "192.0.2.2:123").packet(8, append([]byte{0x23}, make([]byte, 47)...))))
	file.Add(at(7), untagged(tcp.Packet(slices.Concat(
		[]byte{0xc3, 0x50, 0x0b, 0xb9, 0, 0, 0, 1, 0, 0, 0, 0, 0x50, 0x08, 1, 0, 0, 0, 0, 0}, wire.EntityState(9)))))
	want.LeftOut = 3
}

func malformedFirst(want *expected) []byte {
	file := plain(want, []int{0, 1, 2}, []byte("hello"), nil, wire.EntityState(1)[:100])
	otherTraffic(file, want)
	file.Add(at(8), untagged(v4.packet(10, wire.EntityState(1))))
	want.keep(at(8), v4, wire.EntityState(1))
	return file.Bytes
}

func truncatedBundle(want *expected) []byte {
	whole := slices.Concat(wire.EntityState(1), wire.EntityState(2))
	return plain(want, []int{0, 1}, whole, append(wire.EntityState(3), wire.EntityState(4)[:70]...)).Bytes
}

func outOfOrder(want *expected) []byte {
	return plain(want, []int{2000, 0, 1000}, wire.EntityState(1), wire.EntityState(2), wire.EntityState(3)).Bytes
}

func cutShort(want *expected) []byte {
	file := plain(want, []int{0, 1}, wire.EntityState(1), wire.EntityState(2))
	file.Add(at(2), untagged(v4.packet(2, wire.EntityState(3))))
	want.Warnings = []string{"is cut short: read the 2 records"}
	return file.Bytes[:len(file.Bytes)-50]
}

func shortSnapLength(want *expected) []byte {
	file, payload := wire.NewPcap(little, time.Microsecond, 1, 96), wire.EntityState(1)
	file.Add(at(0), untagged(v4.packet(1, payload)))
	want.keep(at(0), v4, payload[:96-42])
	want.Warnings = []string{"1 datagram cut short by the snap length"}
	return file.Bytes
}

func noDIS(want *expected) []byte {
	file := wire.NewEthernetPcap()
	otherTraffic(file, want)
	want.Error = "it holds 3 packets: TCP (1), UDP port 123 (1), UDP port 53 (1)"
	return file.Bytes
}

// sections has both byte orders, four link types, three clocks and a block of no interest.
func sections(want *expected) []byte {
	var file wire.Pcapng
	add := func(on uint32, t time.Time, ticks int64, frame func([]byte) []byte) {
		payload := wire.EntityState(uint16(len(want.Datagrams) + 1))
		file.Packet(on, ticks, frame(v4.packet(1, payload)))
		want.keep(t, v4, payload)
	}
	file.Section(little)
	file.Interface(1)
	file.Interface(276, file.Option(2, []byte("any")...), file.Option(9, 9))
	add(0, at(1), at(1).UnixMicro(), untagged)
	file.Block(4, make([]byte, 4))
	add(1, at(2).Add(7), at(2).UnixNano()+7, wire.Cooked2)
	file.Section(big)
	file.Interface(101, file.Option(9, 0x80|10), file.Counter(14, uint64(at(0).Unix())))
	file.Interface(147) // for private use
	add(0, at(1500), 1536, slices.Clone)
	file.Packet(1, at(1600).UnixMicro(), []byte("private"))
	want.LeftOut, want.Warnings = 1, []string{"unsupported link type 147"}
	return file.Bytes
}

// dropCounts reports 3 drops on a packet, and then 7 in all, those 3 among them.
func dropCounts(want *expected) []byte {
	var file wire.Pcapng
	file.Section(little)
	file.Interface(1)
	for i, drops := range []uint64{0, 3, 0} {
		payload := wire.EntityState(uint16(i + 1))
		file.Packet(0, at(i*1000).UnixMicro(), untagged(v4.packet(1, payload)), file.Counter(4, drops))
		want.keep(at(i*1000), v4, payload)
	}
	file.Statistics(0, at(2000).UnixMicro(), file.Counter(5, 2), file.Counter(7, 5))
	want.Lost, want.Warnings = new(7), []string{"dropped 7 packets"}
	return file.Bytes
}
