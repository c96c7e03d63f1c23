package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"time"

	"hotwash/internal/testkit"
)

// usage is what a program took and printed.
type usage struct {
	wall, cpu      time.Duration
	peakMiB        float64 // resident; 0 where the system does not tell
	stdout, stderr string  // the last MiB or so of each
}

// process is a program that runs beside the benchmark.
type process struct {
	*testkit.Process
	began time.Time
}

// run runs a program, which must succeed. See session.program for names.
func (s *session) run(name string, args ...string) usage { return s.start(name, args...).wait() }

// start starts a program, which is killed if it outlasts the benchmark.
func (s *session) start(name string, args ...string) *process {
	cmd := exec.CommandContext(s.ctx, s.program(name), args...)
	forgetPeakMemory()
	began := time.Now()
	return &process{must(testkit.StartProcess(cmd)), began}
}

// await waits until standard error matches pattern, and returns the submatches.
func (p *process) await(pattern string) []string { return must(p.Await(regexp.MustCompile(pattern))) }

// interrupt presses Ctrl-C and waits.
func (p *process) interrupt() usage {
	check(p.Cmd.Process.Signal(os.Interrupt))
	return p.wait()
}

// wait waits for the program to succeed.
func (p *process) wait() usage {
	if err := p.Wait(); err != nil {
		check(fmt.Errorf("%s: %w\n%s", p.Cmd, err, p.Stderr()))
	}
	state := p.Cmd.ProcessState
	return usage{
		wall: time.Since(p.began), cpu: state.UserTime() + state.SystemTime(), peakMiB: peakMiB(state),
		stdout: p.Stdout(), stderr: p.Stderr(),
	}
}
