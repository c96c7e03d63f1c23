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

// bandRows is how many rows are worked on at a time. They are gathered in a
// buffer that stays in the processor's cache, so that each column of the stored
// form is read or written in long runs.
const bandRows = 512

// band returns that buffer, with one row before the others for the row above.
// Its rows are stride long and its height a multiple of 8, so all tiles are whole.
func (m *matrix) band() (rows []byte, stride int) {
	stride = (m.width + 7) &^ 7
	return make([]byte, stride*(1+(min(bandRows, len(m.rows))+7)&^7)), stride
}

// pack writes the matrix's stored form to out, from the rows in bytes.
func (m *matrix) pack(out, bytes []byte) {
	if m.plain {
		for r := range m.rows {
			copy(out[r*m.width:], m.row(bytes, r))
		}
		return
	}
	le, height := binary.LittleEndian, len(m.rows)
	band, stride := m.band()
	var columns [8][bandRows]byte
	for top := 0; top < height; top += bandRows {
		n := min(bandRows, height-top)
		for r := range n {
			copy(band[(r+1)*stride:], m.row(bytes, top+r))
		}
		for left := 0; left < m.width; left += 8 {
			at, word := left, le.Uint64(band[left:])
			next := func() uint64 {
				at += stride
				above := word
				word = le.Uint64(band[at : at+8])
				return word ^ above
			}
			for r := 0; r < n && r <= bandRows-8; r += 8 {
				a, b, c, d, e, f, g, h := transpose(next(), next(), next(), next(), next(), next(), next(), next())
				le.PutUint64(columns[0][r:], a)
				le.PutUint64(columns[1][r:], b)
				le.PutUint64(columns[2][r:], c)
				le.PutUint64(columns[3][r:], d)
				le.PutUint64(columns[4][r:], e)
				le.PutUint64(columns[5][r:], f)
				le.PutUint64(columns[6][r:], g)
				le.PutUint64(columns[7][r:], h)
			}
			for c := range min(8, m.width-left) {
				copy(out[(left+c)*height+top:], columns[c][:n])
			}
		}
		copy(band[:stride], band[n*stride:])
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
	band, stride := m.band()
	var columns [8][bandRows]byte
	for top := 0; top < height; top += bandRows {
		n := min(bandRows, height-top)
		for left := 0; left < m.width; left += 8 {
			for c := range min(8, m.width-left) {
				copy(columns[c][:n], in[(left+c)*height+top:])
			}
			at, word := left, le.Uint64(band[left:])
			put := func(difference uint64) {
				at += stride
				word ^= difference
				le.PutUint64(band[at:at+8], word)
			}
			for r := 0; r < n && r <= bandRows-8; r += 8 {
				a, b, c, d, e, f, g, h := transpose(
					le.Uint64(columns[0][r:]), le.Uint64(columns[1][r:]), le.Uint64(columns[2][r:]), le.Uint64(columns[3][r:]),
					le.Uint64(columns[4][r:]), le.Uint64(columns[5][r:]), le.Uint64(columns[6][r:]), le.Uint64(columns[7][r:]))
				put(a)
				put(b)
				put(c)
				put(d)
				put(e)
				put(f)
				put(g)
				put(h)
			}
		}
		for r := range n {
			copy(m.row(bytes, top+r), band[(r+1)*stride:])
		}
		copy(band[:stride], band[n*stride:])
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
