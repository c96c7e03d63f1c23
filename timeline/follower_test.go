package timeline_test

import (
	"testing"
	"time"

	"hotwash/internal/testkit/tape"
	"hotwash/timeline"
)

// onPassed is a follower of a type that cannot be compared.
type onPassed func()

func (onPassed) Jumped(*timeline.Moment)                  {}
func (onPassed) Changed(*timeline.Moment)                 {}
func (onPassed) Idle(*timeline.Moment) time.Time          { return time.Time{} }
func (f onPassed) Passed(*timeline.Moment, timeline.Step) { f() }

func TestAttach_DetachesOnlyItsOwnFollower(t *testing.T) {
	var recording tape.Tape
	recording.Add(0, tape.Entity(1, 0, 0))
	transport, err := timeline.NewTransport(recording.Open(t), timeline.Options{Speed: timeline.Max, ExitAtEnd: true})
	if err != nil {
		t.Fatal(err)
	}
	var gone, kept int
	detach := transport.Attach(onPassed(func() { gone++ }))
	transport.Attach(onPassed(func() { kept++ }))
	detach()
	if err := transport.Run(t.Context()); err != nil || gone != 0 || kept != 1 {
		t.Errorf("the detached follower was passed %d PDUs and the other %d: %v", gone, kept, err)
	}
}
