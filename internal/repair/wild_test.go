package repair

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"hotwash/archive"
	"hotwash/internal/annotate"
	"hotwash/internal/assemble"
	"hotwash/internal/profile"
	"hotwash/internal/recorder"
	"hotwash/internal/selection"
	"hotwash/internal/testkit"
	"hotwash/internal/testkit/tape"
)

const wildProfile = `
[[munition]]
type = "2"
paint = "#ff0000"
[[munition]]
type = "3"
tool = true
[[object]]
id = "door"
kind = "door"
switch = [{ pdu = "collision", sender = "1:1:1", to = "toggle" }]
[map]
geojson = '''{"type": "FeatureCollection", "features": [
 {"type": "Feature", "properties": {"name": "A"}, "geometry": {"type": "Polygon", "coordinates": [[[-30,-30],[0,-30],[0,30],[-30,30],[-30,-30]]]}}]}'''
`

// recordWild records absurd traffic as a live recorder might meet it: some of it
// late, and with an operator who starts and stops trials.
func recordWild(t *testing.T, seed uint64, random *rand.Rand) string {
	_, err := profile.Parse(wildProfile)
	testkit.Must(t, err)
	path := filepath.Join(t.TempDir(), "wild.db")
	rec, err := recorder.Create(path, recorder.Options{
		WriteOptions: archive.WriteOptions{Scratch: true}, Start: tape.Start, Settings: map[string][]byte{profile.Setting: []byte(wildProfile)},
	})
	testkit.Must(t, err)
	// These bare headers bring a keyframe every few seconds, for rebuilds to start from.
	filler := bytes.Repeat([]byte{7, 1, 200, 0, 0, 0, 0, 0, 0, 16, 0, 0, 0, 0, 0, 0}, 2000)
	var late []archive.Datagram
	for i, d := range tape.Wild(seed, 1000).Datagrams {
		if random.IntN(100) == 0 {
			late = append(late, d)
		} else {
			testkit.Must(t, rec.Add(&d))
		}
		if d.Payload = filler; i%10 == 0 {
			testkit.Must(t, rec.Add(&d))
		}
		if i%100 != 99 {
			continue
		}
		for ; len(late) > 0; late = late[1:] {
			testkit.Must(t, rec.Add(&late[0]))
		}
		if signals := []archive.Signal{archive.SignalStart, archive.SignalStop}; random.IntN(4) == 0 {
			rec.Writer().PutTrialSignals([]archive.TrialSignal{{
				Key: archive.Before(d.Time.Add(-time.Second)), Exercise: archive.EveryExercise, Signal: signals[random.IntN(2)], ByHand: true,
			}})
		}
		testkit.Must(t, rec.Commit(d.Time))
	}
	testkit.Must(t, rec.Close(0))
	return path
}

// However an archive came to be, what is derived in it is what one pass over its datagrams gives.
func FuzzWaysToAnArchive(f *testing.F) {
	f.Add(uint64(1))  // a keyframe holds an impossible position; a tool lands unfired; the cut begins in a trial
	f.Add(uint64(20)) // a start by hand and a late datagram share a commit
	f.Add(uint64(41)) // a collision with every entity comes just before a keyframe
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		path := recordWild(t, seed, random)
		expectSound(t, path)

		from, to := tape.Start.Add(time.Duration(random.Int64N(50e9))), tape.Start.Add(55*time.Second)
		err := annotate.Edit(t.Context(), path, io.Discard, func(e *archive.Editor) error {
			return e.ChangeTrials(archive.TrialChange{Exercise: 1, Number: random.IntN(2), Start: &from, End: &to})
		})
		if !errors.Is(err, archive.ErrTrialTime) {
			testkit.Must(t, err)
		}
		t.Log("after a change of the trials")
		expectSound(t, path)

		r, err := archive.Open(path)
		testkit.Must(t, err)
		defer r.Close()
		part, err := selection.Request{Start: strconv.Itoa(random.IntN(40)), End: strconv.Itoa(41 + random.IntN(20))}.Resolve(r)
		testkit.Must(t, err)
		out := assemble.Output{Path: path + ".cut", WriteOptions: archive.WriteOptions{Scratch: true}, Stderr: io.Discard}
		testkit.Must(t, assemble.Cut(t.Context(), path, r, part, out))
		t.Log("after a cut")
		expectSound(t, out.Path)
	})
}
