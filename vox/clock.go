package vox

import (
	"slices"
	"time"
)

const (
	clockLookahead = 200 * time.Millisecond
	clockBatch     = 50 * time.Millisecond
	// A sound card that falls this far behind, and stays there, has dropped samples.
	clockDropout = 12 * time.Millisecond
)

// A Clock gives a sound card's samples their times on the recorder's clock. It
// ignores buffers that are merely handed over late, leaves a gap where the card
// dropped samples, and follows a card that runs up to 1% fast or slow. It
// changes no sample, and holds each back for about a quarter of a second.
type Clock struct {
	rate    int
	align   aligner
	pieces  []piece
	buffers [][]int16
	waiting time.Duration // the length of the pieces
}

// NewClock returns a clock for a card of a nominal rate that was started no
// sooner than earliest.
func NewClock(rate int, earliest time.Duration) *Clock {
	return &Clock{rate: rate, align: aligner{
		lookahead: clockLookahead, leastGap: clockDropout, maxShift: maxLead, earliest: earliest,
	}}
}

// Add takes a buffer whose last sample had been heard by the time arrived, and
// returns the earlier buffers whose places are now known. It keeps samples.
// A clock whose rate is not from MinRate to MaxRate ignores them.
func (c *Clock) Add(arrived time.Duration, samples []int16) []Sound {
	if len(samples) == 0 || !validRate(c.rate) {
		return nil
	}
	length := Length(int64(len(samples)), c.rate)
	c.pieces = append(c.pieces, piece{due: arrived - length, length: length})
	c.buffers = append(c.buffers, samples)
	c.waiting += length
	if arrived-length-c.pieces[0].due < clockLookahead+clockBatch && c.waiting < maxWaiting {
		return nil
	}
	return c.release(c.align.ripe(c.pieces))
}

// Flush returns the buffers that are still held back.
func (c *Clock) Flush() []Sound {
	return c.release(len(c.pieces))
}

func (c *Clock) release(n int) []Sound {
	c.align.place(c.pieces, n)
	sounds := make([]Sound, n)
	for i, p := range c.pieces[:n] {
		sounds[i] = Sound{p.Span, c.rate, c.buffers[i]}
		c.waiting -= p.length
	}
	c.pieces, c.buffers = slices.Delete(c.pieces, 0, n), slices.Delete(c.buffers, 0, n)
	return sounds
}
