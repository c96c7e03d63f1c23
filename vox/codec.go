package vox

import (
	"encoding/binary"
	"fmt"

	"github.com/zaf/g711"

	"hotwash/pdu"
)

// The sample rates that can be played, in hertz.
const (
	MinRate = 1000
	MaxRate = 384000
)

func validRate(rate int) bool { return MinRate <= rate && rate <= MaxRate }

// Format says how the samples of a transmission are written.
type Format struct {
	Encoding pdu.Encoding
	Rate     int // samples a second
	// HighBitFirst is the order of CVSD's bits in a byte. Nothing on the wire
	// states it, and radios differ.
	HighBitFirst bool
}

// Check returns the reason why audio in this format cannot be played, or nil.
func (f Format) Check() error {
	if f.Encoding.SampleBits() == 0 || f.Encoding == pdu.EncodingADPCM {
		return fmt.Errorf("no decoder for %s", f.Encoding)
	}
	if !validRate(f.Rate) {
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
	if f.Encoding == pdu.EncodingCVSD {
		d.cvsd = newCVSDDecoder(f.Rate)
	}
	return d, nil
}

// Decode appends the samples of a Signal to dst. Padding is not decoded.
func (d *Decoder) Decode(dst []int16, s *pdu.Signal) []int16 {
	data := s.Data
	n := max(0, min(s.Bits, 8*len(data))) / d.format.Encoding.SampleBits()
	switch d.format.Encoding {
	case pdu.EncodingMuLaw:
		for _, b := range data[:n] {
			dst = append(dst, g711.DecodeUlawFrame(b))
		}
	case pdu.EncodingPCM8:
		for _, b := range data[:n] {
			dst = append(dst, (int16(b)-128)<<8)
		}
	case pdu.EncodingPCM16:
		for i := range n {
			dst = append(dst, int16(binary.BigEndian.Uint16(data[2*i:])))
		}
	case pdu.EncodingPCM16LE:
		for i := range n {
			dst = append(dst, int16(binary.LittleEndian.Uint16(data[2*i:])))
		}
	case pdu.EncodingCVSD:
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
