package agent

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"hotwash/archive"
	"hotwash/internal/site"
	"hotwash/timeline"
)

const (
	followInterval = 100 * time.Millisecond
	// Playback may be this far from the room's, in real time, before it seeks.
	slack = 40 * time.Millisecond
)

// A Player opens a file for the site's own network and speaker. The transport is
// paused, and runs until stop, which returns what went wrong meanwhile.
type Player func(ctx context.Context, path string) (t *timeline.Transport, stop func() error, err error)

// A follower keeps a transport on the site's own copy in step with the room's.
type follower struct {
	agent *Agent
	wake  chan struct{}
	shown atomic.Value // the state, for reports

	file      *file
	reader    *archive.Reader
	clock     archive.Clock
	transport *timeline.Transport
	stop      func() error
	failed    bool // until the room's playback ends
}

func (f *follower) state() string {
	if state, _ := f.shown.Load().(string); state != "" {
		return state
	}
	if f.agent.Player == nil {
		return "off"
	}
	return "ready"
}

func (f *follower) run(ctx context.Context) {
	a := f.agent
	for a.Player != nil && sleep(ctx, followInterval, f.wake) {
		order := a.ordered().Playback
		now, synced := a.hubTime()
		switch {
		case order == nil || a.state() != "":
			f.close(nil)
			f.failed = false
			f.shown.Store("")
		case f.failed || !synced:
		case a.contact() != nil && f.transport != nil: // the room may have paused, for all we know
			f.transport.Pause()
			f.shown.Store("paused")
		case a.contact() == nil:
			if err := f.follow(ctx, *order, order.PositionAt(now)); err != nil {
				f.close(err)
			}
		}
	}
	f.close(nil)
}

func (f *follower) close(cause error) {
	if f.stop != nil {
		cause = errors.Join(cause, f.stop())
	}
	if f.reader != nil {
		f.reader.Close()
	}
	f.file, f.reader, f.transport, f.stop = nil, nil, nil, nil
	if cause != nil {
		f.failed = true
		f.shown.Store("failed")
		f.agent.sayf("error: playback has stopped here: %v", cause)
	}
}

// holding returns the part of the recording that holds a time of the hub's, or
// else the nearest, and nil if nothing is recorded.
func (f *follower) holding(t archive.Time) (found *file) {
	a := f.agent
	a.mu.Lock()
	files := slices.Clone(a.files)
	a.mu.Unlock()
	for _, part := range files {
		if start := archive.Time(part.start.Load()); start != 0 && (found == nil || start.Add(a.clock.estimate(start).Offset) <= t) {
			found = part
		}
	}
	return found
}

func (f *follower) open(ctx context.Context, part *file) (err error) {
	f.close(nil)
	f.file, f.clock = part, nil
	if f.reader, err = archive.Open(part.path); err != nil {
		return err
	}
	f.transport, f.stop, err = f.agent.Player(ctx, part.path)
	return err
}

// own turns a time of the hub's into the site's, as the hub's archive has it.
func (f *follower) own(t archive.Time) (archive.Time, error) {
	if n := len(f.clock); n == 0 || f.clock.Own(t) > f.clock[n-1].Own {
		streams, err := f.reader.Streams()
		if err != nil {
			return 0, err
		}
		for _, s := range streams {
			clock, err := f.reader.Clock(s.ID)
			if err != nil {
				return 0, err
			}
			if len(clock) > len(f.clock) {
				f.clock = clock
			}
		}
	}
	return f.clock.Own(t), nil
}

func (f *follower) follow(ctx context.Context, order site.Playback, at archive.Time) error {
	if part := f.holding(at); part != f.file {
		return f.open(ctx, part) // which takes time, so the next round places it
	}
	if f.file == nil {
		return nil
	}
	own, err := f.own(at)
	if err != nil {
		return err
	}
	t := f.transport
	status := t.Status()
	want := status.Position + own.Sub(status.Time)
	playing := order.Playing && want >= 0 && want < status.Length
	want = min(max(want, 0), status.Length)
	tolerance := time.Millisecond
	if playing {
		tolerance = time.Duration(float64(slack) * math.Abs(order.Speed))
	} else if status.Playing {
		t.Pause()
	}
	if speed := timeline.Speed(order.Speed); speed != status.Speed {
		err = t.SetSpeed(speed)
	}
	if err == nil && (want-status.Position).Abs() > tolerance {
		err = t.Seek(want)
	}
	if err == nil && playing && !status.Playing && !t.Status().Ended {
		err = t.Play()
	}
	if f.shown.Store("paused"); playing {
		f.shown.Store("playing")
	}
	return err
}
