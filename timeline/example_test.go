package timeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"hotwash/archive"
	"hotwash/internal/testkit/tape"
	"hotwash/pdu"
	"hotwash/timeline"
)

// openSample returns a recording of a vehicle that drives at 10 m/s, reports
// every 5 s, and fires once.
func openSample() (r *archive.Reader, remove func()) {
	var sample tape.Tape
	for s := range 3 {
		sample.Add(time.Duration(s)*5*time.Second, tape.Entity(7, float64(s)*50, 10))
	}
	sample.Add(6*time.Second, &pdu.Fire{Header: tape.Header(6), Shooter: tape.ID(7)})
	dir, err := os.MkdirTemp("", "example")
	if err == nil {
		err = sample.Save(filepath.Join(dir, "trial.db"))
	}
	if err == nil {
		r, err = archive.Open(filepath.Join(dir, "trial.db"))
	}
	if err != nil {
		log.Fatal(err)
	}
	return r, func() { r.Close(); os.RemoveAll(dir) }
}

// Where was everyone 7.5 seconds in?
func ExamplePlayer() {
	r, remove := openSample()
	defer remove()
	span, err := r.Span()
	if err != nil {
		log.Fatal(err)
	}
	at := span.Start.Add(7500 * time.Millisecond)
	player, err := timeline.NewPlayer(r, archive.After(at))
	if err != nil {
		log.Fatal(err)
	}
	for _, entity := range player.World().Entities(at, timeline.Timeouts{}) {
		fmt.Printf("%v is at x = %.0f m\n", entity.ID, entity.Location[0])
	}
	// Output: 1:1:7 is at x = 75 m
}

// printer is a follower that prints what playback passes.
type printer struct{}

func (printer) Jumped(m *timeline.Moment)       { fmt.Println("from", m.Time.Sub(m.Start)) }
func (printer) Changed(*timeline.Moment)        {}
func (printer) Idle(*timeline.Moment) time.Time { return time.Time{} }
func (printer) Passed(m *timeline.Moment, step timeline.Step) {
	fmt.Println(m.Time.Sub(m.Start), step.PDU.Type())
}

// Play backwards from 8 seconds, at 1,000 times real speed.
func ExampleTransport() {
	r, remove := openSample()
	defer remove()
	transport, err := timeline.NewTransport(r, timeline.Options{Start: 8 * time.Second, Speed: -1000, ExitAtEnd: true})
	if err != nil {
		log.Fatal(err)
	}
	transport.Attach(printer{})
	if err := transport.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// from 8s
	// 6s Fire
	// 5s Entity State
	// 0s Entity State
}
