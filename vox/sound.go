package vox

import "time"

// Span is a stretch of time. In this package a time is a duration from an
// origin of the caller's choosing.
type Span struct {
	Start, End time.Duration
}

// Sound is a run of samples with its place in time. The samples are spread
// evenly over the span, which differs a little from their count over Rate where
// the clock that made them ran fast or slow.
type Sound struct {
	Span
	Rate    int // nominal samples a second
	Samples []int16
}

// Length returns how long n samples last at rate, which must be positive.
func Length(n int64, rate int) time.Duration {
	r := int64(rate)
	return time.Duration(n/r)*time.Second + time.Duration((n%r*int64(time.Second)+r/2)/r)
}

// Count returns the number of samples at rate that is nearest to d.
func Count(d time.Duration, rate int) int64 {
	whole, part := int64(d/time.Second), int64(d%time.Second)
	if part < 0 {
		whole, part = whole-1, part+int64(time.Second)
	}
	return whole*int64(rate) + (part*int64(rate)+int64(time.Second)/2)/int64(time.Second)
}

// timeOf returns the time of sample i.
func (s Sound) timeOf(i int) time.Duration {
	if i >= len(s.Samples) {
		return s.End
	}
	return s.Start + time.Duration(float64(s.End-s.Start)*float64(i)/float64(len(s.Samples))+0.5)
}

// indexOf returns the sample nearest to t, from 0 to the number of samples.
func (s Sound) indexOf(t time.Duration) int {
	switch {
	case t <= s.Start:
		return 0
	case t >= s.End:
		return len(s.Samples)
	}
	return int(float64(t-s.Start)*float64(len(s.Samples))/float64(s.End-s.Start) + 0.5)
}

func (s Sound) slice(from, to int) Sound {
	return Sound{Span{s.timeOf(from), s.timeOf(to)}, s.Rate, s.Samples[from:to]}
}

// Within returns the part of s that lies in a span. It shares s's samples.
func (s Sound) Within(span Span) Sound {
	from := s.indexOf(span.Start)
	return s.slice(from, max(from, s.indexOf(span.End)))
}
