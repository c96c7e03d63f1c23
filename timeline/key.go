package timeline

import (
	"cmp"
	"encoding/binary"

	"hotwash/pdu"
)

// Key names a lasting thing: an entity, a radio, an entity's emitters and so on.
type Key struct {
	Exercise uint8
	// Type is that of the PDU that describes the thing: Entity State for an entity.
	Type pdu.Type
	ID   pdu.ID
	// Number tells apart an entity's radios, or its IFF systems.
	Number uint16
}

// Compare orders keys by exercise, type, ID and number, so entities come first.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.packed(), other.packed()), cmp.Compare(k.Number, other.Number))
}

func (k Key) packed() uint64 { return uint64(k.Exercise)<<56 | uint64(k.Type)<<48 | k.ID.Uint64() }

// KeyOf returns the key of the thing that p describes. It reports false for
// events and other PDUs that describe nothing lasting, and for malformed ones.
func KeyOf(p pdu.Raw) (Key, bool) {
	if len(p) < 20 || len(p) > maxThingBytes/2 {
		return Key{}, false
	}
	key := Key{Exercise: p.Exercise(), Type: p.Type()}
	switch key.Type {
	case pdu.TypeEntityState, pdu.TypeEntityStateUpdate:
		key.Type = pdu.TypeEntityState
	case pdu.TypeTransmitter:
		key.Number = binary.BigEndian.Uint16(p[18:])
	case pdu.TypeReceiver:
		if len(p) >= 36 { // some senders leave the radio number out
			key.Number = binary.BigEndian.Uint16(p[18:])
		}
	case pdu.TypeIFF:
		if len(p) > 42 {
			key.Number = uint16(p[37]) << 8 // system type
			if p.Version() >= 7 {
				key.Number |= uint16(p[42]) // system designator
			}
		}
	case pdu.TypeEmission:
		if len(p) < emissionLen {
			return Key{}, false
		}
	case pdu.TypeDesignator, pdu.TypeUnderwaterAcoustic, pdu.TypeSupplementalEmission,
		pdu.TypeAggregateState, pdu.TypeMinefieldState, pdu.TypeEnvironmentalProcess,
		pdu.TypePointObjectState, pdu.TypeLinearObjectState, pdu.TypeArealObjectState:
	default:
		return Key{}, false
	}
	key.ID, _ = p.ID()
	return key, p.Check() == nil
}

// isObject reports whether k names an environment object, such as a crater or a
// bridge. Those have no heartbeat.
func (k Key) isObject() bool {
	return k.Type >= pdu.TypePointObjectState && k.Type <= pdu.TypeArealObjectState
}

// Deactivates reports whether p removes its entity or object from the exercise.
func Deactivates(p pdu.Raw) bool {
	if appearance, ok := p.Appearance(); ok {
		return appearance.Deactivated()
	}
	first, stride := objectAppearances(p)
	if first == 0 || first >= len(p) {
		return false
	}
	for at := first; at < len(p); at += stride {
		if p[at]&objectDeactivated == 0 {
			return false
		}
	}
	return true
}

// Deactivate changes p in place so that it removes its entity or object. It
// reports false for PDUs of other things, which have no such signal.
func Deactivate(p pdu.Raw) bool {
	first, stride := objectAppearances(p)
	if first == 0 {
		return p.SetDeactivated()
	}
	for at := first; at < len(p); at += stride {
		p[at] |= objectDeactivated
	}
	return true
}

// objectDeactivated is bit 11 of an object's general appearance, as it lies in
// the first of that field's two bytes.
const objectDeactivated = 1 << 3

// objectAppearances returns where the general appearance lies in an object's
// PDU, or zero for other PDUs. A linear object has one for each segment.
func objectAppearances(p pdu.Raw) (first, stride int) {
	switch p.Type() {
	case pdu.TypePointObjectState:
		return 72, len(p)
	case pdu.TypeLinearObjectState:
		return 42, 64
	case pdu.TypeArealObjectState:
		return 36, len(p)
	}
	return 0, 0
}
