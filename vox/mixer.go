package vox

import (
	"fmt"
	"slices"
	"time"

	"github.com/faiface/beep"
)

// Speech is played from MinSpeed to MaxSpeed. At other speeds it cannot be
// understood.
const (
	MinSpeed = 0.5
	MaxSpeed = 2.0
)

const (
	// mixBlock is how many samples are mixed at a time.
	mixBlock = 512
	// resampleAhead covers the samples that beep's resampler reads early.
	resampleAhead   = 1100
	resampleQuality = 3
	// supplyStep is how much sound is asked for at a time. It is short, because
	// live sound cannot be had far ahead.
	supplyStep = 50 * time.Millisecond
)

// A Supply gives a Mixer its sound, by calling add for each Sound that starts
// before until and has not been given yet. On the first call that includes the
// sounds that began before the mix and reach into it. It may give later
// sounds early. add copies the samples.
type Supply func(until time.Duration, add func(Sound)) error

// A Mixer is the sum of some sounds from a time on, with silence between them.
// It holds only the next moments, however long it plays. A sound that plays
// alone, at its own rate and speed 1, comes out sample for sample as it went in.
type Mixer struct {
	sum   *sum
	out   beep.Streamer
	block [mixBlock][2]float64
}

// NewMixer returns a mixer that starts at from and gives rate samples a second.
// At speeds other than 1 speech keeps its pitch, and lies within 10 ms of its time.
func NewMixer(from time.Duration, rate int, speed float64, supply Supply) (*Mixer, error) {
	if !validRate(rate) {
		return nil, fmt.Errorf("cannot mix at %d Hz, only from %d to %d", rate, MinRate, MaxRate)
	}
	if !(speed >= MinSpeed && speed <= MaxSpeed) {
		return nil, fmt.Errorf("cannot play speech at speed %v, only from %v to %v", speed, MinSpeed, MaxSpeed)
	}
	s := &sum{from: from, rate: rate, supply: supply, supplied: from}
	m := &Mixer{sum: s, out: s}
	if speed != 1 {
		m.out = newStretcher(s, rate, speed)
	}
	return m, nil
}

// Read fills dst with the next samples. Once the supply has failed, it returns
// that error and silence.
func (m *Mixer) Read(dst []int16) error {
	for part := range slices.Chunk(dst, mixBlock) {
		m.out.Stream(m.block[:len(part)])
		for i := range part {
			part[i] = quantize(m.block[i][0])
		}
	}
	return m.sum.err
}

// sum is an endless beep.Streamer of the supplied sounds. Resampling costs far
// more than adding, so sounds are added up on one bus for each rate, and only
// the buses are resampled.
type sum struct {
	from     time.Duration
	rate     int
	supply   Supply
	supplied time.Duration
	played   int64 // samples
	buses    []*bus
	mixer    beep.Mixer
	err      error
}

func (s *sum) Err() error { return s.err }

func (s *sum) Stream(samples [][2]float64) (int, bool) {
	for part := range slices.Chunk(samples, mixBlock) {
		for s.err == nil && s.supplied < s.needed(len(part)) {
			s.supplied += supplyStep
			s.err = s.supply(s.supplied, s.add)
		}
		s.dropIdleBuses()
		s.mixer.Stream(part)
		s.played += int64(len(part))
	}
	return len(samples), true
}

// needed returns the time up to which the next n samples depend on the supply.
func (s *sum) needed(n int) time.Duration {
	var ahead time.Duration
	for _, b := range s.buses {
		if b.rate != s.rate {
			ahead = max(ahead, Length(resampleAhead, b.rate))
		}
	}
	return s.from + Length(s.played+int64(n), s.rate) + ahead
}

