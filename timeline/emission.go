package timeline

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"hotwash/archive"
	"hotwash/pdu"
)

// An Emission is spliced here as bytes, so that every field survives as sent.
//
//	PDU, 28 bytes:     24/1 update indicator   25/1 system count
//	system, 20 bytes:  +0/1 words   +1/1 beam count   +7/1 emitter number
//	beam, 52+8n bytes: +1/1 beam number   +45/1 n   +47/1 status
const (
	emissionLen = 28
	systemLen   = 20
	beamLen     = 52
)

// statement is the latest word on one beam. With no beam, it is the word that
// the system has only the beams stated from then on.
type statement struct {
	record       int
	system, beam []byte
}

func (s statement) emitter() uint8 { return s.system[7] }

// merger works out what a run of Emission PDUs adds up to. A PDU speaks only
// for the systems that it names; one that names none turns them all off. Before
// DIS 7 it lists all of a system's beams. In DIS 7 it may list only some, and
// ends a beam by its status, or all of them by listing none.
type merger struct{ statements []statement }

func (m *merger) fold(t *Thing) {
	m.statements = m.statements[:0]
	for i := range t.records {
		p := t.pdu(i)
		if len(p) < emissionLen {
			continue
		}
		if p[25] == 0 {
			m.statements = m.statements[:0]
		}
		rest := p[emissionLen:]
		for n := p[25]; n > 0 && len(rest) >= systemLen; n-- {
			system := rest[:systemLen]
			rest = rest[systemLen:]
			if p.Version() < 7 || system[1] == 0 {
				m.state(statement{record: i, system: system})
			}
			for n := system[1]; n > 0 && len(rest) >= beamLen; n-- {
				size := min(beamLen+8*int(rest[45]), len(rest))
				m.state(statement{i, system, rest[:size]})
				rest = rest[size:]
			}
		}
	}
}

func (m *merger) state(s statement) {
	m.statements = append(slices.DeleteFunc(m.statements, func(old statement) bool {
		return old.emitter() == s.emitter() && (s.beam == nil || old.beam != nil && old.beam[1] == s.beam[1])
	}), s)
}

// dropSuperseded cuts from t the PDUs that have the latest word on nothing.
func (m *merger) dropSuperseded(t *Thing) {
	m.fold(t)
	var needed [maxThingRecords + 1]bool
	for _, s := range m.statements {
		needed[s.record] = true
	}
	for i := len(t.records) - 2; i >= 0; i-- {
		if !needed[i] {
			t.cut(i)
		}
	}
}

// appendEmission appends one PDU that lists every system and active beam heard
// of since the given time.
func (t *Thing) appendEmission(dst []byte, since archive.Time) []byte {
	if len(t.records) == 1 {
		return append(dst, t.data...)
	}
	var m merger
	m.fold(t)
	fresh := slices.DeleteFunc(m.statements, func(s statement) bool { return t.records[s.record].time < since })
	slices.SortStableFunc(fresh, func(a, b statement) int { return cmp.Compare(a.emitter(), b.emitter()) })

	start := len(dst)
	dst = append(dst, t.Latest()[:emissionLen]...)
	dst[start+24], dst[start+25] = 0, 0
	for len(fresh) > 0 && dst[start+25] < math.MaxUint8 {
		n := 1
		for n < len(fresh) && fresh[n].emitter() == fresh[0].emitter() {
			n++
		}
		system := len(dst)
		dst = append(dst, fresh[n-1].system...)
		dst[system+1] = 0
		for _, s := range fresh[:n] {
			active := s.beam != nil && (t.pdu(s.record).Version() < 7 || s.beam[47]&1 == 0)
			if active && dst[system+1] < math.MaxUint8 {
				dst = append(dst, s.beam...)
				dst[system+1]++
			}
		}
		dst[system] = 0 // which the standard prescribes for a system too long to count
		if words := (len(dst) - system) / 4; words <= math.MaxUint8 {
			dst[system] = uint8(words)
		}
		dst[start+25]++
		fresh = fresh[n:]
	}
	binary.BigEndian.PutUint16(dst[start+8:], uint16(len(dst)-start))
	return dst
}

// AppendPDU appends one PDU that describes the whole thing at the given time:
// for an entity, a dead-reckoned Entity State; for emitters, all their beams
// that have not timed out; otherwise the latest PDU.
func (t *Thing) AppendPDU(dst []byte, at archive.Time, timeouts Timeouts) []byte {
	switch t.key.Type {
	case pdu.TypeEntityState:
		var room [64]pdu.VariableParameter
		s := pdu.EntityState{Parameters: room[:0]}
		if t.Entity(at, &s) {
			return s.Append(dst)
		}
	case pdu.TypeEmission:
		return t.appendEmission(dst, at.Add(-timeouts.emitter()))
	}
	return append(dst, t.Latest()...)
}
