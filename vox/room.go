package vox

import (
	"math"
	"sort"
	"time"
)

const (
	// A voice is louder in its own microphone than in any other. A frame is a
	// leak when a neighbour was leakMargin decibels louder at about that time:
	// up to leakEcho before, for the room's ring, or leakSkew after, for the
	// error between two sound cards.
	leakMargin = 6
	leakEcho   = 60 * time.Millisecond
	leakSkew   = 30 * time.Millisecond
	// A microphone that lags by more than maxLag is not waited for.
	maxLag = 3 * time.Second
	// historyFrames covers maxLag and the longest time between two Drains.
	historyFrames = 2000
)

// A Room is a set of microphones that may hear each other's talkers. Write to
// them in step, within a second or two. The zero Room is ready for use.
type Room struct {
	mics []*Mic
}

// Mic adds a microphone. With keepAll its Drain returns all its sound, and
// otherwise only that of the clips.
func (r *Room) Mic(options GateOptions, keepAll bool) (*Mic, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	m := &Mic{room: r, keepAll: keepAll, peak: silentLevel, heard: math.MinInt64 / 2}
	m.gate = gate{GateOptions: options, release: m.take}
	r.mics = append(r.mics, m)
	return m, nil
}

// heardByAll returns the time up to which m's frames can be judged for good.
func (r *Room) heardByAll(m *Mic) time.Duration {
	t := time.Duration(math.MaxInt64)
	for _, other := range r.mics {
		if other != m && !other.closed {
			t = min(t, max(other.heard-leakSkew, m.heard-maxLag))
		}
	}
	if m.closed && t < m.heard && r.latest()-m.heard > maxLag {
		return m.heard
	}
	return t
}

func (r *Room) latest() time.Duration {
	t := time.Duration(math.MinInt64)
	for _, m := range r.mics {
		t = max(t, m.heard)
	}
	return t
}

// leaked reports whether a frame of m is better explained by another microphone.
func (r *Room) leaked(m *Mic, f levelAt) bool {
	for _, other := range r.mics {
		if other != m && other.history.loudest(Span{f.Start - leakEcho, f.End + leakSkew}) > f.level+leakMargin {
			return true
		}
	}
	return false
}

type levelAt struct {
	Span
	level float64
}

// levelHistory holds a microphone's latest frames, in order.
type levelHistory []levelAt

func (h *levelHistory) add(f levelAt) {
	if len(*h) >= 2*historyFrames {
		*h = append((*h)[:0], (*h)[historyFrames:]...)
	}
	*h = append(*h, f)
}

func (h levelHistory) loudest(span Span) float64 {
	level := float64(silentLevel)
	for i := sort.Search(len(h), func(i int) bool { return h[i].End > span.Start }); i < len(h) && h[i].Start < span.End; i++ {
		level = max(level, h[i].level)
	}
	return level
}
