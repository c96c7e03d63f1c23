package vox

import (
	"encoding/binary"
	"fmt"

	"github.com/zaf/g711"
)

// Encoding is the audio type of a Signal PDU, numbered as in SISO-REF-010.
type Encoding uint16

// The encodings that can be decoded.
const (
	MuLaw       Encoding = 1   // G.711
	CVSD        Encoding = 2   // MIL-STD-188-113, one bit a sample
	PCM16       Encoding = 4   // signed, big-endian
	PCM8        Encoding = 5   // unsigned
	PCM16Little Encoding = 100 // signed, little-endian
)

// The sample rates that can be played, in hertz.
const (
	MinRate = 1000
	MaxRate = 384000
)

var encodingNames = map[Encoding]string{
	MuLaw: "mu-law", CVSD: "CVSD", PCM16: "16-bit PCM", PCM8: "8-bit PCM", PCM16Little: "16-bit little-endian PCM",
	3: "ADPCM", 6: "VQ", 8: "GSM full rate", 9: "GSM half rate", 10: "Speex", 11: "Opus", 12: "LPC-10",
}

// String returns the encoding's usual name.
func (e Encoding) String() string {
	if name, ok := encodingNames[e]; ok {
		return name
	}
	return fmt.Sprintf("audio type %d", uint16(e))
}

// bits returns the size of a sample, or 0 for an encoding that has no decoder.
func (e Encoding) bits() int {
	switch e {
	case CVSD:
		return 1
	case MuLaw, PCM8:
		return 8
	case PCM16, PCM16Little:
		return 16
	}
	return 0
}

// Format says how the samples of a transmission are written.
type Format struct {
	Encoding Encoding
	Rate     int // samples a second
	// HighBitFirst is the order of CVSD's bits in a byte. Nothing on the wire
	// states it, and radios differ.
	HighBitFirst bool
}

// Check returns the reason why audio in this format cannot be played, or nil.
func (f Format) Check() error {
	if f.Encoding.bits() == 0 {
		return fmt.Errorf("no decoder for %s", f.Encoding)
	}
	if f.Rate < MinRate || f.Rate > MaxRate {
		return fmt.Errorf("a sample rate of %d Hz is outside %d to %d", f.Rate, MinRate, MaxRate)
	}
	return nil
}

// A Decoder turns the data of Signal PDUs into samples. CVSD carries state from
// one PDU to the next, so use a Decoder for one transmission.
type Decoder struct {
	format Format
	cvsd   cvsdDecoder
}

// NewDecoder returns a decoder for f, or the reason why there is none.
func NewDecoder(f Format) (*Decoder, error) {
	if err := f.Check(); err != nil {
		return nil, err
	}
	d := &Decoder{format: f}
	if f.Encoding == CVSD {
		d.cvsd = newCVSDDecoder(f.Rate)
	}
	return d, nil
}

// Decode appends the first n samples of data to dst, or as many as it holds.
func (d *Decoder) Decode(dst []int16, data []byte, n int) []int16 {
	n = max(0, min(n, len(data)*8/d.format.Encoding.bits()))
	switch d.format.Encoding {
	case MuLaw:
		for _, b := range data[:n] {
			dst = append(dst, g711.DecodeUlawFrame(b))
		}
	case PCM8:
		for _, b := range data[:n] {
			dst = append(dst, (int16(b)-128)<<8)
		}
	case PCM16:
		for i := range n {
			dst = append(dst, int16(binary.BigEndian.Uint16(data[2*i:])))
		}
	case PCM16Little:
		for i := range n {
			dst = append(dst, int16(binary.LittleEndian.Uint16(data[2*i:])))
		}
	case CVSD:
		for i := range n {
			shift := i % 8
			if d.format.HighBitFirst {
				shift = 7 - shift
			}
			dst = append(dst, d.cvsd.next(data[i/8]>>shift&1))
		}
	}
	return dst
}

// AppendMuLaw appends samples to dst in µ-law, which every DIS radio plays.
func AppendMuLaw(dst []byte, samples []int16) []byte {
	for _, s := range samples {
		// The library negates its input, which the lowest value does not survive.
		dst = append(dst, g711.EncodeUlawFrame(max(s, -32767)))
	}
	return dst
}
