// Package wire builds packets and capture files byte by byte, in forms that our own
// writer never produces. It shares no code with the reader that it is there to test.
package wire

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"time"
)

var be = binary.BigEndian

// EtherTypes and IP protocols.
const (
	TypeIPv4 = 0x0800
	TypeIPv6 = 0x86dd

	HopByHop     = 0
	TCP          = 6
	ProtocolUDP  = 17
	Routing      = 43
	Fragmented   = 44
	Destinations = 60
)

// PDU returns a DIS 7 PDU of exercise 1, from entity 1:1:n, that is otherwise zero.
func PDU(kind, family byte, size int, n uint16) []byte {
	b := make([]byte, size)
	copy(b, []byte{7, 1, kind, family})
	be.PutUint16(b[8:], uint16(size))
	copy(b[12:], be.AppendUint16([]byte{0, 1, 0, 1}, n))
	return b
}

// EntityState returns the smallest Entity State PDU of entity 1:1:n.
func EntityState(n uint16) []byte { return PDU(1, 1, 144, n) }

// Data returns a Data PDU with one datum that fills it with a pattern.
func Data(size int, n uint16) []byte {
	b := PDU(20, 5, size, n)
	be.PutUint32(b[36:], 1)
	be.PutUint32(b[44:], uint32(size-48)*8)
	for i := 48; i < size; i++ {
		b[i] = byte(i % 251)
	}
	return b
}

// UDP puts a header with no checksum before a payload.
func UDP(from, to uint16, payload []byte) []byte {
	header := be.AppendUint16(be.AppendUint16(be.AppendUint16(nil, from), to), uint16(8+len(payload)))
	return slices.Concat(header, []byte{0, 0}, payload)
}

// IP is what the packets of one IP datagram share. The addresses pick the version.
type IP struct {
	From, To netip.Addr
	ID       uint16
	Protocol byte
}

// Packet returns an unfragmented IP packet.
func (ip IP) Packet(payload []byte) []byte { return ip.packet(0, payload) }

func (ip IP) packet(fragmentField uint16, payload []byte) []byte {
	addresses := slices.Concat(ip.From.AsSlice(), ip.To.AsSlice())
	if ip.From.Is6() {
		header := append(be.AppendUint16([]byte{0x60, 0, 0, 0}, uint16(len(payload))), ip.Protocol, 64)
		return slices.Concat(header, addresses, payload)
	}
	header := be.AppendUint16(be.AppendUint16(be.AppendUint16([]byte{0x45, 0}, uint16(20+len(payload))), ip.ID), fragmentField)
	header = append(append(header, 64, ip.Protocol, 0, 0), addresses...)
	var sum uint32
	for word := range slices.Chunk(header, 2) {
		sum += uint32(be.Uint16(word))
	}
	be.PutUint16(header[10:], ^uint16(sum%0xffff))
	return append(header, payload...)
}

// Fragments cuts a payload into packets that each carry size bytes, a multiple of 8.
func (ip IP) Fragments(payload []byte, size int) [][]byte {
	var packets [][]byte
	for at := 0; at < len(payload); at += size {
		part, more := payload[at:min(at+size, len(payload))], uint16(0)
		if at+size < len(payload) {
			more = 1
		}
		if ip.From.Is4() {
			packets = append(packets, ip.packet(more<<13|uint16(at/8), part))
			continue
		}
		header := be.AppendUint32(be.AppendUint16([]byte{ip.Protocol, 0}, uint16(at)|more), uint32(ip.ID))
		packets = append(packets, IP{From: ip.From, To: ip.To, Protocol: Fragmented}.Packet(append(header, part...)))
	}
	return packets
}

// EtherType gives the type of an IP packet.
func EtherType(packet []byte) []byte {
	if packet[0]>>4 == 6 {
		return be.AppendUint16(nil, TypeIPv6)
	}
	return be.AppendUint16(nil, TypeIPv4)
}

// Ethernet frames an IP packet, under a VLAN tag of each given type, and pads it.
func Ethernet(packet []byte, tags ...uint16) []byte {
	frame := []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 2, 0, 0, 0, 0, 1}
	for _, tag := range tags {
		frame = append(be.AppendUint16(frame, tag), 0, 42)
	}
	frame = slices.Concat(frame, EtherType(packet), packet)
	return append(frame, make([]byte, max(0, 60-len(frame)))...)
}

