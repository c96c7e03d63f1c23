package main

import (
	"context"
	"fmt"
	"math"
	"net"
	"net/netip"
	"strconv"
	"time"

	"hotwash/archive"
	"hotwash/internal/pace"
	"hotwash/internal/udp"
)

func init() {
	register("timing", "replay's timing error at the receiver, beside a bare sleep-then-spin loop", benchTiming)
}

// schedule is a recording's datagrams and when each is due.
type schedule struct {
	due      []time.Duration
	payloads [][]byte
}

func (s *session) schedule(db string) (plan schedule) {
	r := must(archive.Open(db))
	defer r.Close()
	span := must(r.Span())
	check(r.Datagrams(s.ctx, archive.First(), archive.Last(), func(d *archive.Datagram) error {
		plan.due, plan.payloads = append(plan.due, d.Time.Sub(span.Start)), append(plan.payloads, d.Payload)
		return nil
	}))
	return plan
}

// sendBare is the peer: it has all in memory, and does nothing but wait and write.
func (plan schedule) sendBare(ctx context.Context, addr string) {
	conn := must(net.Dial("udp", addr))
	defer conn.Close()
	start := time.Now()
	for i, due := range plan.due {
		pace.Until(ctx, start.Add(due), nil)
		must(conn.Write(plan.payloads[i]))
	}
}

// measure receives what send sends, and compares arrival times with the plan.
// It returns the 99th percentile of the error about its median, and how far the
// last tenth lies from the first, both in microseconds.
func (plan schedule) measure(ctx context.Context, send func(addr string)) (p99, drift float64) {
	r := must(udp.Listen(udp.Config{Addrs: []netip.AddrPort{netip.MustParseAddrPort("127.0.0.1:0")}}))
	defer r.Close()
	arrivals := make([]time.Time, 0, len(plan.due))
	ctx, stop := context.WithCancel(ctx)
	done := make(chan error, 1)
	go func() {
		done <- r.Run(ctx, func(b *udp.Batch) {
			for _, p := range b.Packets {
				arrivals = append(arrivals, p.Time)
			}
		})
	}()
	func() {
		defer func() { stop(); check(<-done) }()
		send(r.Listeners()[0].String())
	}()
	if len(arrivals) != len(plan.due) {
		check(fmt.Errorf("%d datagrams of %d arrived", len(arrivals), len(plan.due)))
	}
	var late, errs samples
	for i, at := range arrivals {
		late = append(late, (at.Sub(arrivals[0])-plan.due[i]).Seconds()*1e6)
	}
	median, tenth := late.median(), len(late)/10
	for _, l := range late {
		errs = append(errs, math.Abs(l-median))
	}
	return errs.quantile(0.99), math.Abs(late[len(late)-tenth:].median() - late[:tenth].median())
}

func benchTiming(s *session) {
	const rate = 2000
	length := pick(s, 8*time.Second, time.Second)
	db := s.imported(s.cached("timing.pcap", func(path string) {
		s.run("aar", "simulate", "battle", "--entities", "400", "--rate", strconv.Itoa(rate), "--duration", length.String(), "-o", path)
	}))
	s.program("replay") // built before anything is timed
	plan := s.schedule(db)
	timing := row{work: "Replay at 2,000 PDUs/s: p99 error", unit: "µs", peer: "a bare loop", target: ratioAtMost(10)}
	// A sender that sleeps each gap in turn drifts by far more than this bound.
	drift := row{work: fmt.Sprintf("Replay: drift over %v", length), unit: "µs", peer: "a bare loop", target: atMost(50)}
	for range pick(s, 3, 1) {
		p99, drifted := plan.measure(s.ctx, func(addr string) { s.run("replay", db, "--raw", "--to", addr) })
		timing.ours, drift.ours = append(timing.ours, p99), append(drift.ours, drifted)
		p99, drifted = plan.measure(s.ctx, func(addr string) { plan.sendBare(s.ctx, addr) })
		timing.theirs, drift.theirs = append(timing.theirs, p99), append(drift.theirs, drifted)
	}
	s.report(timing)
	s.report(drift)
}
