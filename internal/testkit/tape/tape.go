// Package tape writes small archives for tests of playback, with keyframes as
// close together as a test likes.
package tape

import (
	"cmp"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hotwash/archive"
	"hotwash/pdu"
	"hotwash/timeline"
)

// Start is position 0 of every tape.
var Start = archive.TimeOf(time.Date(2026, 3, 1, 9, 59, 30, 0, time.UTC))

// eventKinds are the PDUs that get a bare row in the table of events.
var eventKinds = map[pdu.Type]archive.EventKind{pdu.TypeFire: archive.EventShot, pdu.TypeDetonation: archive.EventDetonation}

// T is the part of a test that a Tape needs.
type T interface {
	Helper()
	Cleanup(func())
	Fatal(args ...any)
}

// Tape is a recording in the making.
type Tape struct {
	Datagrams []archive.Datagram
	Bookmarks []archive.Bookmark
	// Length is the position of the end, if that is after the last datagram.
	Length time.Duration
	// KeyframeEvery is a number of datagrams. Zero means no keyframes.
	KeyframeEvery int
}

// Add adds one datagram that holds the given PDUs, in any order of time.
func (t *Tape) Add(at time.Duration, pdus ...interface{ Append([]byte) []byte }) *archive.Datagram {
	var payload []byte
	for _, p := range pdus {
		payload = p.Append(payload)
	}
	return t.AddBytes(at, payload)
}

// AddBytes adds a datagram. The result is valid until the next one is added.
func (t *Tape) AddBytes(at time.Duration, payload []byte) *archive.Datagram {
	t.Datagrams = append(t.Datagrams, archive.Datagram{
		Key:         archive.Key{Time: Start.Add(at)},
		Source:      netip.MustParseAddrPort("10.0.0.1:3000"),
		Destination: netip.MustParseAddrPort("10.0.0.255:3000"),
		Payload:     payload,
	})
	return &t.Datagrams[len(t.Datagrams)-1]
}

// Open writes the archive, and returns a reader that lasts as long as the test.
func (t *Tape) Open(test T) *archive.Reader {
	test.Helper()
	r, err := archive.Open(t.Write(test))
	if err != nil {
		test.Fatal(err)
	}
	test.Cleanup(func() { r.Close() })
	return r
}

// Write writes the archive, sorting Datagrams and giving them their keys, and
// returns its path.
func (t *Tape) Write(test T) string {
	test.Helper()
	dir, err := os.MkdirTemp("", "tape-")
	if err != nil {
		test.Fatal(err)
	}
	test.Cleanup(func() { os.RemoveAll(dir) })
	path := filepath.Join(dir, "tape.db")
	if err := t.Save(path); err != nil {
		test.Fatal(err)
	}
	return path
}

// Save is Write for a path of the caller's.
func (t *Tape) Save(path string) error {
	w, err := archive.Create(path, archive.WriteOptions{Scratch: true})
	if err != nil {
		return err
	}
	slices.SortStableFunc(t.Datagrams, func(a, b archive.Datagram) int { return cmp.Compare(a.Time, b.Time) })
	stream := w.OpenStream(archive.Stream{Kind: archive.StreamFile})
	w.Cover(Start)
	w.Cover(Start.Add(t.Length))
	for _, b := range t.Bookmarks {
		w.PutBookmark(b)
	}
	world, count := timeline.NewWorld(), int64(0)
	for i := 0; i < len(t.Datagrams) && err == nil; i++ {
		d := &t.Datagrams[i]
		d.Stream = stream
		err = w.Append(d)
		if t.KeyframeEvery > 0 && i > 0 && i%t.KeyframeEvery == 0 {
			w.PutKeyframe(archive.Keyframe{At: d.Key, PDUs: count, Standing: world.Standing(d.Time)})
		}
		pdus, _ := pdu.Split(nil, d.Payload)
		for part, p := range pdus {
			if kind, ok := eventKinds[p.Type()]; ok {
				w.PutEvents([]archive.Event{{At: d.Time, Found: d.Key, Part: part, Exercise: p.Exercise(), Kind: kind}})
			}
			world.Apply(d, p)
			count++
		}
		if err == nil && w.Full() {
			err = w.Commit()
		}
	}
	return cmp.Or(err, w.Close())
}

// ID returns 1:1:n.
func ID(n uint16) pdu.ID { return pdu.ID{Site: 1, Application: 1, Number: n} }

// Header returns a header of exercise 1.
func Header(version uint8) pdu.Header { return pdu.Header{Version: version, Exercise: 1} }

// Entity returns a DIS 6 Entity State of 1:1:n, at x metres along a line that it
// follows at the given speed.
func Entity(n uint16, x float64, speed float32) *pdu.EntityState {
	return &pdu.EntityState{
		Header: Header(6), ID: ID(n), Force: pdu.ForceFriendly,
		Location: pdu.Location{x, 6378137, 0}, Velocity: pdu.Vector{speed, 0, 0},
		DeadReckoning: pdu.DeadReckoning{Algorithm: 2},
	}
}

// Emission returns an Emission of 1:1:n that has one system with the given beams.
func Emission(version uint8, n uint16, system uint8, beams ...uint8) *pdu.Emission {
	e := &pdu.Emission{Header: Header(version), Entity: ID(n), Systems: []pdu.EmitterSystem{{Number: system}}}
	for _, number := range beams {
		e.Systems[0].Beams = append(e.Systems[0].Beams, pdu.Beam{Number: number, Frequency: 9e9})
	}
	return e
}
