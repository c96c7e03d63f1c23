package timeline

import (
	"time"

	"hotwash/archive"
)

// Moment is where a Transport stands, as its followers see it. It is valid only
// during the call that receives it, and must not be changed.
type Moment struct {
	World    *World
	Timeouts Timeouts
	// Time is the recorded time that playback has reached at the real time Now.
	Time archive.Time
	Now  time.Time
	// Rate is the speed at which Time is moving: zero unless it is playing.
	Rate Speed
	// Start is the time of position zero.
	Start archive.Time
	// PDUs counts the PDUs behind the position.
	PDUs int64

	place archive.Key
}

// Place returns, during Jumped, the key before which all PDUs lie behind the
// position. Those of the very instant may still be to come.
func (m *Moment) Place() archive.Key {
	if m.place.Time == m.Time {
		return m.place
	}
	return archive.After(m.Time)
}

// Follower is something that a Transport drives: viewers on a network, a
// speaker, a room of browsers. Its methods are called one at a time, and
// playback waits for them, so they must be quick. Of the Transport's methods
// they may call only Status.
type Follower interface {
	// Jumped says that the position has changed without passing what lies
	// between: at the start, on a seek and where a loop turns round.
	Jumped(m *Moment)
	// Changed says that the relation of position to real time is new: the rate
	// has changed, a step has ended, or playback has slipped.
	Changed(m *Moment)
	// Passed reports a PDU. The world has already applied it, or taken it back.
	Passed(m *Moment, step Step)
	// Idle is called whenever nothing more is due, after each control, and at
	// least once in every few hundred PDUs. It returns the real time by which it
	// wants to be called again, or the zero time.
	Idle(m *Moment) time.Time
}

// anchor ties a recorded time to a real one. Every deadline is computed from
// it, so that errors in sleeping do not add up.
type anchor struct {
	time archive.Time
	real time.Time
	rate Speed
}

// timeAt returns the recorded time at a real one. At Max there is no relation.
func (a anchor) timeAt(now time.Time) archive.Time {
	if a.rate.IsMax() || now.Before(a.real) {
		return a.time
	}
	return a.time.Add(clampDuration(float64(now.Sub(a.real)) * float64(a.rate)))
}

// deadline returns the real time at which a recorded time is due.
func (a anchor) deadline(t archive.Time) time.Time {
	if a.rate.IsMax() {
		return a.real
	}
	return a.real.Add(clampDuration(float64(t.Sub(a.time)) / float64(a.rate)))
}

// clampDuration keeps a product of a long time and a high speed from overflowing.
func clampDuration(nanoseconds float64) time.Duration {
	const century = float64(100 * 365 * 24 * time.Hour)
	return time.Duration(min(max(nanoseconds, -century), century))
}
