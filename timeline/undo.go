package timeline

import "slices"

// The undo log is kept in chunks, so that it grows without copying and sheds
// its oldest part in one step. Together they hold about 64 MiB.
const (
	undoChunkBytes = 1 << 20
	undoChunks     = 48
)

// undoLog remembers what each PDU overwrote in a World, so that a Player can
// take PDUs back. PDUs are known by their number in the recording.
type undoLog struct {
	chunks    []*undoChunk // oldest first; none is empty
	spare     []*undoChunk
	maxChunks int
	chunkSize int
	pdu       int64 // the PDU being applied
	floor     int64 // PDUs numbered above this can be taken back
}

// undoChunk is three stacks. Each entry owns the top records and their bytes.
type undoChunk struct {
	entries []undoEntry
	records []record
	data    []byte
}

// undoEntry is a thing as it was before a PDU. With no records, it was absent.
type undoEntry struct {
	pdu     int64
	key     Key
	records uint16
}

// reset empties the log, which then starts after PDU number floor.
func (u *undoLog) reset(floor int64) {
	for len(u.chunks) > 0 {
		u.retire(len(u.chunks) - 1)
	}
	u.floor = floor
}

func (u *undoLog) retire(i int) {
	c := u.chunks[i]
	c.entries, c.records, c.data = c.entries[:0], c.records[:0], c.data[:0]
	u.chunks = slices.Delete(u.chunks, i, i+1)
	u.spare = append(u.spare, c)
}

// save notes the state of a thing that is about to change. t is nil if the
// thing is new.
func (u *undoLog) save(key Key, t *Thing) {
	c := u.top()
	entry := undoEntry{pdu: u.pdu, key: key}
	if t != nil {
		entry.records = uint16(len(t.records))
		c.records = append(c.records, t.records...)
		c.data = append(c.data, t.data...)
	}
	c.entries = append(c.entries, entry)
}

// top returns the chunk to write in. The entries of one PDU stay in one chunk,
// so that shedding a chunk never leaves half a change.
func (u *undoLog) top() *undoChunk {
	if n := len(u.chunks); n > 0 {
		c := u.chunks[n-1]
		if len(c.data)+len(c.entries) < u.chunkSize || c.lastPDU() == u.pdu {
			return c
		}
	}
	if len(u.chunks) >= u.maxChunks {
		u.floor = u.chunks[0].lastPDU()
		u.retire(0)
	}
	var c *undoChunk
	if n := len(u.spare); n > 0 {
		c, u.spare = u.spare[n-1], u.spare[:n-1]
	} else {
		c = &undoChunk{data: make([]byte, 0, u.chunkSize+maxThingBytes)}
	}
	u.chunks = append(u.chunks, c)
	return c
}

func (c *undoChunk) lastPDU() int64 { return c.entries[len(c.entries)-1].pdu }

// undo takes back from w what PDU number n, the last applied, did to it.
func (u *undoLog) undo(w *World, n int64) {
	for len(u.chunks) > 0 {
		c := u.chunks[len(u.chunks)-1]
		if c.lastPDU() < n {
			return
		}
		entry := c.entries[len(c.entries)-1]
		firstRecord, firstByte := len(c.records)-int(entry.records), len(c.data)
		if entry.records > 0 {
			firstByte -= int(c.records[len(c.records)-1].end)
		}
		w.put(entry.key, c.records[firstRecord:], c.data[firstByte:])
		c.entries, c.records, c.data = c.entries[:len(c.entries)-1], c.records[:firstRecord], c.data[:firstByte]
		if len(c.entries) == 0 {
			u.retire(len(u.chunks) - 1)
		}
	}
}
