package lab

import (
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"hotwash/archive"
	"hotwash/internal/testkit"
)

// Traffic is a recording that is played to the sites, with the true time at which
// each of them was sent each datagram.
type Traffic struct {
	Datagrams int   // sent, a shared one once
	Bytes     int64 // of payloads, at every site

	lab  *Lab
	stop context.CancelFunc
	done sync.WaitGroup
	sent map[sending]archive.Interval
}

type sending struct{ site, payload string }

// Play sends an archive's datagrams at their own pace, until Stop or their end.
// Every site hears one in four, and the rest are dealt out by entity.
func (l *Lab) Play(path string) *Traffic {
	r, _ := open(l.t, path)
	ctx, stop := context.WithCancel(l.t.Context())
	traffic := &Traffic{lab: l, stop: stop, sent: map[sending]archive.Interval{}}
	to := &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 3000}
	span, err := r.Span()
	testkit.Must(l.t, err)
	began := time.Now()
	traffic.done.Go(func() {
		defer r.Close()
		// It ends with ctx, and a datagram that is not sent is missed by the checks.
		_ = r.Datagrams(ctx, archive.First(), archive.Last(), func(d *archive.Datagram) error {
			time.Sleep(time.Until(began.Add(d.Time.Sub(span.Start))))
			const entityNumber = 17
			share := int(d.Payload[entityNumber]) % (len(l.Sites) + 1)
			for i, s := range l.Sites {
				if share == i || share == len(l.Sites) {
					before := time.Now()
					if _, err := s.simulator.WriteTo(d.Payload, to); err != nil {
						return err
					}
					traffic.sent[sending{s.Name, string(d.Payload)}] = archive.Interval{Start: archive.TimeOf(before), End: archive.TimeOf(time.Now())}
					traffic.Bytes += int64(len(d.Payload))
				}
			}
			traffic.Datagrams++
			return ctx.Err()
		})
	})
	l.t.Cleanup(traffic.Stop)
	return traffic
}

// Wait returns once all has been sent.
func (t *Traffic) Wait() { t.done.Wait() }

// Stop ends the sending.
func (t *Traffic) Stop() {
	t.stop()
	t.Wait()
}

// Misalignments gives, for each datagram that several sites heard, how far apart
// the errors of their corrected times are in the hub's archive, least first. It
// leaves out those whose sending took too long to tell the true time.
func (t *Traffic) Misalignments() (spreads []time.Duration) {
	r, streams := open(t.lab.t, t.lab.Archive)
	defer r.Close()
	errors := map[string]map[string]time.Duration{}
	c := r.Cursor(archive.First())
	c.Echoes = true
	for d, ok := c.Next(); ok; d, ok = c.Next() {
		site, payload := streams[d.Stream].Site, string(d.Payload)
		if truth, known := t.sent[sending{site, payload}]; known && truth.End.Sub(truth.Start) < 100*time.Microsecond {
			if errors[payload] == nil {
				errors[payload] = map[string]time.Duration{}
			}
			errors[payload][site] = d.Time.Sub(truth.Start + (truth.End-truth.Start)/2)
		}
	}
	testkit.Must(t.lab.t, c.Err())
	for _, bySite := range errors {
		if all := slices.Sorted(maps.Values(bySite)); len(all) > 1 {
			spreads = append(spreads, all[len(all)-1]-all[0])
		}
	}
	slices.Sort(spreads)
	return spreads
}

// Unexplained counts the datagrams in the hub's archive whose corrected time is
// further from the truth than their site's stated uncertainty allows.
func (t *Traffic) Unexplained() (n int) {
	r, streams := open(t.lab.t, t.lab.Archive)
	defer r.Close()
	for _, s := range streams {
		clock, err := r.Clock(s.ID)
		testkit.Must(t.lab.t, err)
		for seq := uint64(0); seq < uint64(s.Datagrams); {
			some, err := r.ReadStream(s.ID, seq)
			testkit.Must(t.lab.t, err)
			for _, d := range some {
				i, _ := slices.BinarySearchFunc(clock, d.Time, func(c archive.Correction, t archive.Time) int { return int(c.Own - t) })
				doubt := max(clock[max(i-1, 0)].Uncertainty, clock[min(i, len(clock)-1)].Uncertainty)
				truth, at := t.sent[sending{s.Site, string(d.Payload)}], clock.Correct(d.Time)
				if at < truth.Start.Add(-doubt) || at > truth.End.Add(doubt) {
					n++
				}
			}
			seq += uint64(max(len(some), 1))
		}
	}
	return n
}
