package vox

import (
	"math"
	"time"
)

// Radio packets and a sound card's buffers pose one problem: pieces of known
// length, with no sequence number, that come late by varying amounts, are now
// and then lost, and are counted by a clock that is not ours.
//
// Jitter only ever makes a piece late, and passes; a loss makes every later
// piece late for good. So a piece's floor, the earliest start that any piece
// after it implies, ignores jitter, steps up at a loss and creeps with drift.
// A step becomes silence. The creep is followed by stretching time a little.

const (
	// An error in time is worked off over driftTime, by no more than maxDrift.
	driftTime = 8 * time.Second
	maxDrift  = 0.01
	// Less than driftSlack is left alone, so that a true clock gives true samples.
	driftSlack = 500 * time.Microsecond
	// Sound that is more than maxLead early is not being sent in real time, and
	// its arrival says nothing about its clock.
	maxLead = time.Second
	// No more than maxWaiting of such sound waits to be placed.
	maxWaiting = 10 * time.Second
	// No more than latePieces in a row are all delayed by jitter.
	latePieces = 16
)

// piece is some sound waiting for its place.
type piece struct {
	due    time.Duration // when it would start, had it not been delayed at all
	length time.Duration
	// Set by place.
	Span
	afterGap bool
}

// aligner places the pieces of one stream. Copying it saves its state.
type aligner struct {
	lookahead time.Duration // how long a piece waits for those after it
	leastGap  time.Duration // the shortest loss; 0 means that whole pieces are lost
	grace     time.Duration // how long the stream's own clock is believed
	maxShift  time.Duration // how far before its due time the first piece may go
	earliest  time.Duration // no piece goes before it

	started     bool
	begin, next time.Duration // the start of the first piece and the end of the last
	residue     time.Duration // the last piece's floor less its start
	offset      time.Duration // the least residue of the last batch, which has least jitter
	jitter      time.Duration // of the last batch
	lastLength  time.Duration
}

// ripe returns how many of the pieces have waited long enough to be placed.
func (a *aligner) ripe(pieces []piece) int {
	last := pieces[len(pieces)-1].due
	var after time.Duration
	for i := len(pieces) - 1; i >= 0; i-- {
		if last-pieces[i].due >= a.lookahead || after >= maxWaiting/2 {
			return i + 1
		}
		after += pieces[i].length
	}
	return 0
}

// place gives the first n pieces their spans, in the light of them all.
func (a *aligner) place(pieces []piece, n int) {
	if n == 0 {
		return
	}
	jitter := findFloors(pieces)
	jitter, a.jitter = max(jitter, a.jitter), jitter
	if !a.started {
		first := pieces[0]
		a.started, a.begin, a.lastLength = true, first.due, first.length
		if early := first.due - first.Start; early < maxLead {
			a.begin -= min(early, a.maxShift)
		}
		a.begin = max(a.begin, a.earliest)
		a.next, a.residue, a.offset = a.begin, first.Start-a.begin, first.Start-a.begin
	}
	stretch := 1 + a.drift(pieces[:n])
	a.offset = math.MaxInt64
	for i := range pieces[:n] {
		p := &pieces[i]
		floor := p.Start
		// A floor taken from few pieces may still hold some of their jitter.
		doubt := min(jitter, jitter*16/time.Duration(len(pieces)-i))
		gap := a.gap(floor-a.next, doubt, max(p.length, a.lastLength), pieces[i:])
		p.afterGap = gap > 0
		p.Start = a.next + gap
		p.End = p.Start + time.Duration(float64(p.length)*stretch)
		a.next, a.residue, a.lastLength = p.End, floor-p.Start, p.length
		a.offset = min(a.offset, a.residue)
	}
}

// findFloors sets each piece's Start to its floor, and returns the most that
// any piece lies above it.
func findFloors(pieces []piece) (jitter time.Duration) {
	floor := time.Duration(math.MaxInt64)
	for i := len(pieces) - 1; i >= 0; i-- {
		p := &pieces[i]
		floor = min(p.due, floor-p.length)
		p.Start = floor
		jitter = max(jitter, p.due-floor)
	}
	return jitter
}

// gap returns the silence to put before the first of some pieces, whose floor is late.
func (a *aligner) gap(late, doubt, packet time.Duration, pieces []piece) time.Duration {
	if a.leastGap > 0 {
		if late > max(a.leastGap, doubt) {
			return late
		}
		return 0
	}
	if a.residue < 0 && a.residue > -maxLead {
		late -= a.residue // the stream was placed above its floor, which hides no loss
	}
	if packet <= 0 || late <= max(packet/2, doubt) {
		return 0
	}
	// Just before a loss the floor rests on few pieces, and their jitter can pass
	// for the loss. Then the floor soon rises to where the gap would put it.
	gap := late.Round(packet)
	if over := gap - late; over > packet/8 && rise(pieces[:min(len(pieces), latePieces)]) > over/2 {
		gap -= packet
	}
	return gap
}

// rise returns how much the floor climbs from the first of some pieces to the last.
func rise(pieces []piece) time.Duration {
	climb := pieces[len(pieces)-1].Start - pieces[0].Start
	for _, p := range pieces[:len(pieces)-1] {
		climb -= p.length
	}
	return climb
}

// drift returns the fraction by which to lengthen the coming pieces.
func (a *aligner) drift(pieces []piece) float64 {
	if a.next-a.begin < a.grace || a.offset.Abs() < driftSlack || a.offset < -maxLead {
		return 0
	}
	var length time.Duration
	for _, p := range pieces {
		length += p.length
	}
	return max(-maxDrift, min(maxDrift, float64(a.offset)/float64(max(driftTime, 2*length))))
}
