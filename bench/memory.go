package main

import (
	"net"
)

func init() {
	register("memory", "peak memory of each command, beside a tenth of the input", benchMemory)
}

// reportMemory judges a command's peak against the limit, and against its peak
// on a tenth of the input. The collector's timing moves a peak by up to a fifth.
func (s *session) reportMemory(command string, large, tenth usage) {
	s.report(row{
		work: "Memory of " + command, unit: "MiB", ours: samples{large.peakMiB},
		peer: "a tenth of the input", theirs: samples{tenth.peakMiB}, target: atMost(256).and(ratioAtMost(1.2)),
	})
}

func benchMemory(s *session) {
	sink := must(net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer sink.Close()
	commands := []struct {
		name string
		run  func(pcap, db string) usage
	}{
		{"capture --read", func(pcap, db string) usage { return s.run("capture", db, "--read", pcap) }},
		{"replay", func(_, db string) usage {
			return s.run("replay", db, "--speed", "max", "--to", sink.LocalAddr().String())
		}},
		{"aar info", func(_, db string) usage { return s.run("aar", "info", db) }},
		{"aar summary", func(_, db string) usage { return s.summarize(db) }},
		{"aar dump", func(_, db string) usage { return s.run("aar", "dump", db) }},
	}
	pdus := pick(s, 500_000, 2_000)
	small, large := s.traffic(pdus), s.traffic(10*pdus)
	for _, c := range commands {
		s.reportMemory(c.name, c.run(large, s.scratch("large.db")), c.run(small, s.scratch("small.db")))
	}
}
