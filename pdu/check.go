package pdu

// Check reports whether the body fits its type's layout, which is exactly when
// Unmarshal succeeds. Types that this package does not decode always pass.
// It does not allocate for a sound PDU.
func (r Raw) Check() error {
	_, err := r.Inspect()
	return err
}

// Inspect is Check that also returns the quirks of a PDU that passes, at no
// further cost.
func (r Raw) Inspect() (Quirks, error) {
	if len(r) >= entityStateLen && r.Type() == TypeEntityState && len(r) == entityStateLen+int(r[19])*parameterLen && framedLen(r) == len(r) {
		return 0, nil // most of all traffic
	}
	if err := r.checkFrame(); err != nil {
		return 0, err
	}
	need, quirks := r.measure()
	if need > len(r) {
		return 0, misfit(r, need, ErrShortBody)
	}
	if len(r) > roundUp(need, bundleAlign) {
		if r.excessIsFatal(need) {
			return 0, misfit(r, need, ErrLongBody)
		}
		quirks |= QuirkExtraBytes
	}
	if int(u16(r, lengthAt)) < len(r) {
		quirks |= QuirkShortLength
	}
	return quirks, nil
}

// checkFrame guards against bytes that did not come through Split.
func (r Raw) checkFrame() error {
	if framedLen(r) == 0 {
		return framingError(r, 0)
	}
	return nil
}

// fixedLens holds the size of each decoded type whose size never varies.
var fixedLens = [256]uint8{
	TypeFire:             96,
	TypeCollision:        60,
	TypeCollisionElastic: 100,
	TypeResupplyCancel:   24,
	TypeRepairComplete:   28,
	TypeRepairResponse:   28,
	TypeCreateEntity:     28,
	TypeCreateEntityR:    32,
	TypeRemoveEntity:     28,
	TypeRemoveEntityR:    32,
	TypeStartResume:      44,
	TypeStartResumeR:     48,
	TypeStopFreeze:       40,
	TypeStopFreezeR:      40,
	TypeAcknowledge:      32,
	TypeAcknowledgeR:     32,
}

// measure returns how many bytes the PDU's layout and counts call for. Where
// the PDU ends before a count can be read, it is some number above len(r).
func (r Raw) measure() (need int, quirks Quirks) {
	t := r.Type()
	switch t {
	case TypeEntityState, TypeEntityStateUpdate, TypeDetonation:
		at, n := r.parameterSpan()
		return at + n*parameterLen, 0
	case TypeServiceRequest, TypeResupplyOffer, TypeResupplyReceived:
		return suppliesAt + supplyCount(r)*supplyLen, 0
	case TypeEmission:
		return measureEmission(r), 0
	case TypeDesignator:
		return measureDesignator(r), 0
	case TypeIFF:
		return measureIFF(r)
	case TypeTransmitter:
		return measureTransmitter(r)
	case TypeSignal, TypeIntercomSignal:
		return measureSignal(r)
	case TypeReceiver:
		return measureReceiver(r)
	case TypeAggregateState:
		return measureAggregate(r)
	case TypeDataQuery, TypeDataQueryR:
		return measureQuery(r)
	}
	switch {
	case fixedLens[t] != 0:
		return int(fixedLens[t]), 0
	case countsAt[t] != 0:
		_, fit := findDatums(r)
		return fit.end, fit.quirks
	case !t.Known():
		return len(r), QuirkUnknownType
	}
	return len(r), 0
}

// excessIsFatal reports whether bytes beyond need show that the fields are not
// where they should be. Libraries have sent management PDUs with both IDs written
// twice; read as they stand, those would start a trial at a nonsense time.
func (r Raw) excessIsFatal(need int) bool {
	t := r.Type()
	if f := t.Family(); f != FamilyManagement && f != FamilyReliableManagement {
		return false
	}
	return fixedLens[t] != 0 || !allZero(r[need:])
}
