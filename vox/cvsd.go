package vox

import "math"

// The parameters of MIL-STD-188-113. They describe a circuit, so no two
// decoders agree bit for bit.
const (
	cvsdSyllabic   = 0.005 // time constant of the step size, in seconds
	cvsdIntegrator = 0.001 // time constant of the output, in seconds
	cvsdLeastStep  = 0.02  // makes the step at 30% runs 16 times that at none
	cvsdCutoff     = 3400  // hertz
	cvsdGain       = 8     // brings a tone of 30% runs to about half of full scale
)

type cvsdDecoder struct {
	stepDecay, outDecay float64
	step, out           float64
	history             byte // the last three bits
	smooth              [2]biquad
}

func newCVSDDecoder(rate int) cvsdDecoder {
	r := float64(rate)
	cutoff := min(cvsdCutoff, 0.4*r) / r
	return cvsdDecoder{
		stepDecay: math.Exp(-1 / (cvsdSyllabic * r)),
		outDecay:  math.Exp(-1 / (cvsdIntegrator * r)),
		history:   0b101,
		smooth:    [2]biquad{lowPass(cutoff, butterworth(0, 2)), lowPass(cutoff, butterworth(1, 2))},
	}
}

func (c *cvsdDecoder) next(bit byte) int16 {
	c.history = (c.history<<1 | bit) & 0b111
	c.step *= c.stepDecay
	if c.history == 0 || c.history == 0b111 {
		c.step += 1 - c.stepDecay
	}
	c.step = flushTiny(c.step)
	direction := 2*float64(bit) - 1
	c.out = c.outDecay*c.out + (1-c.outDecay)*direction*(c.step+cvsdLeastStep)
	return quantize(cvsdGain * c.smooth[1].next(c.smooth[0].next(c.out)))
}
