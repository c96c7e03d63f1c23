package archive

import (
	"slices"
	"sync"
)

// cacheBytes bounds a Reader's decoded blocks. They serve short seeks, several
// cursors near one place, and blocks that overlap in time.
const cacheBytes = 24 << 20

// cacheBlocks bounds their number, for the small blocks of a live recording.
const cacheBlocks = 64

// blockID names a block's content, which never changes.
type blockID struct {
	stream            uint32
	firstSeq, lastSeq uint64
}

type cachedBlock struct {
	id blockID
	*batch
}

// A blockCache keeps the blocks that were used last.
type blockCache struct {
	mu     sync.Mutex
	blocks []cachedBlock // the least recently used first
	bytes  int
}

func (c *blockCache) get(id blockID) *batch {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.blocks, func(b cachedBlock) bool { return b.id == id })
	if i < 0 {
		return nil
	}
	found := c.blocks[i]
	c.blocks = append(slices.Delete(c.blocks, i, i+1), found)
	return found.batch
}

func (c *blockCache) put(id blockID, b *batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.blocks = append(c.blocks, cachedBlock{id, b})
	for c.bytes += b.size(); c.bytes > cacheBytes || len(c.blocks) > cacheBlocks; {
		c.bytes -= c.blocks[0].size()
		c.blocks = slices.Delete(c.blocks, 0, 1)
	}
}
