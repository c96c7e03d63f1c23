package export

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/paulmach/orb"

	"hotwash/archive"
	"hotwash/internal/analysis"
	"hotwash/internal/geo"
	"hotwash/internal/profile"
	"hotwash/internal/tracks"
	"hotwash/pdu"
)

// sides holds the colours of the four sides, as each format writes them.
var sides = [4]struct{ acmi, kml, css string }{
	pdu.ForceOther:    {"Yellow", "ff20c0e0", "#e0c020"},
	pdu.ForceFriendly: {"Blue", "ffe07020", "#2070e0"},
	pdu.ForceOpposing: {"Red", "ff3030e0", "#e03030"},
	pdu.ForceNeutral:  {"Green", "ff50a030", "#30a050"},
}

// mapWalk returns the walk for a viewer that cannot dead-reckon: the updates,
// filled in to a point a second, unless the user asks for a fixed step.
func mapWalk[T any](j *Job) *tracks.Walk[T] {
	if j.Step > 0 {
		return &tracks.Walk[T]{Step: j.Step}
	}
	return &tracks.Walk[T]{Step: time.Second, Fill: true}
}

// appendRounded prints at most so many decimals.
func appendRounded(b []byte, v float64, decimals int) []byte {
	scale := math.Pow10(decimals)
	if v = math.Round(v*scale) / scale; v == 0 {
		return append(b, '0')
	}
	return bytes.TrimSuffix(bytes.TrimRight(strconv.AppendFloat(b, v, 'f', decimals, 64), "0"), []byte("."))
}

// appendPlace prints longitude, latitude and height, to a millimetre or so.
func appendPlace(b []byte, g geo.Geodetic, separator byte) []byte {
	b = append(appendRounded(b, g.Lon, 8), separator)
	b = append(appendRounded(b, g.Lat, 8), separator)
	return appendRounded(b, g.Alt, 3)
}

// A waypoint is a point of a path.
type waypoint struct {
	at archive.Time
	geo.Geodetic
}

const (
	waypointBytes = 4 * 8
	chunkBytes    = 64 * waypointBytes
)

// A path is a track, whole. KML and GeoJSON want each in one piece, while all
// grow at once, so their points wait in a temporary file.
type path struct {
	profile.Entity
	exercise    uint8
	id          pdu.ID
	force       pdu.Force
	typ         pdu.EntityType
	trial       *archive.Trial // at its start
	first, last waypoint
	points      int

	chunks []int64 // where they are in the file
	tail   []byte  // the points since
	spool  *spool
}

type spool struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
	chunk  [chunkBytes]byte
	err    error // of reading
}

func (p *path) add(w waypoint) error {
	if p.points++; p.points == 1 {
		p.first = w
	}
	p.last, p.tail = w, binary.LittleEndian.AppendUint64(p.tail, uint64(w.at))
	for _, v := range [...]float64{w.Lat, w.Lon, w.Alt} {
		p.tail = binary.LittleEndian.AppendUint64(p.tail, math.Float64bits(v))
	}
	if len(p.tail) < chunkBytes {
		return nil
	}
	_, err := p.spool.writer.Write(p.tail)
	p.chunks, p.tail = append(p.chunks, p.spool.size), p.tail[:0]
	p.spool.size += chunkBytes
	return err
}

// each visits the points in order, and may be called again.
func (p *path) each(visit func(i int, w waypoint)) {
	n := 0
	decode := func(b []byte) {
		word := func(i int) uint64 { return binary.LittleEndian.Uint64(b[8*i:]) }
		number := func(i int) float64 { return math.Float64frombits(word(i)) }
		for ; len(b) > 0; b, n = b[waypointBytes:], n+1 {
			visit(n, waypoint{archive.Time(word(0)), geo.Geodetic{Lat: number(1), Lon: number(2), Alt: number(3)}})
		}
	}
	s := p.spool
	for _, offset := range p.chunks {
		if s.err == nil {
			s.err = s.writer.Flush()
		}
		if s.err == nil {
			_, s.err = s.file.ReadAt(s.chunk[:], offset)
		}
		decode(s.chunk[:])
	}
	decode(p.tail)
}

