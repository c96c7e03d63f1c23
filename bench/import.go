package main

import (
	"fmt"
	"strconv"
	"strings"
)

func init() {
	register("import", "import speed beside tshark, and archive size beside the pcap", benchImport)
}

// traffic returns a pcap with so many PDUs of 2,000 entities, at five updates a second each.
func (s *session) traffic(pdus int) string {
	return s.cached(fmt.Sprintf("traffic-%d.pcap", pdus), func(path string) {
		s.run("aar", "simulate", "battle", "--entities", "2000", "--rate", "10000",
			"--duration", fmt.Sprintf("%dms", pdus/10), "-o", path)
	})
}

func benchImport(s *session) {
	pdus := pick(s, 500_000, 10_000)
	pcap, db := s.traffic(pdus), s.scratch("import.db")
	ours := s.repeat(5, func() float64 {
		return float64(pdus) / s.run("capture", db, "--force", "--read", pcap).wall.Seconds()
	})
	if stored := s.datagrams(db); stored != float64(pdus) {
		check(fmt.Errorf("imported %.0f datagrams of %d", stored, pdus))
	}
	theirs := s.repeat(1, func() float64 { return float64(pdus) / s.tsharkFields(pcap, pdus).wall.Seconds() })
	s.report(row{work: "Import", unit: "PDUs/s", ours: ours, peer: "tshark, two fields", theirs: theirs, target: ratioAtLeast(10)})
	s.report(row{
		work: "Archive size", unit: "B/PDU", ours: samples{fileSize(db) / float64(pdus)},
		peer: "the pcap", theirs: samples{fileSize(pcap) / float64(pdus)}, target: ratioAtMost(1.0 / 3),
	})
}

// tsharkFields has tshark print two fields of each PDU, and checks that it decoded the last.
func (s *session) tsharkFields(pcap string, frames int) usage {
	u := s.run("tshark", "-n", "-r", pcap, "-T", "fields", "-e", "frame.number", "-e", "dis.pdu_type")
	if last := strings.Fields(u.stdout[strings.LastIndexByte(strings.TrimSpace(u.stdout), '\n')+1:]); len(last) != 2 ||
		last[0] != strconv.Itoa(frames) {
		check(fmt.Errorf("tshark ended with %q, not with the type of PDU %d", last, frames))
	}
	return u
}
