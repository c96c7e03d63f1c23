package pdu

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Vector is a velocity, an acceleration, a turn rate or an offset, in metres,
// seconds and radians.
type Vector [3]float32

// Location is a point in earth-centred, earth-fixed coordinates, in metres.
type Location [3]float64

// Orientation turns the earth-fixed axes into the body's, in radians: about z,
// then the new y, then the new x. These are not heading, pitch and roll.
type Orientation struct{ Psi, Theta, Phi float32 }

// EntityType says what a thing is, in the numbers of SISO-REF-010.
type EntityType struct {
	Kind, Domain                           uint8
	Country                                uint16
	Category, Subcategory, Specific, Extra uint8
}

// Values of EntityType.Kind.
const (
	KindPlatform        = 1
	KindMunition        = 2
	KindLifeForm        = 3
	KindEnvironmental   = 4
	KindCulturalFeature = 5
	KindSupply          = 6
	KindRadio           = 7
	KindExpendable      = 8
	KindSensor          = 9
)

// Values of EntityType.Domain. A munition's domain is its target's class instead.
const (
	DomainLand       = 1
	DomainAir        = 2
	DomainSurface    = 3
	DomainSubsurface = 4
	DomainSpace      = 5
)

// Expended reports whether entities of the type are used up rather than killed:
// munitions, and expendables such as flares.
func (t EntityType) Expended() bool { return t.Kind == KindMunition || t.Kind == KindExpendable }

// ParseEntityType reads seven numbers separated by dots or colons.
func ParseEntityType(s string) (EntityType, error) {
	var n [7]uint64
	parts := strings.Split(strings.ReplaceAll(s, ":", "."), ".")
	if len(parts) != len(n) {
		return EntityType{}, fmt.Errorf("entity type %q: want seven numbers, as in 1.1.225.1.1.3.0", s)
	}
	for i, bits := range [7]int{8, 8, 16, 8, 8, 8, 8} {
		var err error
		if n[i], err = strconv.ParseUint(parts[i], 10, bits); err != nil {
			return EntityType{}, fmt.Errorf("entity type %q: %q is not a number from 0 to %d", s, parts[i], 1<<bits-1)
		}
	}
	return EntityType{uint8(n[0]), uint8(n[1]), uint16(n[2]), uint8(n[3]), uint8(n[4]), uint8(n[5]), uint8(n[6])}, nil
}

// String returns the seven numbers, as in "1.1.225.1.1.3.0".
func (t EntityType) String() string {
	b, _ := t.AppendText(make([]byte, 0, 32))
	return string(b)
}

// AppendText appends what String returns. It never fails.
func (t EntityType) AppendText(b []byte) ([]byte, error) {
	b = strconv.AppendUint(b, uint64(t.Kind), 10)
	for _, n := range [...]uint16{uint16(t.Domain), t.Country, uint16(t.Category), uint16(t.Subcategory), uint16(t.Specific), uint16(t.Extra)} {
		b = strconv.AppendUint(append(b, '.'), uint64(n), 10)
	}
	return b, nil
}

// MarshalText makes an entity type a string in JSON.
func (t EntityType) MarshalText() ([]byte, error) { return t.AppendText(nil) }

// UnmarshalText is ParseEntityType.
func (t *EntityType) UnmarshalText(text []byte) (err error) {
	*t, err = ParseEntityType(string(text))
	return err
}

// Force is the force that an entity belongs to.
type Force uint8

// The sides. Forces 4 to 30 repeat the last three in turn.
const (
	ForceOther Force = iota
	ForceFriendly
	ForceOpposing
	ForceNeutral
)

// Side folds a numbered force, such as "opposing 2", into one of the four sides.
func (f Force) Side() Force {
	if f == ForceOther || f > 30 {
		return ForceOther
	}
	return (f-1)%3 + 1
}

// String returns "friendly", "opposing 2" and so on.
func (f Force) String() string {
	name := [...]string{"other", "friendly", "opposing", "neutral"}[f.Side()]
	switch {
	case f <= ForceNeutral:
		return name
	case f.Side() == ForceOther:
		return "force " + strconv.Itoa(int(f))
	}
	return name + " " + strconv.Itoa(int(f+2)/3)
}

// nameOf looks up an enumerated value, and falls back on its number.
func nameOf(names []string, value int, what string) string {
	if value < len(names) {
		return names[value]
	}
	return what + " " + strconv.Itoa(value)
}

// The read methods fill a record in place. In the types that come in bulk that
// is much quicker than copying one from the functions below.

func (v *Vector) read(b []byte, at int) {
	b = b[at : at+12]
	v[0], v[1], v[2] = f32(b, 0), f32(b, 4), f32(b, 8)
}

func (l *Location) read(b []byte, at int) {
	b = b[at : at+24]
	l[0], l[1], l[2] = f64(b, 0), f64(b, 8), f64(b, 16)
}

func (t *EntityType) read(b []byte, at int) {
	b = b[at : at+8]
	t.Kind, t.Domain, t.Country = b[0], b[1], u16(b, 2)
	t.Category, t.Subcategory, t.Specific, t.Extra = b[4], b[5], b[6], b[7]
}

func vectorAt(b []byte, at int) (v Vector) {
	v.read(b, at)
	return v
}

func locationAt(b []byte, at int) (l Location) {
	l.read(b, at)
	return l
}

func entityTypeAt(b []byte, at int) (t EntityType) {
	t.read(b, at)
	return t
}

func orientationAt(b []byte, at int) Orientation {
	b = b[at : at+12]
	return Orientation{f32(b, 0), f32(b, 4), f32(b, 8)}
}

func (w *writer) vector(v Vector)           { w.f32(v[:]...) }
func (w *writer) orientation(o Orientation) { w.f32(o.Psi, o.Theta, o.Phi) }

func (w *writer) location(l Location) {
	for _, v := range l {
		w.u64(math.Float64bits(v))
	}
}

func (w *writer) entityType(t EntityType) {
	w.u8(t.Kind, t.Domain)
	w.u16(t.Country)
	w.u8(t.Category, t.Subcategory, t.Specific, t.Extra)
}
