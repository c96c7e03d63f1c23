package main

import (
	"os"
	"os/user"
	"slices"
	"strconv"
	"time"
)

// A sniffer is a peer that captures packets, with the 32 MiB of buffer that capture asks for.
type sniffer struct {
	name         string
	args         []string // the filter follows them
	ready, count string   // patterns in its standard error
}

func tcpdump() sniffer {
	return sniffer{"tcpdump", []string{"-n", "-B", "32768", "-Z", must(user.Current()).Username}, `listening on`, `(\d+) packets? captured`}
}

// record captures to a file while send runs, and returns how many packets were kept.
func (f sniffer) record(s *session, start func(string, ...string) *process, device, filter string, send func()) (usage, int64) {
	path := s.scratch("live.pcap")
	defer os.Remove(path)
	p := start(f.name, slices.Concat([]string{"-i", device, "-w", path}, f.args, []string{filter})...)
	p.await(f.ready)
	send()
	time.Sleep(1500 * time.Millisecond) // tcpdump takes packets from the kernel once a second, and not at exit
	used := p.interrupt()
	return used, must(strconv.ParseInt(p.await(f.count)[1], 10, 64))
}
