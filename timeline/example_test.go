package timeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"hotwash/archive"
	"hotwash/pdu"
	"hotwash/timeline"
)

// openSample returns a recording of a vehicle that drives at 10 m/s, reports
// every 5 s, and fires once.
func openSample() (r *archive.Reader, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	w, err := archive.Create(filepath.Join(dir, "trial.db"), archive.WriteOptions{})
	check(err)
	stream := w.OpenStream(archive.Stream{Kind: archive.StreamFile})
	start := archive.TimeOf(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
	header, id := pdu.Header{Exercise: 1}, pdu.ID{Site: 1, Application: 1, Number: 7}
	for _, second := range []int{0, 5, 6, 10} {
		var p pdu.PDU = &pdu.EntityState{
			Header: header, ID: id, Location: pdu.Location{10 * float64(second), 6378137, 0},
			Velocity: pdu.Vector{10, 0, 0}, DeadReckoning: pdu.DeadReckoning{Algorithm: 2},
		}
		if second == 6 {
			p = &pdu.Fire{Header: header, Shooter: id}
		}
		key := archive.Key{Time: start.Add(time.Duration(second) * time.Second), Stream: stream}
		check(w.Append(&archive.Datagram{Key: key, Payload: p.Append(nil)}))
	}
	check(w.Close())
	r, err = archive.Open(w.Path())
	check(err)
	return r, func() { r.Close(); os.RemoveAll(dir) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Where was everyone 7.5 seconds in?
func ExamplePlayer() {
	r, remove := openSample()
	defer remove()
	span, err := r.Span()
	check(err)
	at := span.Start.Add(7500 * time.Millisecond)
	player, err := timeline.NewPlayer(r, archive.After(at))
	check(err)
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
	check(err)
	transport.Attach(printer{})
	check(transport.Run(context.Background()))
	// Output:
	// from 8s
	// 6s Fire
	// 5s Entity State
	// 0s Entity State
}
