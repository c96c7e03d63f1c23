package archive

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// EveryExercise stands for an exercise ID in a signal or a note that is about all of them.
const EveryExercise = -1

// Signal is something that moves an exercise from one trial to the next.
type Signal string

// The signals. A start opens a trial or ends its recess.
const (
	SignalHeard  Signal = "heard" // an exercise's first PDU
	SignalStart  Signal = "start"
	SignalRecess Signal = "recess"
	SignalStop   Signal = "stop"
)

// A TrialSignal is a signal from a PDU or from a person.
type TrialSignal struct {
	Key          // of the datagram; for a person's, only the time
	Exercise int // or EveryExercise
	Signal   Signal
	ByHand   bool
}

// TrialOrigin says what gave a trial its start.
type TrialOrigin string

// The origins of a trial.
const (
	OriginPDU       TrialOrigin = "pdu"       // a Start/Resume
	OriginOperator  TrialOrigin = "operator"  // a person, during the recording
	OriginRecording TrialOrigin = "recording" // nothing: the traffic is one trial
	OriginAdded     TrialOrigin = "added"     // a person, afterwards
)

// Overlap returns how much of the interval lies between two times.
func (i Interval) Overlap(from, to Time) time.Duration {
	return max(min(i.End, to).Sub(max(i.Start, from)), 0)
}

// A Trial is one run of an exercise. Both its ends are part of it, except that
// an instant that ends one trial and starts the next belongs to the next.
type Trial struct {
	Exercise uint8
	Number   int // from 1 within its exercise, in time order
	Interval
	Open      bool // nothing has ended it, so End is that of the recording
	Recesses  []Interval
	Origin    TrialOrigin
	Corrected bool // a person has moved its start or end
	Name      string
	Tags      map[string]string // never nil
	Excluded  bool

	note  trialNote // what is written about it, or would be
	moved bool      // its start is not the signals'
}

// StartChosen reports whether a person chose the trial's start afterwards, so
// that the simulators did nothing there.
func (t *Trial) StartChosen() bool { return t.Origin == OriginAdded || t.moved }

// Running returns how much of the trial lies between two times, less its recesses.
func (t *Trial) Running(from, to Time) time.Duration {
	d := t.Overlap(from, to)
	for _, r := range t.Recesses {
		d -= r.Overlap(from, to)
	}
	return d
}

// Duration returns the trial's length, less its recesses.
func (t *Trial) Duration() time.Duration { return t.Running(t.Start, t.End) }

// Resets reports whether the trial's start resets objects and paint, in a
// recording that begins at a time. One that was under way by then does not.
func (t *Trial) Resets(recordingStart Time) bool {
	return t.Origin == OriginPDU && !t.moved || t.Start > recordingStart
}

// InRecess reports whether an instant lies within one of the trial's recesses.
func (t *Trial) InRecess(at Time) bool {
	return slices.ContainsFunc(t.Recesses, func(r Interval) bool {
		return r.Start < at && (at < r.End || at == r.End && at == t.End)
	})
}

// Trials is a list of trials in the order of their starts.
type Trials []Trial

// At returns the trial of an exercise that holds an instant, or nil.
func (ts Trials) At(exercise uint8, at Time) *Trial {
	if t := ts.Latest(exercise, at); t != nil && (at <= t.End || t.Open) {
		return t
	}
	return nil
}

// Latest returns the last trial of an exercise to start at or before an
// instant, or nil.
func (ts Trials) Latest(exercise uint8, at Time) *Trial {
	n, _ := slices.BinarySearchFunc(ts, at, func(t Trial, at Time) int { return bit(t.Start > at)*2 - 1 })
	for n--; n >= 0; n-- {
		if ts[n].Exercise == exercise {
			return &ts[n]
		}
	}
	return nil
}

// trialNote is what people wrote about one trial.
type trialNote struct {
	id                 int64 // zero until it is stored
	exercise           int
	opened, start, end *Time
	name               string
	tags               map[string]string
	excluded, removed  bool
}

// A TrialLog is all that decides a recording's trials.
type TrialLog struct {
	Span    Span
	Signals []TrialSignal
	notes   []trialNote
}

// noteSlack is how far a trial's start may move, as when a site's clock is
// corrected, and still keep what was written about it.
const noteSlack = 2 * time.Second

