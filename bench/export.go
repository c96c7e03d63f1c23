package main

import (
	"fmt"
	"os"
	"strings"

	"hotwash/internal/export"
)

func init() {
	register("export", "peak memory and speed of every export, aar health and aar report", benchExport)
}

// benchExport writes each output in full, and removes it at once: the text
// formats take gigabytes.
func benchExport(s *session) {
	pdus := s.ratedPDUs() / 10
	small, large := s.imported(s.traffic(pdus)), s.imported(s.traffic(10*pdus))
	out := s.scratch("out")
	commands := [][]string{{"health"}, {"report", "-o", out}, {"export", "--format", "csv", "--tables", "tracks", "--step", "0.2", "-o", out}}
	for _, format := range export.Formats() {
		commands = append(commands, []string{"export", "--format", format, "-o", out})
	}
	for _, args := range commands {
		name := "aar " + strings.TrimSuffix(strings.Join(args, " "), " -o "+out)
		run := func(db string) usage {
			u := s.run("aar", append(args, db)...)
			if _, err := os.Stat(out); err != nil && u.stdout == "" {
				check(fmt.Errorf("%s wrote nothing", name))
			}
			check(os.RemoveAll(out))
			return u
		}
		whole := run(large)
		s.reportMemory(name, whole, run(small))
		if !strings.HasSuffix(name, "wav") { // which reads none of these PDUs
			s.report(row{work: "Speed of " + name, unit: "PDUs/s", ours: samples{float64(10*pdus) / whole.wall.Seconds()}})
		}
	}
}
