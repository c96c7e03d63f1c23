package main

import (
	"encoding/json"
	"fmt"
	"net"
	"strconv"
	"time"
)

func init() {
	register("capture", "live capture at 100,000 PDUs a second, beside tcpdump", benchCapture)
}

// simulated is what aar simulate says that it sent.
type simulated struct {
	Datagrams float64 `json:"datagrams"`
	Elapsed   float64 `json:"elapsed_s"`
}

// sendBattle sends a battle of 2,000 entities in real time, one PDU a datagram.
func (s *session) sendBattle(addr string, rate int, length time.Duration) (sent simulated) {
	u := s.run("aar", "simulate", "battle", "--entities", "2000", "--rate", strconv.Itoa(rate),
		"--duration", length.String(), "--to", addr, "--json")
	check(json.Unmarshal([]byte(u.stdout), &sent))
	return sent
}

// liveRun is one recording of a steady stream.
type liveRun struct {
	usage
	sent   simulated
	stored float64
}

func (r liveRun) lost() samples { return samples{r.sent.Datagrams - r.stored} }

func (r liveRun) cpuPerPDU() samples { return samples{r.cpu.Seconds() * 1e6 / r.sent.Datagrams} }

func (s *session) captureLive(rate int, length time.Duration) (r liveRun) {
	path := s.scratch("live.db")
	p := s.start("capture", path, "--force", "--listen", "127.0.0.1:0")
	r.sent = s.sendBattle(p.await(`listening on (\S+) `)[1], rate, length)
	r.usage = p.interrupt()
	r.stored = s.datagrams(path)
	return r
}

// tcpdumpLive needs the right to capture packets.
func (s *session) tcpdumpLive(rate int, length time.Duration) (r liveRun) {
	sink := must(net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})) // or each datagram draws an ICMP reply
	defer sink.Close()
	addr := sink.LocalAddr().(*net.UDPAddr)
	filter := fmt.Sprintf("udp and dst host %s and dst port %d", addr.IP, addr.Port)
	used, kept := tcpdump().record(s, s.start, "lo", filter, func() { r.sent = s.sendBattle(addr.String(), rate, length) })
	r.usage, r.stored = used, float64(kept)
	return r
}

// datagrams returns how many a recording holds.
func (s *session) datagrams(path string) float64 {
	var info struct{ Datagrams float64 }
	check(json.Unmarshal([]byte(s.run("aar", "info", "--json", path).stdout), &info))
	return info.Datagrams
}

func benchCapture(s *session) {
	rate, length := pick(s, 100_000, 10_000), pick(s, time.Minute, time.Second)
	ours, short := s.captureLive(rate, length), s.captureLive(rate, length/10)
	var theirs liveRun
	lost := row{work: fmt.Sprintf("Live capture for %v: lost", length), unit: "PDUs", ours: ours.lost(), target: atMost(0)}
	cpu := row{work: "Live capture: CPU", unit: "µs/PDU", ours: ours.cpuPerPDU()}
	if s.optional("tcpdump", func() { theirs = s.tcpdumpLive(rate, length) }) {
		lost.peer, lost.theirs, cpu.peer, cpu.theirs = "tcpdump", theirs.lost(), "tcpdump", theirs.cpuPerPDU()
	}
	// A sender that fell behind would make "none lost" mean nothing.
	s.report(row{
		work: "Live capture: rate stored", unit: "PDUs/s", ours: samples{ours.stored / ours.sent.Elapsed},
		peer: "the rate asked for", theirs: samples{float64(rate)}, target: ratioAtLeast(0.99),
	})
	s.report(lost)
	s.report(cpu)
	s.reportMemory("capture, live", ours.usage, short.usage)
}
