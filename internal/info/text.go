package info

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"hotwash/archive"
	"hotwash/internal/console"
	"hotwash/internal/position"
	"hotwash/pdu"
)

// maxListed is how many gaps, incidents or defects the text shows.
const maxListed = 20

// WriteText writes the info for a person.
func (in *Info) WriteText(out io.Writer) error {
	w := console.Table(out)
	size := ""
	if in.FileBytes > 0 {
		size = " (" + console.Size(in.FileBytes) + ")"
	}
	fmt.Fprintf(w, "File\t%s%s%s\n", console.Safe(in.File), size, stateText[in.State])
	fmt.Fprintf(w, "Start\t%s\n", in.Start.Format("2006-01-02 15:04:05.000 UTC"))
	fmt.Fprintf(w, "Duration\t%s\n", position.FormatSeconds(in.DurationS))
	fmt.Fprintf(w, "Datagrams\t%s (%s)%s\n", console.Count(in.Datagrams), console.Size(in.Bytes),
		parts(", of which ", part{in.Malformed, "malformed"}, part{in.Copies, "copied by a mirror"}))
	if in.Echoes > 0 {
		fmt.Fprintf(w, "Echoes\t%s more, which another site heard first\n", console.Count(in.Echoes))
	}
	if left := parts("", part{in.Filtered, "filtered"}, part{in.NotDIS, "not DIS"}); left != "" {
		fmt.Fprintf(w, "Left out\t%s\n", left)
	}
	fmt.Fprintf(w, "Lost\t%s\n", in.lostText())
	fmt.Fprintf(w, "PDUs\t%s\nEntities\t%s\n", console.Count(in.PDUs), console.Count(in.Entities))
	fmt.Fprintf(w, "Clips\t%s\nTrials\t%d\nBookmarks\t%d\n", console.Count(in.Clips), in.Trials, in.Bookmarks)

	for _, e := range in.Exercises {
		fmt.Fprintf(w, "\nExercise %d: %s, %s\n", e.Exercise, console.Counted(e.PDUs, "PDU", "PDUs"), console.Counted(e.Entities, "entity", "entities"))
		for _, t := range slices.Sorted(maps.Keys(e.PDUsByType)) {
			fmt.Fprintf(w, "  %3d\t%v\t%*s\n", t, pdu.Type(t), len(console.Count(e.PDUs)), console.Count(e.PDUsByType[t]))
		}
	}
	if len(in.Streams) > 1 {
		list(w, "Streams", in.Streams, maxListed, func(s Stream) string {
			return fmt.Sprintf("%s\t%s\t%s%s", s.Kind, console.Safe(strings.TrimSpace(s.Site+" "+s.Name)),
				console.Counted(s.Datagrams, "datagram", "datagrams"), parts(", ", part{s.Echoes, "heard first elsewhere"}))
		})
	}
	list(w, "Gaps", in.Gaps, maxListed, func(g Gap) string {
		lost := "unknown loss"
		if g.Lost != nil {
			lost = console.Count(*g.Lost) + " lost"
		}
		return fmt.Sprintf("%s to %s\t%s\t%s", position.FormatSeconds(g.StartS), position.FormatSeconds(g.EndS), lost, console.Safe(g.Cause))
	})
	list(w, "Incidents", in.Incidents, maxListed, func(i Incident) string { return position.FormatSeconds(i.AtS) + "\t" + console.Safe(i.Text) })
	list(w, "Faults of senders", in.Defects, maxListed, func(d Defect) string {
		kind := "tolerated"
		if d.Malformed {
			kind = "malformed"
		}
		return fmt.Sprintf("%s\t%s %s\tfirst at %s: %s", console.Safe(d.Sender), console.Count(d.Datagrams), kind, position.FormatSeconds(d.FirstS), console.Safe(d.Example))
	})
	list(w, "Entities", in.EntityList, len(in.EntityList), func(e Entity) string {
		return fmt.Sprintf("%v\t%s\texercise %d\t%v\t%s\t%s to %s", e.ID, console.Safe(e.Marking), e.Exercise, e.Force, e.Type, position.FormatSeconds(e.FirstS), position.FormatSeconds(e.LastS))
	})
	return w.Flush()
}

var stateText = map[string]string{
	"live":        ", being recorded",
	"interrupted": ", not closed: its recorder was stopped abruptly, and it is whole up to its end",
}

func (in *Info) lostText() string {
	text := console.Lost(in.LostAtLeast, in.Lost != nil)
	imported := slices.ContainsFunc(in.Streams, func(s Stream) bool { return s.Kind == archive.StreamFile })
	if in.Lost == nil && in.LostAtLeast == 0 && imported {
		text += " (the input does not say)"
	}
	return text
}

type part struct {
	n    int64
	name string
}

// parts words the counts that are not zero, after a prefix if there are any.
func parts(prefix string, all ...part) string {
	var words []string
	for _, p := range all {
		if p.n > 0 {
			words = append(words, console.Count(p.n)+" "+p.name)
		}
	}
	if len(words) == 0 {
		return ""
	}
	return prefix + strings.Join(words, ", ")
}

func list[T any](w io.Writer, title string, items []T, limit int, line func(T) string) {
	for i, item := range items {
		if i == 0 {
			fmt.Fprintf(w, "\n%s\n", title)
		}
		if i == limit {
			fmt.Fprintf(w, "  and %s more, which --json lists\n", console.Count(len(items)-limit))
			return
		}
		fmt.Fprintf(w, "  %s\n", line(item))
	}
}