// Trials works out the trials.
func (l *TrialLog) Trials() Trials {
	signals := slices.Clone(l.Signals)
	slices.SortStableFunc(signals, func(a, b TrialSignal) int { return a.Compare(b.Key) })
	heard := map[int]Time{}
	for _, s := range slices.Backward(signals) {
		if s.Signal == SignalHeard {
			heard[s.Exercise] = s.Time
		}
	}
	for _, n := range l.notes { // an added trial needs no traffic
		if _, ok := heard[n.exercise]; !ok && n.start != nil && n.exercise != EveryExercise {
			heard[n.exercise] = minTime
		}
	}
	if len(heard) == 0 && (l.Span.Duration() > 0 || len(signals) > 0) {
		heard[EveryExercise] = minTime // voice alone, or no traffic yet
	}
	var all Trials
	for exercise, first := range heard {
		own := slices.DeleteFunc(slices.Clone(signals), func(s TrialSignal) bool {
			return s.Signal == SignalHeard || s.Exercise != exercise && s.Exercise != EveryExercise
		})
		all = append(all, l.trialsOf(exercise, first, own)...)
	}
	slices.SortFunc(all, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Exercise, b.Exercise), cmp.Compare(a.Number, b.Number))
	})
	return all
}

func (l *TrialLog) trialsOf(exercise int, heard Time, signals []TrialSignal) Trials {
	notes := slices.DeleteFunc(slices.Clone(l.notes), func(n trialNote) bool {
		return n.exercise != exercise && n.exercise != EveryExercise
	})
	trials, recesses := l.follow(heard, signals, slices.ContainsFunc(notes, func(n trialNote) bool { return n.opened == nil }))
	for i := range trials {
		trials[i].note = trialNote{exercise: exercise, opened: new(trials[i].Start)}
	}
	detected := len(trials)
	for _, n := range notes {
		if t := trials[:detected].noted(n, l.Span.End); t != nil {
			t.note = n
		} else if n.start != nil { // it has times of its own, so it needs no signals
			trials = append(trials, Trial{Interval: Interval{End: l.Span.End}, Open: true, Origin: OriginAdded, note: n})
		}
	}
	trials = slices.DeleteFunc(trials, func(t Trial) bool { return t.note.removed })
	for i := range trials {
		trials[i].applyNote()
	}
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.Start, b.Start) })
	for i := range trials {
		t := &trials[i]
		t.Exercise, t.Number, t.End = uint8(max(exercise, 0)), i+1, max(t.Start, t.End)
		if i+1 < len(trials) && (t.Open || t.End > trials[i+1].Start) {
			t.End, t.Open = trials[i+1].Start, false
		}
		for _, r := range recesses {
			if r.Overlap(t.Start, t.End) > 0 {
				t.Recesses = append(t.Recesses, Interval{max(r.Start, t.Start), min(r.End, t.End)})
			}
		}
	}
	return trials
}

// follow returns the trials and recesses that one exercise's signals give.
func (l *TrialLog) follow(heard Time, signals []TrialSignal, anyAdded bool) (trials Trials, recesses []Interval) {
	open, paused := false, false
	begin := func(at Time, origin TrialOrigin) {
		trials = append(trials, Trial{Interval: Interval{at, max(at, l.Span.End)}, Open: true, Origin: origin})
		open = true
	}
	implied := !anyAdded && !slices.ContainsFunc(signals, func(s TrialSignal) bool { return s.Signal == SignalStart })
	if implied {
		begin(l.Span.Start, OriginRecording)
	}
	for _, s := range signals {
		if implied && s.Time <= heard {
			continue // it stopped nothing that was recorded
		}
		if paused && s.Signal != SignalRecess {
			recesses[len(recesses)-1].End, paused = s.Time, false
		}
		switch {
		case s.Signal == SignalStart && !open && s.ByHand:
			begin(s.Time, OriginOperator)
		case s.Signal == SignalStart && !open:
			begin(s.Time, OriginPDU)
		case s.Signal == SignalRecess && open && !paused:
			recesses, paused = append(recesses, Interval{s.Time, max(s.Time, l.Span.End)}), true
		case s.Signal == SignalStop && open:
			t := &trials[len(trials)-1]
			t.End, t.Open, open = s.Time, false, false
		}
	}
	return trials, recesses
}

// noted returns the trial that a note is about, or nil: of those that have no
// note yet, the one that starts nearest to where the note's did. The signals are
// known up to a time, and a note from beyond it is about a trial yet to come.
func (ts Trials) noted(n trialNote, known Time) (best *Trial) {
	if n.opened == nil {
		return nil
	}
	for i := range ts {
		t := &ts[i]
		off := t.Start.Sub(*n.opened).Abs()
		fits := off <= noteSlack || t.Start <= *n.opened && *n.opened < t.End && *n.opened <= known
		if fits && t.note.id == 0 && (best == nil || off < best.Start.Sub(*n.opened).Abs()) {
			best = t
		}
	}
	return best
}

func (t *Trial) applyNote() {
	n := t.note
	t.Name, t.Excluded, t.Tags = n.name, n.excluded, map[string]string{}
	maps.Copy(t.Tags, n.tags)
	t.Corrected = n.opened != nil && n.start != nil
	if n.start != nil {
		t.Start, t.moved = *n.start, t.Start != *n.start
	}
	if n.end != nil {
		t.End, t.Open = *n.end, false
	}
}
