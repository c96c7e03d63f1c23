// Package microphone records microphones, sound files and piped sound into an
// archive, beside its PDUs or alone.
package microphone

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"hotwash/archive"
	"hotwash/internal/audiodev"
	"hotwash/internal/recorder"
	"hotwash/internal/usage"
	"hotwash/internal/voice"
	"hotwash/vox"
)

const (
	// DefaultRate holds all of speech.
	DefaultRate = 16000
	// MaxChannels is the most microphones in one run.
	MaxChannels = 64
	// step is how far one input is fed before the others, when they have a backlog.
	step = 2 * time.Second
	// stepsACommit bounds the memory that a long file takes.
	stepsACommit = 15
)

// Config is the microphones that a user asks for.
type Config struct {
	Devices   []string // CHANNEL[=DEVICE[#INPUT]]
	Files     []string // CHANNEL=FILE[#INPUT][@POSITION]
	Rate      int      // of devices and of raw PCM
	Gate      vox.GateOptions
	KeepAudio bool
	Site      string // where they stand, if that has a name
	Stdin     *os.File
	// Live says that the recording runs in real time. Then a pipe's sound is
	// placed when it arrives, as a device's is.
	Live bool
}

// IsLive reports whether some of the sound can only be had as it happens: that
// of a device, or of a pipe with no position.
func (c Config) IsLive() bool {
	return len(c.Devices) > 0 || slices.ContainsFunc(c.Files, func(text string) bool {
		s, err := parseFile(text)
		return err == nil && c.isPipe(s) && s.at == ""
	})
}

// UsesStdin reports whether a file is standard input.
func (c Config) UsesStdin() bool {
	return slices.ContainsFunc(c.Files, func(text string) bool {
		s, err := parseFile(text)
		return err == nil && s.source == stdinName
	})
}

func (c Config) isPipe(s spec) bool {
	if s.source != stdinName {
		return false
	}
	info, err := c.Stdin.Stat()
	return err != nil || !info.Mode().IsRegular()
}

// A Rig is the open inputs of a recording. One goroutine drives it.
type Rig struct {
	config   Config
	mics     voice.Mics
	channels []*voice.Mic
	feeds    []*feed
	files    []*file
	notes    []string // incidents that wait for a writer
	ctx      context.Context
	cancel   context.CancelFunc
	keepers  sync.WaitGroup

	warn    func(string)
	began   archive.Time
	origin  time.Time // the real time at began
	placed  bool      // the files have their starts
	stopped bool
}

// Open opens every input, so that one which is missing is an error before
// anything is recorded. Close the rig.
func Open(config Config) (_ *Rig, err error) {
	r := &Rig{config: config}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	if err := config.check(); err != nil {
		return nil, err
	}
	for _, text := range config.Files {
		if err := r.addFile(text); err != nil {
			return nil, err
		}
	}
	if err := r.addDevices(); err != nil {
		return nil, err
	}
	return r, nil
}

func (c Config) check() error {
	if err := c.Gate.Check(); err != nil {
		return usage.Errorf("%w", err)
	}
	if c.Rate < vox.MinRate || c.Rate > vox.MaxRate {
		return usage.Errorf("--mic-rate is from %d to %d, not %d", vox.MinRate, vox.MaxRate, c.Rate)
	}
	if n := len(c.Devices) + len(c.Files); n > MaxChannels {
		return usage.Errorf("%d microphones are too many: the most is %d", n, MaxChannels)
	}
	return nil
}

func (r *Rig) addChannel(s spec, input string) (*voice.Mic, error) {
	if slices.ContainsFunc(r.channels, func(m *voice.Mic) bool { return strings.EqualFold(m.Channel, s.channel) }) {
		return nil, usage.Errorf("two microphones are named %q", s.channel)
	}
	if s.input > 0 {
		input += fmt.Sprintf("#%d", s.input)
	}
	mic, err := r.mics.Add(archive.Mic{Channel: s.channel, Input: input, Continuous: r.config.KeepAudio, Site: r.config.Site}, r.config.Gate)
	if err == nil {
		r.channels = append(r.channels, mic)
	}
	return mic, err
}

