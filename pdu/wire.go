package pdu

import (
	"encoding/binary"
	"math"
	"slices"
)

// The readers take an offset that a layout check has already shown to fit.

func u16(b []byte, at int) uint16  { return binary.BigEndian.Uint16(b[at:]) }
func u32(b []byte, at int) uint32  { return binary.BigEndian.Uint32(b[at:]) }
func u64(b []byte, at int) uint64  { return binary.BigEndian.Uint64(b[at:]) }
func f32(b []byte, at int) float32 { return math.Float32frombits(u32(b, at)) }
func f64(b []byte, at int) float64 { return math.Float64frombits(u64(b, at)) }

// view returns n bytes of b, or nil for none. Its capacity is cut so that an
// append cannot run over the bytes that follow.
func view(b []byte, at, n int) []byte {
	if n == 0 {
		return nil
	}
	return b[at : at+n : at+n]
}

func appendU32s(dst []uint32, b []byte, at, n int) []uint32 {
	for i := range n {
		dst = append(dst, u32(b, at+4*i))
	}
	return dst
}

// resize returns s with n elements. Those it had before keep their contents, so
// that the slices nested in them are reused too.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func putU16(b []byte, at int, v uint16)  { binary.BigEndian.PutUint16(b[at:], v) }
func putU32(b []byte, at int, v uint32)  { binary.BigEndian.PutUint32(b[at:], v) }
func putF32(b []byte, at int, v float32) { putU32(b, at, math.Float32bits(v)) }

// roundUp rounds n up to a multiple of unit, which is a power of two.
func roundUp(n, unit int) int { return (n + unit - 1) &^ (unit - 1) }

func bytesFor(bits int) int { return (bits + 7) / 8 }

func allZero(b []byte) bool {
	for _, c := range b {
		if c != 0 {
			return false
		}
	}
	return true
}

// A writer appends one PDU to a buffer. Header.begin starts it.
type writer struct {
	b        []byte
	start    int  // where the PDU begins in b
	overflow bool // a count did not fit its field
}

func (w *writer) u8(v ...uint8)  { w.b = append(w.b, v...) }
func (w *writer) u16(v uint16)   { w.b = binary.BigEndian.AppendUint16(w.b, v) }
func (w *writer) u32(v uint32)   { w.b = binary.BigEndian.AppendUint32(w.b, v) }
func (w *writer) u64(v uint64)   { w.b = binary.BigEndian.AppendUint64(w.b, v) }
func (w *writer) bytes(v []byte) { w.b = append(w.b, v...) }

func (w *writer) u32s(values []uint32) {
	for _, v := range values {
		w.u32(v)
	}
}

func (w *writer) f32(values ...float32) {
	for _, v := range values {
		w.u32(math.Float32bits(v))
	}
}

func (w *writer) pad(n int) {
	for range n {
		w.b = append(w.b, 0)
	}
}

// padded writes v and then zeros up to a multiple of unit.
func (w *writer) padded(v []byte, unit int) {
	w.bytes(v)
	w.pad(roundUp(len(v), unit) - len(v))
}

func (w *writer) count8(n int) {
	w.overflow = w.overflow || n > math.MaxUint8
	w.u8(uint8(n))
}

func (w *writer) count16(n int) {
	w.overflow = w.overflow || n > math.MaxUint16
	w.u16(uint16(n))
}

// end fills in the length field. It takes back a PDU that the format cannot
// describe, because a wrapped count would put garbage on the wire.
func (w *writer) end() []byte {
	n := len(w.b) - w.start
	if w.overflow || n > math.MaxUint16 {
		return w.b[:w.start]
	}
	putU16(w.b, w.start+lengthAt, uint16(n))
	return w.b
}