func (s *sum) add(sound Sound) {
	if len(sound.Samples) == 0 || sound.End <= sound.Start || !validRate(sound.Rate) {
		return
	}
	i := slices.IndexFunc(s.buses, func(b *bus) bool { return b.rate == sound.Rate })
	if i < 0 {
		b := &bus{rate: sound.Rate, origin: s.from + Length(s.played, s.rate)}
		b.out = resampled(b, sound.Rate, s.rate)
		i, s.buses = len(s.buses), append(s.buses, b)
		s.mixer.Add(b.out)
	}
	s.buses[i].add(sound)
}

// dropIdleBuses makes silence cost nothing.
func (s *sum) dropIdleBuses() {
	before := len(s.buses)
	s.buses = slices.DeleteFunc(s.buses, func(b *bus) bool { return b.idle > 2*resampleAhead })
	if len(s.buses) < before {
		s.mixer.Clear()
		for _, b := range s.buses {
			s.mixer.Add(b.out)
		}
	}
}

// resampled returns in at another rate. beep only interpolates, so on the way
// down what the new rate cannot hold is filtered out first.
func resampled(in beep.Streamer, from, to int) beep.Streamer {
	if from == to {
		return in
	}
	if from > to {
		var sections [4]biquad
		for i := range sections {
			sections[i] = lowPass(0.42*float64(to)/float64(from), butterworth(i, len(sections)))
		}
		unfiltered := in
		in = beep.StreamerFunc(func(samples [][2]float64) (int, bool) {
			n, ok := unfiltered.Stream(samples)
			for i := range samples[:n] {
				for j := range sections {
					samples[i][0] = sections[j].next(samples[i][0])
				}
			}
			return n, ok
		})
	}
	return beep.Resample(resampleQuality, beep.SampleRate(from), beep.SampleRate(to), in)
}

// bus is an endless beep.Streamer of the sounds of one rate, in its left channel.
type bus struct {
	rate    int
	origin  time.Duration // the time of its first sample
	out     beep.Streamer // the bus at the mix's rate
	played  int64
	pending []float32 // from sample played on; exact for sums of 16-bit samples
	idle    int       // samples played since pending ran out
}

func (b *bus) Err() error { return nil }

func (b *bus) Stream(samples [][2]float64) (int, bool) {
	n := min(len(samples), len(b.pending))
	for i, x := range b.pending[:n] {
		samples[i] = [2]float64{float64(x) / fullScale}
	}
	clear(samples[n:])
	b.pending, b.played, b.idle = b.pending[n:], b.played+int64(len(samples)), b.idle+len(samples)-n
	return len(samples), true
}

// index returns the place of a time in pending. Round times often fall midway
// between two samples, where a nanosecond's error would open or overlap a seam.
func (b *bus) index(t time.Duration) int {
	const offMidway = 77 * time.Nanosecond
	return int(Count(t+offMidway-b.origin, b.rate) - b.played)
}

func (b *bus) add(s Sound) {
	n := len(s.Samples)
	first := b.index(s.Start)
	exact := (s.End - s.Start - Length(int64(n), b.rate)).Abs() < time.Microsecond
	end := first + n
	if !exact {
		end = b.index(s.End)
	}
	if end <= max(first, 0) {
		return
	}
	b.idle = 0
	if more := end - len(b.pending); more > 0 {
		b.pending = append(b.pending, make([]float32, more)...)
	}
	if end-first == n {
		for i := max(first, 0); i < end; i++ {
			b.pending[i] += float32(s.Samples[i-first])
		}
		return
	}
	step := float64(n) / float64(end-first)
	for i := max(first, 0); i < end; i++ {
		b.pending[i] += interpolate(s.Samples, float64(i-first)*step)
	}
}

// interpolate returns the Catmull-Rom curve through samples at a position.
func interpolate(samples []int16, at float64) float32 {
	i, last := int(at), len(samples)-1
	t := float32(at - float64(i))
	a, b := float32(samples[max(i-1, 0)]), float32(samples[min(i, last)])
	c, d := float32(samples[min(i+1, last)]), float32(samples[min(i+2, last)])
	return b + t/2*(c-a+t*(2*a-5*b+4*c-d+t*(3*(b-c)+d-a)))
}
