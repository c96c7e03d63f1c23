package pdu

import (
	"bytes"
	"encoding/hex"
	"strings"
)

const charsetASCII = 1

// Marking is an entity's call sign or bumper number.
type Marking struct {
	CharacterSet uint8 // 0 unused, 1 ASCII, 2 US Army, 3 digit chevron
	Bytes        [11]byte
}

// NewMarking returns an ASCII marking of the first 11 bytes of s.
func NewMarking(s string) Marking {
	m := Marking{CharacterSet: charsetASCII}
	copy(m.Bytes[:], s)
	return m
}

// String returns the marking as printable ASCII, so it holds no terminal control
// codes; other bytes become "?". It still needs escaping for HTML or a
// spreadsheet. The two character sets that are not text come out in hex.
func (m Marking) String() string { return markingText(m.CharacterSet, m.Bytes[:]) }

func markingText(charset uint8, b []byte) string {
	// Senders put ASCII under set 0 as well.
	if charset == 2 || charset == 3 {
		if allZero(b) {
			return ""
		}
		return "0x" + hex.EncodeToString(bytes.TrimRight(b, "\x00"))
	}
	b, _, _ = bytes.Cut(b, []byte{0}) // what follows the terminator is often stale memory
	var text strings.Builder
	text.Grow(len(b))
	for _, c := range bytes.Trim(b, " ") {
		if c < ' ' || c > '~' {
			c = '?'
		}
		text.WriteByte(c)
	}
	return text.String()
}