// Cooked frames an IP packet as link type 113.
func Cooked(packet []byte) []byte {
	return slices.Concat([]byte{0, 0, 0, 1, 0, 6, 2, 0, 0, 0, 0, 1, 0, 0}, EtherType(packet), packet)
}

// Cooked2 frames an IP packet as link type 276.
func Cooked2(packet []byte) []byte {
	return slices.Concat(EtherType(packet), []byte{0, 0, 0, 0, 0, 2, 0, 1, 0, 6, 2, 0, 0, 0, 0, 1, 0, 0}, packet)
}

// Pcap is a pcap file in the making.
type Pcap struct {
	Bytes   []byte
	order   binary.AppendByteOrder
	tick    time.Duration
	snapLen int
}

// NewPcap starts a file whose tick is a microsecond or a nanosecond.
func NewPcap(order binary.AppendByteOrder, tick time.Duration, link uint32, snapLen int) *Pcap {
	magic := uint32(0xa1b2c3d4)
	if tick == time.Nanosecond {
		magic = 0xa1b23c4d
	}
	b := order.AppendUint16(order.AppendUint16(order.AppendUint32(nil, magic), 2), 4)
	b = order.AppendUint32(order.AppendUint32(order.AppendUint64(b, 0), uint32(snapLen)), link)
	return &Pcap{b, order, tick, snapLen}
}

// NewEthernetPcap starts the most ordinary kind of file.
func NewEthernetPcap() *Pcap { return NewPcap(binary.LittleEndian, time.Microsecond, 1, 65535) }

// Add appends a frame, cut to the snap length.
func (p *Pcap) Add(at time.Time, frame []byte) {
	kept := frame[:min(len(frame), p.snapLen)]
	for _, field := range []int{int(at.Unix()), at.Nanosecond() / int(p.tick), len(kept), len(frame)} {
		p.Bytes = p.order.AppendUint32(p.Bytes, uint32(field))
	}
	p.Bytes = append(p.Bytes, kept...)
}

// Pcapng is a pcapng file in the making. It starts with a call of Section.
type Pcapng struct {
	Bytes []byte
	order binary.AppendByteOrder
}

// Section starts a section, which has no interfaces yet.
func (p *Pcapng) Section(order binary.AppendByteOrder) {
	p.order = order
	p.Block(0x0a0d0d0a, order.AppendUint64(order.AppendUint16(order.AppendUint16(p.words(0x1a2b3c4d), 1), 0), 1<<64-1))
}

// Block appends a block. Each part is padded to 4 bytes.
func (p *Pcapng) Block(kind uint32, parts ...[]byte) {
	var body []byte
	for _, part := range parts {
		body = append(append(body, part...), make([]byte, -len(part)&3)...)
	}
	length := uint32(12 + len(body))
	p.Bytes = slices.Concat(p.Bytes, p.words(kind, length), body, p.words(length))
}

// Option encodes an option for a block.
func (p *Pcapng) Option(code uint16, value ...byte) []byte {
	return append(p.order.AppendUint16(p.order.AppendUint16(nil, code), uint16(len(value))), value...)
}

// Counter encodes an option that holds 64 bits.
func (p *Pcapng) Counter(code uint16, value uint64) []byte {
	return p.Option(code, p.order.AppendUint64(nil, value)...)
}

// Interface appends an interface description.
func (p *Pcapng) Interface(link uint16, options ...[]byte) {
	p.Block(1, append([][]byte{p.order.AppendUint16(nil, link), p.words(0)}, options...)...)
}

// Packet appends an enhanced packet block.
func (p *Pcapng) Packet(on uint32, ticks int64, frame []byte, options ...[]byte) {
	header := p.words(on, uint32(ticks>>32), uint32(ticks), uint32(len(frame)), uint32(len(frame)))
	p.Block(6, append([][]byte{header, frame}, options...)...)
}

// Statistics appends an interface statistics block.
func (p *Pcapng) Statistics(on uint32, ticks int64, options ...[]byte) {
	p.Block(5, append([][]byte{p.words(on, uint32(ticks>>32), uint32(ticks))}, options...)...)
}

func (p *Pcapng) words(words ...uint32) (b []byte) {
	for _, word := range words {
		b = p.order.AppendUint32(b, word)
	}
	return b
}
