package agent

import (
	"math"
	"sync"
	"time"

	"hotwash/archive"
	"hotwash/internal/site"
)

const (
	// maxSamples is how many bursts the estimate rests on.
	maxSamples = 64
	// A quartz clock's rate is usually right within usualDrift, and nearly always
	// within worstDrift. One that a time daemon is slewing may reach maxDrift.
	usualDrift = 50e-6
	worstDrift = 200e-6
	maxDrift   = 1000e-6
)

// A sample says that at a time of the site's, the hub's clock was ahead by at
// least low and at most high.
type sample struct {
	own       archive.Time
	low, high time.Duration
}

// roundTrip is the sample of a request that the hub stamped between two times.
func roundTrip(sent, stamped, received archive.Time) sample {
	return sample{own: sent + (received-sent)/2, low: stamped.Sub(received), high: stamped.Sub(sent)}
}

// narrow joins two samples of one burst, which gives the quickest way there and
// the quickest way back.
func (s sample) narrow(o sample) sample {
	if s.low > o.high || o.low > s.high {
		return o
	}
	return sample{own: s.own + (o.own-s.own)/2, low: max(s.low, o.low), high: min(s.high, o.high)}
}

func (s sample) middle() time.Duration { return s.low + (s.high-s.low)/2 }
func (s sample) half() time.Duration   { return (s.high - s.low) / 2 }

// An estimator fits a line to the offsets of the quickest round trips. It is safe
// for concurrent use.
type estimator struct {
	mu      sync.Mutex
	samples []sample
	offset  time.Duration // at the last sample
	drift   float64
}

func (e *estimator) add(s sample) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.samples) > 0 {
		if c := e.at(s.own); (c.Offset - s.middle()).Abs() > c.Uncertainty+s.half()+time.Millisecond {
			e.samples = nil // a clock has jumped, as when the hub moves to another machine
		}
	}
	e.samples = append(e.samples[max(0, len(e.samples)+1-maxSamples):], s)
	e.fit()
}

// fit is by least squares, in seconds from the last sample. A sample can be wrong
// by as much as it was slower than the quickest, which sets its weight.
func (e *estimator) fit() {
	last, quickest := e.samples[len(e.samples)-1], time.Duration(math.MaxInt64)
	for _, s := range e.samples {
		quickest = min(quickest, s.half())
	}
	var w, x, y, xx, xy float64
	for _, s := range e.samples {
		doubt := (s.half() - quickest + quickest/100 + 20*time.Microsecond).Seconds()
		weight, at, offset := 1/(doubt*doubt), s.own.Sub(last.own).Seconds(), (s.middle() - last.middle()).Seconds()
		w, x, y, xx, xy = w+weight, x+weight*at, y+weight*offset, xx+weight*at*at, xy+weight*at*offset
	}
	// The last term holds the drift near zero until the samples span enough time to tell.
	e.drift = min(max((xy-x*y/w)/(xx-x*x/w+1/(usualDrift*usualDrift)), -maxDrift), maxDrift)
	e.offset = last.middle() + time.Duration((y-e.drift*x)/w*1e9)
}

func (e *estimator) offsetAt(own archive.Time) time.Duration {
	first, last := e.samples[0].own, e.samples[len(e.samples)-1].own
	reach := 10*last.Sub(first) + time.Second // further off, the drift is more noise than help
	return e.offset + time.Duration(e.drift*float64(min(max(own.Sub(last), -reach), reach)))
}

// at gives as the uncertainty the most that the offset can be wrong, however
// unequal the two ways of the link are.
func (e *estimator) at(own archive.Time) archive.Correction {
	c := archive.Correction{Own: own, Offset: e.offsetAt(own), Uncertainty: math.MaxInt64}
	for _, s := range e.samples {
		missed := (e.offsetAt(s.own) - s.middle()).Abs()
		c.Uncertainty = min(c.Uncertainty, s.half()+missed+time.Duration(worstDrift*float64(own.Sub(s.own).Abs())))
	}
	return c
}

// correction returns the estimate for a time, and false if there is none yet.
func (e *estimator) correction(own archive.Time) (archive.Correction, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.samples) == 0 {
		return archive.Correction{}, false
	}
	return e.at(own), true
}

// estimate is correction for a caller who knows that there is one.
func (e *estimator) estimate(own archive.Time) archive.Correction {
	c, _ := e.correction(own)
	return c
}

func (e *estimator) reading(own archive.Time) *site.Reading {
	c, ok := e.correction(own)
	if !ok {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return &site.Reading{Offset: c.Offset.Seconds(), Uncertainty: c.Uncertainty.Seconds(), Drift: e.drift * 1e6}
}
