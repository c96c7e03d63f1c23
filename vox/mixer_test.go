package vox_test

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"hotwash/internal/testkit/soundkit"
	"hotwash/vox"
)

func soundAt(start time.Duration, rate int, samples []int16) vox.Sound {
	return vox.Sound{Span: vox.Span{Start: start, End: start + vox.Length(int64(len(samples)), rate)}, Rate: rate, Samples: samples}
}

// mix plays sounds, given in order of their starts.
func mix(t *testing.T, play vox.Span, rate int, speed float64, sounds ...vox.Sound) []int16 {
	t.Helper()
	m, err := vox.NewMixer(play.Start, rate, speed, func(until time.Duration, add func(vox.Sound)) error {
		for ; len(sounds) > 0 && sounds[0].Start < until; sounds = sounds[1:] {
			add(sounds[0])
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	out := make([]int16, int(float64(soundkit.Count(play.End-play.Start, rate))/speed))
	if err := m.Read(out); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestMixer_AddsSoundsExactlyFromInsideOne(t *testing.T) {
	a, b := soundkit.Noise(1, -12, 2*time.Second, 8000), soundkit.Noise(2, -12, time.Second, 8000)
	want := make([]int16, 4*8000)
	copy(want, a[4000:])
	soundkit.Add(want[8000:], b, 0)
	if got := mix(t, vox.Span{500 * ms, 4500 * ms}, 8000, 1, soundAt(0, 8000, a), soundAt(1500*ms, 8000, b)); !slices.Equal(got, want) {
		t.Error("the mix is not the sum")
	}
}

func TestMixer_KeepsPitchAndTime(t *testing.T) {
	for _, speed := range []float64{0.5, 0.8, 1, 1.5, 2} {
		for _, rate := range []int{8000, 48000} {
			out := mix(t, vox.Span{End: 4 * time.Second}, rate, speed,
				soundAt(500*ms, 8000, soundkit.Tone(220, -15, time.Second, 8000)),
				soundAt(2500*ms, 22050, soundkit.Tone(1000, -15, time.Second, 22050)))
			onsets := soundkit.Onsets(out, rate)
			if len(onsets) != 2 {
				t.Fatalf("speed %v at %d Hz: onsets %v", speed, rate, onsets)
			}
			for i, hertz := range []float64{220, 1000} {
				start := time.Duration(500+2000*i) * ms
				middle := out[soundkit.Count(onsets[i]+50*ms, rate):][:rate*2/5]
				late, pitch, level := time.Duration(float64(onsets[i])*speed)-start, soundkit.Pitch(middle, rate), soundkit.Level(middle)
				if late.Abs() > 20*ms || math.Abs(pitch/hertz-1) > 0.02 || math.Abs(level+15) > 0.5 {
					t.Errorf("speed %v at %d Hz: %v Hz came %v late, as %.0f Hz at %.1f dBFS", speed, rate, hertz, late, pitch, level)
				}
			}
		}
	}
}

func TestMixer_DoesNotFoldHighTonesDown(t *testing.T) {
	out := mix(t, vox.Span{End: time.Second}, 8000, 1, soundAt(0, 48000, soundkit.Tone(7000, -10, time.Second, 48000)))
	if level := soundkit.Level(out[800:7200]); level > -55 {
		t.Errorf("%.1f dBFS is left", level)
	}
}

func TestMixer_SpreadsADriftingSoundOverItsSpan(t *testing.T) {
	s := soundAt(0, 8000, append(quiet(9*time.Second), soundkit.Tone(500, -10, time.Second, 8000)...))
	s.End += 100 * ms
	if got := soundkit.Onsets(mix(t, s.Span, 8000, 1, s), 8000); len(got) != 1 || (got[0]-9090*ms).Abs() > ms {
		t.Errorf("onsets %v, want 9.09s", got)
	}
}

func TestMixer_Errors(t *testing.T) {
	broken := errors.New("broken")
	supply := func(time.Duration, func(vox.Sound)) error { return broken }
	for _, speed := range []float64{-1, 0, 0.49, 2.01, math.NaN()} {
		if _, err := vox.NewMixer(0, 8000, speed, supply); err == nil {
			t.Errorf("speed %v was accepted", speed)
		}
	}
	m, _ := vox.NewMixer(0, 8000, 2, supply)
	if err := m.Read(make([]int16, 10)); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
