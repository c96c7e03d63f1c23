package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

func init() {
	register("browser", "the review page in Chromium with no GPU: sound, a crowd, a long recording", benchBrowser)
}

func benchBrowser(s *session) {
	benchPageSound(s)
	benchPageCrowd(s)
	benchPageOpening(s)
}

// inBrowser runs one of the measurements in web/system/bench and returns its samples by name.
func (s *session) inBrowser(measurement string, repeats int, files ...string) (result map[string]samples) {
	check(os.Setenv("HOTWASH_BIN", filepath.Dir(s.program("aar"))))
	check(os.Setenv("HOTWASH_CHROMIUM", s.program("chromium")))
	args := []string{"--prefix", "web", "run", "--silent", "bench", "--", measurement, strconv.Itoa(pick(s, repeats, 1))}
	check(json.Unmarshal([]byte(s.run("npm", append(args, files...)...).stdout), &result))
	return result
}

func benchPageSound(s *session) {
	pcap, db, mix := s.scratch("search.pcap"), s.scratch("search.db"), s.scratch("search.wav")
	s.run("aar", "simulate", "search", "-o", pcap)
	s.run("capture", db, "--read", pcap, "--profile", s.scratch("search.toml"))
	s.run("aar", "export", db, "--cues", "-o", mix)
	apart := s.inBrowser("sound", 7, db, mix)["apart"]
	s.report(row{work: "Page: sound from the picture, each call", unit: "ms", ours: apart})
	s.report(row{work: "Page: sound from the picture, worst call", unit: "ms", ours: samples{slices.Max(apart)}, target: atMost(50)})
}

func benchPageCrowd(s *session) {
	entities := pick(s, 5000, 200)
	got := s.inBrowser("crowd", 3, s.imported(s.battle(entities, 20*time.Second)))
	if drawn := got["symbols"].median(); drawn < float64(entities) {
		check(fmt.Errorf("the plan view drew %v of %d entities", drawn, entities))
	}
	s.report(row{
		work: fmt.Sprintf("Page: plan view of %d moving entities", entities), unit: "pictures/s", ours: got["page"],
		peer: "a bare canvas", theirs: got["bare"], target: ratioAtLeast(0.5),
	})
}

func benchPageOpening(s *session) {
	entities, length := pick(s, 100, 10), pick(s, 12*time.Minute, 20*time.Second)
	got := s.inBrowser("opening", 3, s.imported(s.battle(entities, length)), s.imported(s.battle(entities, 10*length)))
	s.report(row{
		work: fmt.Sprintf("Page: first picture of %v", 10*length), unit: "ms", ours: got["long_ms"],
		peer: "a tenth of the length", theirs: got["short_ms"], target: ratioAtMost(1.5),
	})
	s.report(row{
		work: fmt.Sprintf("Page: memory after winding through %v", 10*length), unit: "MiB", ours: got["long_mib"],
		peer: "a tenth of the length", theirs: got["short_mib"], target: ratioAtMost(1.2),
	})
}
