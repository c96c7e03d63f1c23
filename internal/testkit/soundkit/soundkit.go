// Package soundkit makes and measures sound for tests. It shares no code with
// the gate, the decoders or the mixer that it is there to test.
package soundkit

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"hotwash/internal/testkit"
)

// Count returns how many samples last for d.
func Count(d time.Duration, rate int) int { return int(math.Round(d.Seconds() * float64(rate))) }

// Length returns how long n samples last.
func Length(n, rate int) time.Duration { return time.Duration(float64(n) / float64(rate) * 1e9) }

// Tone returns a sine wave whose RMS level is dBFS.
func Tone(hertz, dBFS float64, length time.Duration, rate int) []int16 {
	samples := make([]int16, Count(length, rate))
	for i := range samples {
		samples[i] = int16(math.Sqrt2 * amplitude(dBFS) * math.Sin(2*math.Pi*hertz*float64(i)/float64(rate)))
	}
	return samples
}

// Noise returns white noise whose RMS level is dBFS.
func Noise(seed uint64, dBFS float64, length time.Duration, rate int) []int16 {
	dice, samples, size := rand.New(rand.NewPCG(seed, 1)), make([]int16, Count(length, rate)), amplitude(dBFS)
	for i := range samples {
		samples[i] = int16(size * dice.NormFloat64())
	}
	return samples
}

func amplitude(dBFS float64) float64 { return 32768 * math.Pow(10, dBFS/20) }

// Add mixes src, louder by some decibels, into the start of dst.
func Add(dst, src []int16, decibels float64) {
	gain := math.Pow(10, decibels/20)
	for i, s := range src[:min(len(src), len(dst))] {
		dst[i] = int16(max(-32768, min(32767, float64(dst[i])+gain*float64(s))))
	}
}

// Level returns the RMS level in dBFS, which is minus infinity for silence.
func Level(samples []int16) float64 {
	var sum float64
	for _, s := range samples {
		sum += float64(s) * float64(s)
	}
	return 10 * math.Log10(sum/float64(len(samples))/(32768*32768))
}

// Pitch returns the frequency of a tone, from its upward crossings of zero.
func Pitch(samples []int16, rate int) float64 {
	crossings := 0
	for i := 1; i < len(samples); i++ {
		if samples[i-1] < 0 && samples[i] >= 0 {
			crossings++
		}
	}
	return float64(crossings) * float64(rate) / float64(len(samples))
}

// Match finds where part best fits into whole, and how well: 1 is the same shape.
func Match(whole, part []int16) (at int, correlation float64) {
	var partEnergy int64
	for _, s := range part {
		partEnergy += int64(s) * int64(s)
	}
	for i := 0; i+len(part) <= len(whole); i++ {
		var product, energy int64
		for j, s := range whole[i : i+len(part)] {
			product, energy = product+int64(s)*int64(part[j]), energy+int64(s)*int64(s)
		}
		if c := float64(product) / math.Sqrt(float64(energy)*float64(partEnergy)); c > correlation {
			at, correlation = i, c
		}
	}
	return at, correlation
}

// Onsets returns when the sound passes a tenth of full scale after 100 ms below it.
func Onsets(samples []int16, rate int) (onsets []time.Duration) {
	last := -rate
	for i, s := range samples {
		if s > 3277 || s < -3277 {
			if i-last > rate/10 {
				onsets = append(onsets, Length(i, rate))
			}
			last = i
		}
	}
	return onsets
}

// Bytes returns samples as little-endian PCM.
func Bytes(samples []int16) []byte {
	data := make([]byte, 0, 2*len(samples))
	for _, s := range samples {
		data = binary.LittleEndian.AppendUint16(data, uint16(s))
	}
	return data
}

// Samples is the inverse of Bytes.
func Samples(data []byte) []int16 {
	samples := make([]int16, len(data)/2)
	for i := range samples {
		samples[i] = int16(binary.LittleEndian.Uint16(data[2*i:]))
	}
	return samples
}

// PCM returns SoX's options for what Bytes gives.
func PCM(rate int) string { return "-t s16 -L -c 1 -r " + strconv.Itoa(rate) }

// Sox converts data with SoX, without dither. from and to are its format options.
func Sox(t testing.TB, data []byte, from, to string, effects ...string) []byte {
	t.Helper()
	cmd := exec.Command(testkit.Tool(t, "sox"), append(strings.Fields("-D "+from+" - "+to+" -"), effects...)...)
	var complaint bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(data), &complaint
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &complaint)
	}
	return out
}

// Speech returns what a voice of espeak-ng says, at an RMS level of dBFS, with
// no silence before or after it.
func Speech(t testing.TB, voice, text string, dBFS float64, rate int) []int16 {
	t.Helper()
	wav := testkit.Run(t, testkit.Tool(t, "espeak-ng"), "--stdout", "-v", voice, text)
	said := Samples(Sox(t, wav, "-t wav", PCM(rate), strings.Fields("gain -3 silence 1 1s 0.3% reverse silence 1 1s 0.3% reverse")...))
	samples := make([]int16, len(said))
	Add(samples, said, dBFS-Level(said))
	return samples
}
