package info

import (
	"fmt"
	"io"

	"hotwash/archive"
	"hotwash/internal/console"
	"hotwash/internal/position"
	"hotwash/internal/selection"
	"hotwash/internal/source"
)

// WriteBrief says in one line what an archive that was just written holds.
func WriteBrief(w io.Writer, path string) error {
	r, err := archive.Open(path)
	if err != nil {
		return err
	}
	defer r.Close()
	all, err := selection.Request{}.Resolve(r)
	if err != nil {
		return err
	}
	in, err := Read(&source.Recording{Reader: r, Name: path}, all, false)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "wrote %s (%s): %s, %s, %s, %s, %s\n", console.Safe(path), console.Size(in.FileBytes), position.FormatSeconds(in.DurationS),
		console.Counted(in.PDUs, "PDU", "PDUs"), console.Counted(in.Entities, "entity", "entities"),
		console.Counted(in.Clips, "clip", "clips"), console.Counted(in.Trials, "trial", "trials"))
	return err
}
