package archive

import "encoding/binary"

// Successive PDUs of one entity differ in few bytes. So pieces of one length
// are stacked as the rows of a matrix, each track's rows together. Every row is
// XORed with the one above, and the matrix is stored column by column. That
// leaves long runs of zeros, and puts bytes of like statistics side by side.

// A track is a series of pieces that resemble each other.
type track struct {
	width int
	plain bool // stored as it is, because differences would not help
}

// A matrix gathers the tracks that have the same width and treatment.
type matrix struct {
	track
	rows []uint32 // where each row lies among the batch's bytes
}

// A piece is one PDU, or bytes between or after PDUs.
type piece struct {
	track, start uint32
}

// layOut gives the matrices in the order of their first tracks, with rows in
// track order and then in arrival order. Encoder and decoder share it.
func layOut(tracks []track, pieces []piece) []matrix {
	counts := make([]int, len(tracks))
	for _, p := range pieces {
		counts[p.track]++
	}
	type place struct{ matrix, row int }
	var matrices []matrix
	var heights []int
	index := map[track]int{}
	next := make([]place, len(tracks))
	for i, t := range tracks {
		m, ok := index[t]
		if !ok {
			m = len(matrices)
			index[t] = m
			matrices, heights = append(matrices, matrix{track: t}), append(heights, 0)
		}
		next[i] = place{m, heights[m]}
		heights[m] += counts[i]
	}
	rows := make([]uint32, len(pieces))
	for m, height := range heights {
		matrices[m].rows, rows = rows[:height], rows[height:]
	}
	for _, p := range pieces {
		at := &next[p.track]
		matrices[at.matrix].rows[at.row] = p.start
		at.row++
	}
	return matrices
}

func (m *matrix) size() int { return m.width * len(m.rows) }

func (m *matrix) row(bytes []byte, r int) []byte { return bytes[m.rows[r]:][:m.width] }

// pack writes the matrix's stored form to out, from the rows in bytes.
func (m *matrix) pack(out, bytes []byte) {
	if m.plain {
		for r := range m.rows {
			copy(out[r*m.width:], m.row(bytes, r))
		}
		return
	}
	le, height := binary.LittleEndian, len(m.rows)
	above := make([]byte, m.width)
	for r := 0; r < height; {
		done, n := 0, min(8, height-r)
		if n == 8 {
			r0, r1, r2, r3 := m.row(bytes, r), m.row(bytes, r+1), m.row(bytes, r+2), m.row(bytes, r+3)
			r4, r5, r6, r7 := m.row(bytes, r+4), m.row(bytes, r+5), m.row(bytes, r+6), m.row(bytes, r+7)
			for ; done+8 <= m.width; done += 8 {
				c := done
				a, b, d, e := le.Uint64(r0[c:c+8]), le.Uint64(r1[c:c+8]), le.Uint64(r2[c:c+8]), le.Uint64(r3[c:c+8])
				f, g, h, i := le.Uint64(r4[c:c+8]), le.Uint64(r5[c:c+8]), le.Uint64(r6[c:c+8]), le.Uint64(r7[c:c+8])
				a, b, d, e, f, g, h, i = transpose(le.Uint64(above[c:c+8])^a, a^b, b^d, d^e, e^f, f^g, g^h, h^i)
				at := c*height + r
				for _, column := range [8]uint64{a, b, d, e, f, g, h, i} {
					le.PutUint64(out[at:at+8], column)
					at += height
				}
			}
		}
		for ; n > 0; n, r = n-1, r+1 {
			row := m.row(bytes, r)
			for c := done; c < m.width; c++ {
				out[c*height+r] = row[c] ^ above[c]
			}
			above = row
		}
	}
}

// unpack is the inverse of pack.
func (m *matrix) unpack(bytes, in []byte) {
	if m.plain {
		for r := range m.rows {
			copy(m.row(bytes, r), in[r*m.width:])
		}
		return
	}
	le, height := binary.LittleEndian, len(m.rows)
	above := make([]byte, m.width)
	for r := 0; r < height; {
		done, n := 0, min(8, height-r)
		if n == 8 {
			rows := (*[8]uint32)(m.rows[r:])
			for ; done+8 <= m.width; done += 8 {
				column := func(c int) uint64 { at := (done+c)*height + r; return le.Uint64(in[at : at+8]) }
				var t [8]uint64
				t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7] = transpose(
					column(0), column(1), column(2), column(3), column(4), column(5), column(6), column(7))
				word := le.Uint64(above[done : done+8])
				for i := range t {
					word ^= t[i]
					at := int(rows[i]) + done
					le.PutUint64(bytes[at:at+8], word)
				}
			}
		}
		for ; n > 0; n, r = n-1, r+1 {
			row := m.row(bytes, r)
			for c := done; c < m.width; c++ {
				row[c] = in[c*height+r] ^ above[c]
			}
			above = row
		}
	}
}

// transpose mirrors an 8 by 8 tile of bytes, given as little-endian rows.
func transpose(a, b, c, d, e, f, g, h uint64) (_, _, _, _, _, _, _, _ uint64) {
	const ones, twos, fours = 0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF, 0x00000000FFFFFFFF
	a, b = exchange(a, b, 8, ones)
	c, d = exchange(c, d, 8, ones)
	e, f = exchange(e, f, 8, ones)
	g, h = exchange(g, h, 8, ones)
	a, c = exchange(a, c, 16, twos)
	b, d = exchange(b, d, 16, twos)
	e, g = exchange(e, g, 16, twos)
	f, h = exchange(f, h, 16, twos)
	a, e = exchange(a, e, 32, fours)
	b, f = exchange(b, f, 32, fours)
	c, g = exchange(c, g, 32, fours)
	d, h = exchange(d, h, 32, fours)
	return a, b, c, d, e, f, g, h
}

// exchange swaps the bits of y under mask with the bits of x that lie shift above them.
func exchange(x, y uint64, shift uint, mask uint64) (uint64, uint64) {
	t := (x>>shift ^ y) & mask
	return x ^ t<<shift, y ^ t
}
