package timeline

import (
	"time"

	"hotwash/archive"
)

// Status is what a Transport shows on its front panel.
type Status struct {
	// Position counts from the start of the recording, which is Length long.
	Position, Length time.Duration
	// Time is the time of day at the position.
	Time archive.Time
	// PDUs counts the PDUs behind the position.
	PDUs int64
	// Speed is the speed that is set, which a pause keeps. Rate is the speed at
	// which the position is moving.
	Speed, Rate Speed
	// Playing is false in a pause. Ended says that playback paused because it
	// ran out.
	Playing, Ended bool
	// Live says that the archive is still growing.
	Live bool
	// Limits is the range of valid positions.
	Limits Range
	// Loop is the A-B loop, or nil.
	Loop *Range
	// Slips counts the times that playback fell too far behind to catch up.
	Slips int64
}

// snapshot lets Status work out the position without waiting for the player.
type snapshot struct {
	status Status
	anchor anchor
	start  archive.Time
	goal   archive.Time
}

func (t *Transport) publish() {
	from, to := t.limits()
	start := t.span.Start
	t.published.Lock()
	defer t.published.Unlock()
	t.published.snapshot = snapshot{anchor: t.anchor, start: start, goal: t.goal(), status: Status{
		Length: t.span.End.Sub(start), Time: t.moment.Time, PDUs: t.moment.PDUs,
		Speed: t.speed, Rate: t.anchor.rate, Playing: t.playing, Ended: t.ended, Live: t.span.Live,
		Limits: Range{from.Sub(start), to.Sub(start)}, Loop: t.loop, Slips: t.slips,
	}}
}

// Status reports the state at this instant. It never waits for playback.
func (t *Transport) Status() Status {
	t.published.Lock()
	s := t.published.snapshot
	t.published.Unlock()
	status := s.status
	if status.Rate != 0 {
		status.Time = between(s.anchor.timeAt(time.Now()), status.Time, s.goal)
	}
	status.Position = status.Time.Sub(s.start)
	if status.Loop != nil {
		status.Loop = new(*status.Loop)
	}
	return status
}
