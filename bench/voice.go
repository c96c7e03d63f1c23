package main

import (
	"fmt"
	"os"
	"time"

	"hotwash/internal/testkit/soundkit"
)

func init() { register("voice", "64 radios talking at once, decoded and mixed", benchVoice) }

// radioTraffic returns a pcap in which 64 radios on eight nets talk without a
// break, in calls of 10 s, over a network with jitter and 2% loss.
func (s *session) radioTraffic(length time.Duration) string {
	const radios, callTime = 64, 10 * time.Second
	return s.cached(fmt.Sprintf("radios-%v.pcap", length), func(path string) {
		check(soundkit.SavePcap(path, func(yield func(soundkit.Packet) bool) {
			for start := time.Duration(0); start < length; start += callTime {
				var calls [][]soundkit.Packet
				for n := range radios {
					r := soundkit.Radio{
						Number: uint16(n + 1), Frequency: uint64(30+n%8) * 1e6, Jitter: 10 * time.Millisecond,
						Lost: func(i int) bool { return i%50 == n%50 },
					}
					sound := soundkit.Noise(uint64(start)+uint64(n), -35, callTime-2*soundkit.PacketTime, soundkit.RadioRate)
					calls = append(calls, r.Call(start, sound))
				}
				for _, p := range soundkit.InOrder(calls...) {
					if !yield(p) {
						return
					}
				}
			}
		}))
	})
}

func benchVoice(s *session) {
	length := pick(s, 1000*time.Second, 20*time.Second)
	mix := func(length time.Duration) usage {
		// The speaker's rate, so that resampling is counted.
		return s.run("aar", "export", s.imported(s.radioTraffic(length)), "--format", "wav", "--rate", "48000", "-o", os.DevNull)
	}
	var last usage
	s.report(row{
		work: "Decode and mix 64 radios", unit: "× real time", target: atLeast(20),
		ours: s.repeat(3, func() float64 {
			last = mix(length)
			return length.Seconds() / last.wall.Seconds()
		}),
	})
	s.reportMemory("mixing 64 radios", last, mix(length/10))
}
