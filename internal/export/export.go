// Package export writes recordings in other programs' formats. Every format
// streams, so memory does not grow with the recording.
package export

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"hotwash/archive"
	"hotwash/internal/console"
	"hotwash/internal/outfile"
	"hotwash/internal/selection"
	"hotwash/internal/source"
	"hotwash/internal/usage"
)

// A Job is one export.
type Job struct {
	Inputs    []string
	Selection selection.Request
	Format    string // empty to go by Output's extension
	Output    string
	Force     bool
	WAV       WAVOptions
	Stderr    io.Writer // for progress and warnings
}

type format struct {
	name  string
	write func(context.Context, *Job) error
	many  bool // it takes several recordings
}

var formats = []format{
	{name: "pcap", write: writePcap},
	{name: "pcapng", write: writePcapng},
	{name: "wav", write: writeWAV},
}

// Formats lists the names of the formats.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// Run does the export.
func (j *Job) Run(ctx context.Context) error {
	name := strings.ToLower(j.Format)
	if name == "" {
		name = strings.ToLower(strings.TrimPrefix(filepath.Ext(j.Output), "."))
	}
	i := slices.Index(Formats(), name)
	switch {
	case i < 0 && j.Format == "":
		return usage.Errorf("choose a --format: %s", strings.Join(Formats(), ", "))
	case i < 0:
		return usage.Errorf("there is no format %q: choose from %s", j.Format, strings.Join(Formats(), ", "))
	case len(j.Inputs) > 1 && !formats[i].many:
		return usage.Errorf("--format %s takes one recording, not %d", name, len(j.Inputs))
	}
	if err := outfile.NotAnInput(j.Output, j.Inputs...); err != nil {
		return err
	}
	return formats[i].write(ctx, j)
}

// An input is one open recording of a job.
type input struct {
	*source.Recording
	selected *selection.Selection
	progress *console.Progress
	calls    int
}

// each opens the job's recordings in turn.
func (j *Job) each(ctx context.Context, use func(*input) error) error {
	for _, path := range j.Inputs {
		err := source.With(ctx, path, j.Selection, j.Stderr, func(r *source.Recording, s *selection.Selection) error {
			in := &input{Recording: r, selected: s, progress: console.NewProgress(j.Stderr, "exporting "+filepath.Base(path))}
			defer in.progress.Done()
			return use(in)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// reached shows progress. It is cheap enough to call for every PDU.
func (in *input) reached(t archive.Time) {
	if in.calls++; in.calls%1024 == 0 {
		in.progress.Set(in.selected.Fraction(t))
	}
}
