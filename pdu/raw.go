package pdu

// Raw is one PDU as it is on the wire, at least a header long, as Split returns
// it. Its methods stay within bounds whether or not the body passes Check.
//
// The methods that change it write in place, so copy bytes that are shared.
type Raw []byte

// Version returns the protocol version.
func (r Raw) Version() uint8 { return r[0] }

// Exercise returns the exercise ID.
func (r Raw) Exercise() uint8 { return r[1] }

// Type returns the PDU's type.
func (r Raw) Type() Type { return Type(r[2]) }

// Timestamp returns the sender's timestamp.
func (r Raw) Timestamp() Timestamp { return Timestamp(u32(r, 4)) }

// Header returns the whole header.
func (r Raw) Header() (h Header) {
	h.read(r)
	return h
}

// ID returns the PDU's first ID field: the entity that it describes, the shooter
// or the originator. It is false for the Live Entity family, whose IDs have
// another form, for unknown types, and for a PDU cut short.
func (r Raw) ID() (ID, bool) {
	at := 12
	switch t := r.Type(); {
	case t == TypeIntercomControl:
		at = 14
	case t == TypeAttribute:
		at = 32
	case !t.Known() || t.Family() == FamilyLiveEntity:
		return ID{}, false
	}
	if len(r) < at+idLen {
		return ID{}, false
	}
	return idAt(r, at), true
}

// Appearance returns the appearance in an Entity State or Entity State Update,
// without decoding the rest. It is false for other PDUs.
func (r Raw) Appearance() (Appearance, bool) {
	at := r.appearanceAt()
	if at == 0 {
		return 0, false
	}
	return Appearance(u32(r, at)), true
}

func (r Raw) appearanceAt() int {
	switch t := r.Type(); {
	case t == TypeEntityState && len(r) >= entityStateLen:
		return 84
	case t == TypeEntityStateUpdate && len(r) >= entityStateUpdateLen:
		return 68
	}
	return 0
}
