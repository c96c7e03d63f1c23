package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// session is what benchmarks share. Its helpers return no errors: like a
// test's, they end the benchmark that called them, so call them only from its
// own goroutine.
type session struct {
	ctx   context.Context
	quick bool
	dir   string
	rows  []row
}

// failure carries an error from check up to attempt.
type failure struct{ error }

// check ends the benchmark if err is not nil.
func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// must returns v, or ends the benchmark if err is not nil.
func must[T any](v T, err error) T {
	check(err)
	return v
}

// attempt runs one benchmark, ends the programs that it left running and
// removes its scratch files.
func (s *session) attempt(run func(*session)) error {
	parent := s.ctx
	ctx, cancel := context.WithCancel(parent)
	s.ctx = ctx
	err := catch(func() { run(s) })
	cancel()
	s.ctx = parent
	return errors.Join(err, os.RemoveAll(filepath.Join(s.dir, "scratch")))
}

// catch returns the error with which check ended f.
func catch(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// optional measures a peer that may be missing or lack the right to run, and
// reports whether it did. If not, it says why and the benchmark goes on.
func (s *session) optional(peer string, measure func()) bool {
	err := catch(measure)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s was not measured: %v\n", peer, err)
	}
	return err == nil
}

// pick chooses between a full run's size and a quick run's.
func pick[T any](s *session, full, quick T) T {
	if s.quick {
		return quick
	}
	return full
}

// report adds a row to the table.
func (s *session) report(r row) { s.rows = append(s.rows, r) }

// repeat measures n times, or once in a quick run.
func (s *session) repeat(n int, measure func() float64) samples {
	var out samples
	for range pick(s, n, 1) {
		out = append(out, measure())
	}
	return out
}

// scratch returns the path of a file that is removed after the benchmark.
func (s *session) scratch(name string) string {
	dir := filepath.Join(s.dir, "scratch")
	check(os.MkdirAll(dir, 0o755))
	return filepath.Join(dir, name)
}

// cached returns the path of an input that create makes once for all benchmarks.
func (s *session) cached(name string, create func(path string)) string {
	path := filepath.Join(s.dir, name)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		unfinished := filepath.Join(s.dir, "unfinished-"+name)
		create(unfinished)
		check(os.Rename(unfinished, path))
	}
	return path
}

// program finds one of our commands, built from the present source, or a peer.
func (s *session) program(name string) string {
	if name != "capture" && name != "replay" && name != "aar" {
		path, err := exec.LookPath(name)
		if err != nil {
			check(fmt.Errorf("install %s: %w", name, err))
		}
		return path
	}
	return s.cached(name, func(path string) { s.run("go", "build", "-o", path, "hotwash/cmd/"+name) })
}

// battle returns a pcap of a simulated battle.
func (s *session) battle(entities int, length time.Duration) string {
	return s.cached(fmt.Sprintf("battle-%d-%v.pcap", entities, length), func(path string) {
		s.run("aar", "simulate", "battle", "--entities", strconv.Itoa(entities), "--duration", length.String(), "-o", path)
	})
}

// imported returns an archive of a capture file.
func (s *session) imported(capture string) string {
	return s.cached(filepath.Base(capture)+".db", func(path string) { s.run("capture", path, "--read", capture) })
}

// fileSize is in bytes.
func fileSize(path string) float64 { return float64(must(os.Stat(path)).Size()) }
