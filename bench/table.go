package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
)

// samples are repeated measurements of one figure.
type samples []float64

// quantile returns the sample that a share q of them lies below.
func (s samples) quantile(q float64) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(s))[min(int(q*float64(len(s))), len(s)-1)]
}

func (s samples) median() float64 { return s.quantile(0.5) }

// format gives the median and, of several, their range.
func (s samples) format(unit string) string {
	text := figure(s.median()) + " " + unit
	if len(s) > 1 {
		text += fmt.Sprintf(" (%s to %s)", figure(slices.Min(s)), figure(slices.Max(s)))
	}
	return text
}

func figure(v float64) string {
	if math.Abs(v) >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// row is one line of the table.
type row struct {
	work   string // what was measured
	unit   string
	ours   samples
	peer   string // what stands beside it, if anything
	theirs samples
	target target // the zero value for a row that only informs
}

// target is a bound on our median, or on its ratio to the peer's.
type target struct {
	text string
	met  func(ours, ratio float64) bool
}

func atLeast(n float64) target {
	return target{"at least " + figure(n), func(ours, _ float64) bool { return ours >= n }}
}

func atMost(n float64) target {
	return target{"at most " + figure(n), func(ours, _ float64) bool { return ours <= n }}
}

func ratioAtLeast(n float64) target {
	return target{"ratio at least " + figure(n), func(_, ratio float64) bool { return ratio >= n }}
}

func ratioAtMost(n float64) target {
	return target{"ratio at most " + figure(n), func(_, ratio float64) bool { return ratio <= n }}
}

// and requires both targets.
func (t target) and(u target) target {
	return target{t.text + ", " + u.text, func(ours, ratio float64) bool { return t.met(ours, ratio) && u.met(ours, ratio) }}
}

// printTable returns how many targets were missed.
func printTable(w io.Writer, rows []row) (missed int) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "Work\tHotwash\tBeside\tPeer\tRatio\tTarget\tResult")
	for _, r := range rows {
		ratio := r.ours.median() / r.theirs.median()
		var theirs, ratioText, result string
		if len(r.theirs) > 0 {
			theirs = r.theirs.format(r.unit)
		}
		if !math.IsNaN(ratio) && !math.IsInf(ratio, 0) {
			ratioText = figure(ratio)
		}
		switch {
		case r.target.met == nil:
		case r.target.met(r.ours.median(), ratio):
			result = "met"
		default:
			result = "MISSED"
			missed++
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
			r.work, r.ours.format(r.unit), r.peer, theirs, ratioText, r.target.text, result)
	}
	return missed
}
