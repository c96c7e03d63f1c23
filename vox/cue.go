package vox

import (
	"math"
	"math/rand/v2"
	"sync"
	"time"
)

// A Cue is a short synthesized sound that marks an event.
type Cue int

// The cues.
const (
	CueShot       Cue = iota // a crack
	CueDetonation            // a boom
	CueCollision             // a clank
	CueObject                // two rising notes, for a door or a switch
)

// MaxCue is the length of the longest cue.
const MaxCue = 900 * time.Millisecond

const (
	cueRate = 16000
	// cuePeak keeps a cue under the speech.
	cuePeak = 0.3
)

// Sound returns the cue starting at a time. Its samples are shared: do not
// change them. An unknown cue has none.
func (c Cue) Sound(at time.Duration) Sound {
	var samples []int16
	if all := cueSamples(); c >= 0 && int(c) < len(all) {
		samples = all[c]
	}
	return Sound{Span{at, at + Length(int64(len(samples)), cueRate)}, cueRate, samples}
}

var cueSamples = sync.OnceValue(func() [][]int16 {
	random := rand.New(rand.NewPCG(1278, 1))
	noise := func(cutoff float64) func() float64 {
		filter := lowPass(cutoff/cueRate, butterworth(0, 1))
		return func() float64 { return filter.next(random.NormFloat64()) }
	}
	// ring is a tone that dies away with a time constant, and is silent before 0.
	ring := func(t, hertz, decay float64) float64 {
		if t < 0 {
			return 0
		}
		return math.Sin(2*math.Pi*hertz*t) * math.Exp(-t/decay)
	}
	crack, boom := noise(4000), noise(350)
	return [][]int16{
		CueShot: synthesize(180*time.Millisecond, func(t float64) float64 {
			return crack()*math.Exp(-t/0.025) + ring(t, 160, 0.03)
		}),
		CueDetonation: synthesize(MaxCue, func(t float64) float64 {
			return 3*boom()*math.Exp(-t/0.2) + ring(t, 60, 0.25)
		}),
		CueCollision: synthesize(300*time.Millisecond, func(t float64) float64 {
			return ring(t, 233, 0.07) + 0.7*ring(t, 587, 0.05) + 0.5*ring(t, 1319, 0.03)
		}),
		CueObject: synthesize(300*time.Millisecond, func(t float64) float64 {
			return ring(t, 660, 0.04) + ring(t-0.09, 990, 0.05)
		}),
	}
})

// synthesize samples a wave of time in seconds, fades it to nothing and brings
// its peak to cuePeak.
func synthesize(length time.Duration, wave func(t float64) float64) []int16 {
	values := make([]float64, Count(length, cueRate))
	var peak float64
	for i := range values {
		values[i] = wave(float64(i)/cueRate) * min(1, 5*(1-float64(i+1)/float64(len(values))))
		peak = max(peak, math.Abs(values[i]))
	}
	samples := make([]int16, len(values))
	for i, x := range values {
		samples[i] = quantize(x * cuePeak / peak)
	}
	return samples
}
