// Package repair checks archives, rebuilds what is derived in them, and saves what
// it can from damaged ones. Only Reindex changes its input.
package repair

import (
	"fmt"
	"io"
	"strings"

	"hotwash/archive"
	"hotwash/internal/console"
	"hotwash/internal/position"
	"hotwash/internal/soundfile"
)

// maxListed is how many findings of a kind are printed. JSON has them all.
const maxListed = 20

// A Finding is something wrong or missing.
type Finding struct {
	Table  string   `json:"table"`   // empty if it is about the whole file
	StartS *float64 `json:"start_s"` // positions; nil if it has no time
	EndS   *float64 `json:"end_s"`
	Text   string   `json:"text"`
	when   string
}

func findingOf(f archive.Fault, span archive.Span) Finding {
	out := Finding{Table: f.Table, Text: strings.TrimSuffix(f.Text, ": "+archive.ErrDamaged.Error())}
	if f.Start == 0 && f.End == 0 {
		return out
	}
	within := func(t archive.Time) archive.Time { return min(max(t, span.Start), span.End) }
	from, to := within(f.Start).Sub(span.Start), within(f.End).Sub(span.Start)
	out.StartS, out.EndS = new(from.Seconds()), new(to.Seconds())
	if out.when = "from " + position.Format(from); to > from {
		out.when += " to " + position.Format(to)
	}
	return out
}

func writeFindings(w io.Writer, label string, findings []Finding) {
	for _, f := range findings[:min(len(findings), maxListed)] {
		if where := strings.TrimSpace(f.Table + " " + f.when); where != "" {
			f.Text = where + ": " + f.Text
		}
		fmt.Fprintf(w, "%s: %s\n", label, console.Safe(f.Text))
	}
	if more := len(findings) - maxListed; more > 0 {
		fmt.Fprintf(w, "%s: and %s more, which --json lists\n", label, console.Count(more))
	}
}

func inspection(progress *console.Progress) archive.Inspection {
	return archive.Inspection{Progress: progress.Set, Sound: func(s archive.MicSound) error {
		_, _, err := soundfile.Decode(s.FLAC)
		return err
	}}
}

// quoted returns a path as it can be pasted into a shell.
func quoted(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return console.Command(path)
}
