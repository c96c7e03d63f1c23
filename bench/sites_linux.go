package main

import (
	"fmt"
	"os"
	"time"

	"hotwash/internal/testkit/lab"
)

func init() {
	register("sites", "three sites in network namespaces: their clocks, and the bytes on their links", benchSites)
	register("hub", "what a hub takes in, beside a local import", benchHub)
}

func benchSites(s *session) {
	length := pick(s, time.Minute, 3*time.Second)
	battle := s.imported(s.cached(fmt.Sprintf("sites-%v.pcap", length), func(path string) {
		s.run("aar", "simulate", "battle", "--entities", "2000", "--rate", "4000", "--duration", length.String(), "-o", path)
	}))
	for _, c := range []struct {
		name   string
		link   lab.Link
		within float64
	}{
		{"no delay", lab.Link{}, 1},
		{"50 ms each way", lab.Link{Delay: 50 * time.Millisecond}, 5},
		{"50 ± 10 ms each way", lab.Link{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond}, 5},
	} {
		spreads, link, raw := s.exercise(c.name, c.link, battle)
		s.report(row{work: "Sites apart at worst, " + c.name, unit: "ms", ours: samples{spreads.quantile(1)}, target: atMost(c.within)})
		s.report(row{work: "Sites apart at the median, " + c.name, unit: "ms", ours: samples{spreads.median()}})
		if c.link.Jitter > 0 {
			s.report(row{
				work: "Live links, both ways, with all headers", unit: "MB", ours: samples{link / 1e6},
				peer: "the UDP payloads", theirs: samples{raw / 1e6}, target: ratioAtMost(0.5),
			})
		}
	}
}

// exercise plays a battle to three sites from the moment that they have joined.
func (s *session) exercise(name string, link lab.Link, battle string) (spreads samples, linkBytes, rawBytes float64) {
	t := &asTest{}
	defer t.cleanUp()
	check(os.Mkdir(s.scratch(name), 0o755))
	l := lab.New(t, s.scratch(name), link)
	hub := l.StartHub()
	for _, site := range l.Sites {
		site.Start()
		site.Agent.Expect(t, "joined the hub")
	}
	traffic := l.Play(battle)
	traffic.Wait()
	l.Finish(hub)
	for _, site := range l.Sites {
		linkBytes += float64(site.LinkBytes())
	}
	if got := s.datagrams(l.Archive); got != float64(traffic.Datagrams) {
		check(fmt.Errorf("the hub counts %.0f datagrams of %d", got, traffic.Datagrams))
	}
	for _, spread := range traffic.Misalignments() {
		spreads = append(spreads, spread.Seconds()*1e3)
	}
	return spreads, linkBytes, float64(traffic.Bytes)
}

// benchHub times from the first message until the archive is closed with all that
// is derived. The senders share the machine, so the hub has only part of it.
func benchHub(s *session) {
	pdus := pick(s, 1_800_000, 18_000)
	db := s.scratch("exercise.db")
	for _, size := range []struct{ sites, entities, rate int }{{3, 2000, 10000}, {20, 5000, 5000}} {
		sites := size.sites
		var pcaps, files []string
		for n := range sites {
			pcap, file := s.scratch(fmt.Sprint(n, ".pcap")), s.scratch(fmt.Sprint(n, ".db"))
			s.run("aar", "simulate", "battle", "--entities", fmt.Sprint(size.entities), "--rate", fmt.Sprint(size.rate),
				"--pdus", fmt.Sprint(pdus/sites), "--exercise", fmt.Sprint(n+1), "--force", "-o", pcap)
			s.run("capture", file, "--force", "--read", pcap, "--site", fmt.Sprint("site", n))
			pcaps, files = append(pcaps, pcap), append(files, file)
		}
		var memory, perCore samples
		ours := s.repeat(3, func() float64 {
			hub := s.start("aar", "hub", db, "--force", "--nats-listen", "127.0.0.1:0", "--listen", "127.0.0.1:0")
			url, began := hub.await(`--hub (\S+)\n`)[1], time.Now()
			var senders []*process
			for _, file := range files {
				senders = append(senders, s.start("aar", "ship", file, "--hub", url, "--offset", "0"))
			}
			for _, sender := range senders {
				sender.wait()
			}
			used := hub.interrupt()
			took := time.Since(began)
			if stored := s.datagrams(db); stored != float64(pdus) {
				check(fmt.Errorf("the hub has %.0f datagrams of %d", stored, pdus))
			}
			memory, perCore = append(memory, used.peakMiB), append(perCore, float64(pdus)/used.cpu.Seconds())
			return float64(pdus) / took.Seconds()
		})
		var theirsPerCore samples
		theirs := s.repeat(3, func() float64 {
			used := s.run("capture", append([]string{db, "--force", "--read"}, pcaps...)...)
			theirsPerCore = append(theirsPerCore, float64(pdus)/used.cpu.Seconds())
			return float64(pdus) / used.wall.Seconds()
		})
		of := fmt.Sprintf(", %d sites and %d entities", sites, sites*size.entities)
		s.report(row{work: "Hub intake" + of, unit: "PDUs/s", ours: ours, peer: "local import", theirs: theirs, target: ratioAtLeast(0.5)})
		s.report(row{work: "Hub intake for its own CPU" + of, unit: "PDUs/CPU s", ours: perCore, peer: "local import", theirs: theirsPerCore})
		s.report(row{work: "Hub memory" + of, unit: "MiB", ours: memory, target: atMost(512)})
	}
}
