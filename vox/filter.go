package vox

import "math"

// fullScale is the size of a 16-bit sample that counts as 1.
const fullScale = 32768

// quantize rounds x to 16 bits, holding it at full scale.
func quantize(x float64) int16 {
	return int16(math.RoundToEven(max(-fullScale, min(fullScale-1, x*fullScale))))
}

// flushTiny keeps a decaying value out of the subnormal range, where
// arithmetic is many times slower.
func flushTiny(x float64) float64 {
	if math.Abs(x) < 1e-20 {
		return 0
	}
	return x
}

// biquad is a second-order filter. Cutoffs are fractions of the sample rate.
type biquad struct {
	b0, b1, b2, a1, a2 float64
	z1, z2             float64
}

func lowPass(cutoff, q float64) biquad {
	k := math.Tan(math.Pi * cutoff)
	return newBiquad(k, q, k*k, 2*k*k)
}

func highPass(cutoff, q float64) biquad {
	return newBiquad(math.Tan(math.Pi*cutoff), q, 1, -2)
}

func newBiquad(k, q, outer, middle float64) biquad {
	n := 1 / (1 + k/q + k*k)
	return biquad{b0: outer * n, b1: middle * n, b2: outer * n, a1: 2 * (k*k - 1) * n, a2: (1 - k/q + k*k) * n}
}

// butterworth returns the Q of one section of a maximally flat filter.
func butterworth(section, sections int) float64 {
	return 1 / (2 * math.Cos(math.Pi*float64(2*section+1)/float64(4*sections)))
}

func (f *biquad) next(x float64) float64 {
	y := flushTiny(f.b0*x + f.z1)
	f.z1 = f.b1*x - f.a1*y + f.z2
	f.z2 = f.b2*x - f.a2*y
	return y
}
