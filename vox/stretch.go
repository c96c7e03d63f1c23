package vox

import (
	"math"
	"time"

	"github.com/faiface/beep"
)

const (
	// stretchHop is the length of each piece that is laid down.
	stretchHop = 15 * time.Millisecond
	// stretchReach is how far a piece may be moved: half the period of a low voice.
	stretchReach = 7 * time.Millisecond
	// Pieces are compared at about searchRate samples a second.
	searchRate = 8000
)

// stretcher changes speed and keeps pitch, by waveform-similarity overlap-add.
// Each piece of the output fades from where the last piece would have gone on
// to the most alike stretch of input near its own time. It uses the left
// channel of an endless streamer.
type stretcher struct {
	in         beep.Streamer
	speed      float64
	hop, reach int
	stride     int

	input  []float64 // from sample base on
	base   int64
	follow int64 // where the last piece would go on
	pieces int64
	piece  []float64
	unread []float64 // the rest of piece
}

func newStretcher(in beep.Streamer, rate int, speed float64) *stretcher {
	hop := int(Count(stretchHop, rate))
	return &stretcher{
		in: in, speed: speed, hop: hop, reach: int(Count(stretchReach, rate)),
		stride: max(1, rate/searchRate), piece: make([]float64, hop),
	}
}

func (s *stretcher) Err() error { return s.in.Err() }

func (s *stretcher) Stream(samples [][2]float64) (int, bool) {
	for i := range samples {
		if len(s.unread) == 0 {
			s.nextPiece()
		}
		samples[i], s.unread = [2]float64{s.unread[0]}, s.unread[1:]
	}
	return len(samples), true
}

func (s *stretcher) nextPiece() {
	// A piece is loudest at its end, so that is where it is put on time.
	s.pieces++
	ideal := max(0, int64(float64(s.pieces*int64(s.hop))*s.speed)-int64(s.hop))
	from, to := max(0, ideal-int64(s.reach)), ideal+int64(s.reach)
	s.hold(min(from, s.follow), max(to, s.follow)+int64(s.hop))

	fading := s.at(s.follow)
	best, bestScore := ideal, s.likeness(fading, s.at(ideal))
	try := func(from, to, step int64) {
		for at := from; at <= to; at += step {
			if score := s.likeness(fading, s.at(at)); score > bestScore {
				best, bestScore = at, score
			}
		}
	}
	stride := int64(s.stride)
	try(from, to, stride)
	try(max(from, best-stride+1), min(to, best+stride-1), 1)

	for i, x := range s.at(best) {
		t := (float64(i) + 0.5) / float64(s.hop)
		rise := t * t * (3 - 2*t)
		s.piece[i] = fading[i]*(1-rise) + x*rise
	}
	s.follow, s.unread = best+int64(s.hop), s.piece
}

// hold makes input cover the samples from one to another, and no earlier ones.
func (s *stretcher) hold(from, to int64) {
	var block [mixBlock][2]float64
	for s.base+int64(len(s.input)) < to {
		s.in.Stream(block[:])
		for _, x := range block {
			s.input = append(s.input, x[0])
		}
	}
	if from > s.base {
		s.input, s.base = s.input[from-s.base:], from
	}
}

func (s *stretcher) at(i int64) []float64 {
	return s.input[i-s.base:][:s.hop]
}

func (s *stretcher) likeness(a, b []float64) float64 {
	var product, energy float64
	for i := 0; i < len(a); i += s.stride {
		product += a[i] * b[i]
		energy += b[i] * b[i]
	}
	return product / math.Sqrt(energy+1e-12)
}
