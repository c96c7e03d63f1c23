package pdu

import "fmt"

// bundleAlign is the boundary on which version 7 starts each PDU of a bundle.
const bundleAlign = 8

// Split appends the PDUs of a datagram to dst. They alias the datagram. On a
// defect it returns the whole PDUs that came before it, and an error.
//
// Split looks at the framing only; Raw.Check looks at a body. It skips the zero
// fill that aligns a bundle, and does not allocate if dst has room and the
// datagram is sound.
func Split(dst []Raw, datagram []byte) ([]Raw, error) {
	at, previous := 0, -1
	for {
		rest := datagram[at:]
		n := framedLen(rest)
		if n == 0 {
			if previous >= 0 && understated(dst[len(dst)-1], datagram[previous:]) {
				dst[len(dst)-1] = view(datagram, previous, len(datagram)-previous)
				return dst, nil
			}
			return dst, framingError(rest, at)
		}
		dst = append(dst, rest[:n:n])
		previous, at = at, at+n
		// No version is 0, so a zero here is fill. Some senders fill only to 4 bytes.
		for at%bundleAlign != 0 && at < len(datagram) && datagram[at] == 0 {
			at++
		}
		if at == len(datagram) {
			return dst, nil
		}
	}
}

// framedLen returns the length of the PDU that b starts with, or 0 if it has none.
func framedLen(b []byte) int {
	if len(b) < HeaderLen || b[0] < oldestVersion || b[0] > newestVersion {
		return 0
	}
	if n := int(u16(b, lengthAt)); n >= HeaderLen && n <= len(b) {
		return n
	}
	return 0
}

// understated reports whether a PDU's length field is merely too small: the
// PDU does not fit its layout as framed, and does with the rest of the datagram.
// A published Aggregate State sample is 12 bytes out in this way.
func understated(framed, whole Raw) bool {
	if framed.Check() == nil {
		return false
	}
	quirks, err := whole.Inspect()
	return err == nil && quirks == QuirkShortLength
}

// framingError explains why no PDU starts at b, which is at bytes into its datagram.
func framingError(b []byte, at int) error {
	switch {
	case at > 0 && allZero(b):
		return fmt.Errorf("byte %d: %d zero bytes after the last PDU: %w", at, len(b), ErrTrailingZeros)
	case len(b) < HeaderLen:
		return fmt.Errorf("byte %d: have %d bytes, need %d: %w", at, len(b), HeaderLen, ErrShortHeader)
	case b[0] < oldestVersion || b[0] > newestVersion:
		return fmt.Errorf("byte %d: version %d, want %d to %d: %w", at, b[0], oldestVersion, newestVersion, ErrVersion)
	}
	n := int(u16(b, lengthAt))
	if n < HeaderLen {
		return fmt.Errorf("byte %d: %v PDU: length field is %d: %w", at, Type(b[2]), n, ErrLength)
	}
	return fmt.Errorf("byte %d: %w", at, misfit(b, n, ErrTruncated))
}
