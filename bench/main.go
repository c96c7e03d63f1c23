// Bench runs Hotwash beside its peers on the same traffic and prints one table.
//
//	go run ./bench [-quick] [-list] [-strict] [NAME...]
//
// Each benchmark is a file that calls register. Targets are ratios against a
// peer measured in the same run, so that they mean the same on any machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"time"
)

type benchmark struct {
	about string
	run   func(*session)
}

var benchmarks = map[string]benchmark{}

// register adds a benchmark, which reports its rows through the session.
func register(name, about string, run func(*session)) {
	benchmarks[name] = benchmark{about, run}
}

func main() {
	quick := flag.Bool("quick", false, "use tiny inputs, to see that the benchmarks run")
	list := flag.Bool("list", false, "list the benchmarks")
	strict := flag.Bool("strict", false, "fail when a target is missed")
	flag.Parse()
	names := slices.Sorted(maps.Keys(benchmarks))
	if *list {
		for _, name := range names {
			fmt.Printf("%-12s %s\n", name, benchmarks[name].about)
		}
		return
	}
	for _, name := range flag.Args() {
		if !slices.Contains(names, name) {
			fmt.Fprintf(os.Stderr, "bench: no benchmark %q; there are %v\n", name, names)
			os.Exit(2)
		}
	}
	if flag.NArg() > 0 {
		names = flag.Args()
	}
	if err := runAll(names, *quick, *strict); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runAll(names []string, quick, strict bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "hotwash-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := &session{ctx: ctx, quick: quick, dir: dir}
	for _, name := range names {
		if ctx.Err() != nil {
			break
		}
		began := time.Now()
		fmt.Fprintf(os.Stderr, "%s: %s\n", name, benchmarks[name].about)
		if failure := s.attempt(benchmarks[name].run); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, failure))
		}
		fmt.Fprintf(os.Stderr, "%s: took %v\n", name, time.Since(began).Round(time.Second))
	}
	if quick {
		fmt.Println("Quick run: the inputs are too small for these figures to mean anything.")
	}
	if missed := printTable(os.Stdout, s.rows); missed > 0 && strict {
		err = errors.Join(err, fmt.Errorf("%d targets missed", missed))
	}
	return err
}