func (r *Rig) addFile(text string) error {
	s, err := parseFile(text)
	if err != nil {
		return err
	}
	onStdin := func(f *file) bool { return f.source == stdinName }
	piped := r.config.Live && r.config.isPipe(s)
	switch {
	case s.source == stdinName && (len(r.feeds) > 0 || slices.ContainsFunc(r.files, onStdin)):
		return usage.Errorf("only one microphone can be on standard input")
	case piped && s.at != "":
		return usage.Errorf("in a live recording, piped sound is placed when it arrives: leave out @%s", s.at)
	case r.config.Live && needsArchive(s.at):
		_, err := place(s.at, 0, nil)
		return err
	}
	mic, err := r.addChannel(s, s.fileName())
	if err != nil {
		return err
	}
	if piped {
		f := newFeed(s.fileName())
		f.pipe, f.taps = true, []*tap{{spec: s, inlet: inlet{mic: mic}}}
		r.feeds = append(r.feeds, f)
		return nil
	}
	f, err := openFile(s, r.config.Stdin, r.config.Rate)
	if err != nil {
		return err
	}
	f.mic, r.files = mic, append(r.files, f)
	return nil
}

// addDevices opens each device once, however many microphones are on it.
func (r *Rig) addDevices() error {
	var devices []audiodev.Device
	var feeds []*feed
	for _, text := range r.config.Devices {
		s, err := parseMic(text)
		if err != nil {
			return err
		}
		device, err := audiodev.Find(audiodev.Input, s.source)
		if err != nil {
			return fmt.Errorf("microphone %s: %w", s.channel, err)
		}
		mic, err := r.addChannel(s, device.Name)
		if err != nil {
			return err
		}
		if device.Dummy {
			r.notes = append(r.notes, fmt.Sprintf(
				"microphone %s is on %q, a silent dummy device that stands in for a sound card: it will record no voice", s.channel, device.Name))
		}
		i := slices.Index(devices, device)
		if i < 0 {
			i, devices, feeds = len(devices), append(devices, device), append(feeds, newFeed(fmt.Sprintf("sound input %q", device.Name)))
		}
		feeds[i].taps = append(feeds[i].taps, &tap{spec: s, inlet: inlet{mic: mic}})
	}
	for i, f := range feeds {
		if err := r.addFeed(f, recordFrom(devices[i])); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rig) addFeed(f *feed, record recordFunc) error {
	keep, err := f.listen(record, r.config.Rate)
	if err != nil {
		return err
	}
	r.feeds = append(r.feeds, f)
	r.keepers.Go(func() { keep(r.ctx) })
	return nil
}

// Start begins to take sound. now is the present on the recording's clock.
func (r *Rig) Start(now archive.Time, warn func(string)) {
	r.began, r.origin, r.warn = now, time.Now(), warn
	for _, text := range r.notes {
		warn(text)
	}
	for _, f := range r.feeds {
		f.arrived.Store(new(r.origin))
		if f.wanted.Store(true); f.pipe {
			go f.readPipe(r.config.Stdin, r.config.Rate)
		}
	}
}

func (r *Rig) timeOf(t time.Time) archive.Time { return r.began.Add(t.Sub(r.origin)) }

// incident warns the operator now, and the reviewer later.
func (r *Rig) incident(text string) {
	r.warn(text)
	r.notes = append(r.notes, text)
}

// Flush queues the sound up to now. After Stop it queues all that is left, the
// rest of every file too, unless ctx ends first. With no recorder, as before a
// recording has begun, the sound moves the meters and is dropped.
func (r *Rig) Flush(ctx context.Context, rec *recorder.Recorder, now archive.Time) error {
	var w *archive.Writer
	if rec != nil {
		w = rec.Writer()
		if err := r.placeFiles(rec, now); err != nil {
			return err
		}
	}
	until := now
	if r.stopped {
		until = archive.Last().Time
	}
	for steps, more := 1, true; more && ctx.Err() == nil; steps++ {
		more = w != nil && r.advanceFiles(until)
		for _, f := range r.feeds {
			more = f.pump(r, until) || more
		}
		if err := r.mics.Flush(w); err != nil {
			return err
		}
		if steps%stepsACommit == 0 && w != nil {
			if err := w.Commit(); err != nil {
				return err
			}
			more = more && r.stopped // a backlog must not hold up the PDUs
		}
	}
	if r.stopped {
		for _, f := range r.feeds {
			f.rest()
		}
		for _, m := range r.channels {
			m.Close()
		}
		if err := r.mics.Flush(w); err != nil {
			return err
		}
	}
	if w != nil {
		for _, text := range r.notes {
			w.PutIncident(archive.Incident{At: now, Text: text})
		}
		r.notes = nil
	}
	return ctx.Err()
}

// endFile queues the last of a file that ends now, with its clips closed, while
// the recording goes on in another.
func (r *Rig) endFile(w *archive.Writer, now archive.Time) error {
	for _, f := range r.feeds {
		for _, t := range f.taps {
			t.flushClock()
			t.release(now)
		}
	}
	for _, m := range r.channels {
		m.Close()
	}
	return r.mics.Flush(w)
}

// placeFiles gives each file its start, once the recording has one. In a live
// recording, a file with no position starts with this sitting.
func (r *Rig) placeFiles(rec *recorder.Recorder, now archive.Time) error {
	if r.placed || len(r.files) == 0 {
		return nil
	}
	r.placed = true
	w := rec.Writer()
	if _, ok := w.Span(); !ok {
		w.Cover(now)
	}
	span, _ := w.Span()
	if err := w.Sync(); err != nil {
		return err
	}
	for _, f := range r.files {
		err := f.place(rec.Reader(), span.Start, r.config.Live, r.began)
		if err != nil && !r.config.Live {
			return err
		}
		if err != nil {
			f.ended = true
			r.incident(err.Error())
		}
	}
	return nil
}

func (f *file) place(r *archive.Reader, start archive.Time, live bool, began archive.Time) (err error) {
	if f.start, err = place(cmp.Or(f.at, "0"), start, r); err != nil {
		return err
	}
	if live && f.at == "" {
		f.start = max(start, began)
	}
	overlap, err := r.MicSound(f.channel, f.start, f.start+1)
	if err != nil {
		return err
	}
	_, later, err := r.NextMicSound(f.channel, f.start)
	if err == nil && (later || len(overlap) > 0) {
		err = fmt.Errorf("%s is left out: microphone %s already has sound at or after its position; give it another name or a later position",
			f.fileName(), f.channel)
	}
	return err
}

// advanceFiles feeds the files a step from where the earliest stands, and
// reports whether they have more before until.
func (r *Rig) advanceFiles(until archive.Time) (more bool) {
	to := until
	for _, f := range r.files {
		if !f.ended {
			to = min(to, f.reached().Add(step))
		}
	}
	for _, f := range r.files {
		f.advance(to, r.incident)
	}
	return to < until
}

// Paths returns the names of the files that it reads.
func (r *Rig) Paths() (paths []string) {
	for _, f := range r.files {
		paths = append(paths, f.source)
	}
	return paths
}

// Report says what each microphone gave, if anything was recorded.
func (r *Rig) Report(w io.Writer) {
	for _, m := range r.channels {
		if clips, talk := m.Totals(); r.stopped && (r.placed || len(r.feeds) > 0) {
			fmt.Fprintf(w, "microphone %s: %d clips, %.1f s of talk\n", m.Channel, clips, talk.Seconds())
		}
	}
}

// Ended reports whether every input has come to its end.
func (r *Rig) Ended() bool {
	return !slices.ContainsFunc(r.feeds, func(f *feed) bool { return !f.ended })
}

// Stop closes the devices. The next Flush is the last.
func (r *Rig) Stop() {
	r.stopped = true
	for _, f := range r.feeds {
		f.wanted.Store(false)
	}
	r.cancel()
}

// Close releases the inputs.
func (r *Rig) Close() {
	r.cancel()
	r.keepers.Wait()
	for _, f := range r.files {
		f.closer.Close()
	}
}

// meterCells is the width of a meter, which spans meterRange decibels below full scale.
const (
	meterCells = 6
	meterRange = 60
)

// Status shows each microphone's level and, as a filled dot, its open gate.
func (r *Rig) Status() string {
	var parts []string
	for _, m := range r.channels {
		level, open := m.Meter()
		lit := max(0, min(meterCells, int((level+meterRange)*meterCells/meterRange+0.5)))
		light := "○"
		if open {
			light = "●"
		}
		parts = append(parts, fmt.Sprintf("%s %s[%s%s]", m.Channel, light, strings.Repeat("#", lit), strings.Repeat("-", meterCells-lit)))
	}
	return strings.Join(parts, " ")
}