// eachPath visits every track as it ends. One that crosses the 180th meridian
// comes in pieces, since a flat map would draw it round the world.
func (in *input) eachPath(ctx context.Context, visit func(*path) error) (err error) {
	s := &spool{}
	if s.file, err = os.CreateTemp("", "hotwash-paths-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.err, s.file.Close(), os.Remove(s.file.Name())) }()
	s.writer = bufio.NewWriterSize(s.file, 256<<10)

	walker := mapWalk[path](in.job)
	walker.End = func(t *tracks.Track[path], _ archive.Time, _ bool) error {
		if t.Data.points == 0 {
			return nil
		}
		return visit(&t.Data)
	}
	walker.Point = func(t *tracks.Track[path], p *tracks.Point) error {
		g, ok := in.place(p.Location)
		if !ok {
			return nil
		}
		if t.Data.points > 0 && math.Abs(g.Lon-t.Data.last.Lon) > 180 {
			if err := visit(&t.Data); err != nil {
				return err
			}
			t.Data.points = 0
		}
		if t.Data.points == 0 {
			t.Data = path{
				Entity: in.who(&p.EntityState), exercise: t.Exercise, id: t.ID, force: p.Force, typ: p.EntityType,
				trial: in.trials.At(t.Exercise, p.At), spool: s,
			}
		}
		return t.Data.add(waypoint{p.At, g})
	}
	return walk(ctx, in, walker)
}

// outline puts a line of the profile's map on the Earth, as longitudes and
// latitudes. It returns nil if the map has no place there.
func (in *input) outline(line []orb.Point) (placed []orb.Point) {
	for _, p := range line {
		g, ok := geo.ToGeodetic(in.frame.FromENU(geo.Vec{X: p[0], Y: p[1]}))
		if m := &in.profile.Map; m.World || !m.Frame.IsLocal() && in.job.Origin == nil {
			g, ok = geo.ToGeodetic(m.Location(profile.Point{p[0], p[1], 0}))
		}
		if !ok {
			return nil
		}
		placed = append(placed, orb.Point{math.Round(g.Lon*1e8) / 1e8, math.Round(g.Lat*1e8) / 1e8})
	}
	return placed
}

// area is outline for a zone.
func (in *input) area(z *profile.Zone) (placed orb.MultiPolygon) {
	for _, polygon := range z.Area {
		var rings orb.Polygon
		for i, ring := range polygon {
			if ring = in.outline(ring); ring == nil {
				return nil
			}
			// Both formats want an outer ring anticlockwise, and GeoJSON a hole clockwise.
			if (ring.Orientation() == orb.CCW) != (i == 0) {
				ring.Reverse()
			}
			rings = append(rings, ring)
		}
		placed = append(placed, rings)
	}
	return placed
}

// A property is a name and a value for a feature of a map.
type property struct {
	name  string
	value any
}

// properties leaves out those that are nil or empty.
func properties(all ...property) (defined []property) {
	for _, p := range all {
		if p.value != nil && p.value != "" {
			defined = append(defined, p)
		}
	}
	return defined
}

// orNil turns a pointer into a property's value.
func orNil[T any](p *T) any {
	if p == nil {
		return nil
	}
	return *p
}

func (in *input) describePath(p *path) []property {
	var trial any
	if p.trial != nil {
		trial = p.trial.Number
	}
	return properties(
		property{"kind", "track"}, property{"recording", in.name}, property{"exercise", p.exercise}, property{"trial", trial},
		property{"entity", p.id}, property{"marking", p.Marking}, property{"role", p.Role}, property{"team", p.Team},
		property{"force_name", p.force.String()}, property{"entity_type", p.typ}, property{"entity_type_name", in.job.Types.Name(p.typ)},
		property{"start_s", in.seconds(p.first.at)}, property{"end_s", in.seconds(p.last.at)},
	)
}

// A landmark is an event that has a place on the Earth.
type landmark struct {
	waypoint
	kind       archive.EventKind
	text       string
	properties []property
}

func (in *input) eachLandmark(ctx context.Context, visit func(*landmark) error) error {
	return in.events(ctx, func(e *analysis.Entry) error {
		if e.ECEF == nil {
			return nil
		}
		g, ok := in.place(*e.ECEF)
		if !ok {
			return nil
		}
		return visit(&landmark{waypoint{e.Event.At, g}, e.Kind, e.Text, properties(
			property{"kind", string(e.Kind)}, property{"recording", in.name}, property{"exercise", orNil(e.Exercise)},
			property{"trial", orNil(e.Trial)}, property{"trial_s", orNil(e.TrialS)}, property{"at_s", e.AtS},
			property{"actor", orNil(e.Actor)}, property{"target", orNil(e.Target)},
			property{"subject", e.Subject}, property{"outcome", e.Outcome}, property{"range_m", orNil(e.RangeM)},
		)})
	})
}
