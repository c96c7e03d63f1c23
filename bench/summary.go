package main

import (
	"fmt"
	"regexp"
)

func init() {
	register("summary", "aar summary of an archive beside tshark on the pcap, and its memory", benchSummary)
}

// measuredDistance matches the row of a force whose movement was measured.
var measuredDistance = regexp.MustCompile(`(?m)^friendly .* [1-9][\d.]* k?m +\d+:[\d:.]+$`)

func benchSummary(s *session) {
	pdus := s.ratedPDUs()
	summarize := func(pdus int) usage {
		u := s.run("aar", "summary", s.imported(s.traffic(pdus)))
		if !measuredDistance.MatchString(u.stdout) {
			check(fmt.Errorf("the summary has no distance: %s", u.stdout))
		}
		return u
	}
	ours := s.repeat(5, func() float64 { return float64(pdus) / summarize(pdus).wall.Seconds() })
	theirs := s.tsharkRate()
	s.report(row{work: "Summary", unit: "PDUs/s", ours: ours, peer: "tshark, two fields", theirs: theirs, target: ratioAtLeast(100)})
	tenth := pick(s, 500_000, 2_000)
	s.reportMemory("aar summary", summarize(10*tenth), summarize(tenth))
}
