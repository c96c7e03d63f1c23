package vox_test

import (
	"fmt"
	"log"
	"math"
	"slices"
	"time"

	"hotwash/pdu"
	"hotwash/vox"
)

// Find the speech in a microphone's sound.
func ExampleRoom() {
	const rate = 16000
	samples := make([]int16, 5*rate)
	for i := 2 * rate; i < 3*rate; i++ {
		samples[i] = int16(8000 * math.Sin(float64(i)/8))
	}

	var room vox.Room
	mic, err := room.Mic(vox.DefaultGate(), false)
	if err != nil {
		log.Fatal(err)
	}
	mic.Write(vox.Sound{Span: vox.Span{End: 5 * time.Second}, Rate: rate, Samples: samples})
	mic.Close()
	_, clips := mic.Drain()
	for _, c := range clips {
		fmt.Printf("a clip from %v, with speech from %v\n", c.Start, c.Speech[0].Start)
	}
	// Output: a clip from 1.65s, with speech from 2s
}

// Make a call of a radio's PDUs, one of which is lost, and play it.
func Example() {
	id := pdu.ID{Site: 1, Application: 1, Number: 7}
	keyed := pdu.Transmitter{Entity: id, Radio: 1, State: pdu.RadioActive, Frequency: 45_500_000}
	signal := pdu.Signal{
		Entity: id, Radio: 1, Encoding: pdu.EncodingMuLaw, SampleRate: 8000,
		Data: vox.AppendMuLaw(nil, slices.Repeat([]int16{1000}, 160)),
	}
	traffic := []pdu.Raw{keyed.Append(nil), signal.Append(nil), signal.Append(nil), signal.Append(nil)}
	arrivals := []time.Duration{0, 0, 20 * time.Millisecond, 60 * time.Millisecond}

	var radios vox.Radios[int] // each PDU is marked with its index
	for i, p := range traffic {
		radios.Add(arrivals[i], p, i)
	}
	call := radios.Drain(time.Minute)[0]
	fmt.Printf("%v on %s, %v of it lost\n", call.End-call.Start, call.Radio.Net(call.Frequency), call.Silence)

	decoder, err := vox.NewDecoder(call.Format)
	if err != nil {
		log.Fatal(err)
	}
	runs := call.Runs
	mixer, err := vox.NewMixer(call.Start, 8000, 1, func(until time.Duration, add func(vox.Sound)) error {
		for ; len(runs) > 0 && runs[0].Start < until; runs = runs[1:] {
			sound := vox.Sound{Span: runs[0].Span, Rate: call.Format.Rate}
			for _, p := range traffic[runs[0].Mark:][:runs[0].Signals] {
				if err := signal.Unmarshal(p); err != nil {
					return err
				}
				sound.Samples = decoder.Decode(sound.Samples, &signal)
			}
			add(sound)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	out := make([]int16, 4*160)
	if err := mixer.Read(out); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out[0], out[160], out[320], out[480])
	// Output:
	// 80ms on 45.5 MHz, 20ms of it lost
	// 988 988 0 988
}
