package pdu

import "iter"

// MapIDs rewrites every ID in the PDU, whatever its type: entities, objects,
// events, and simulation addresses, which f sees as IDs with number 0. Map site
// and application alike for all of them, or a Detonation loses its Fire.
//
// Any part of an ID that is 0 or All means none or everyone, and is kept whatever
// f returns. IDs inside datum values, record sets and Signal data cannot be
// found, and the Live Entity family's short IDs are left alone.
func (r Raw) MapIDs(f func(ID) ID) {
	r.walkIDs(func(at int, role idRole) {
		old := ID{Site: u16(r, at), Application: u16(r, at+2)}
		if role != roleAddress {
			old.Number = u16(r, at+4)
		}
		if old.IsZero() {
			return
		}
		mapped := f(old)
		if !reserved(old.Site) {
			putU16(r, at, mapped.Site)
		}
		if !reserved(old.Application) {
			putU16(r, at+2, mapped.Application)
		}
		if role != roleAddress && !reserved(old.Number) {
			putU16(r, at+4, mapped.Number)
		}
	})
}

func reserved(part uint16) bool { return part == 0 || part == All }

// Entities yields the entities and objects that the PDU names in any role, in
// wire order. It leaves out event IDs and the zero ID.
func (r Raw) Entities() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		more := true
		r.walkIDs(func(at int, role idRole) {
			if more && role == roleEntity && !idAt(r, at).IsZero() {
				more = yield(idAt(r, at))
			}
		})
	}
}

type idRole uint8

const (
	roleEntity idRole = iota
	roleEvent
	roleAddress // site and application only
)

type idField struct {
	at   int
	role idRole
}

// idFields lists each type's IDs at fixed offsets, in wire order.
var idFields = func() (table [256][]idField) {
	add := func(role idRole, offsets []int, types ...Type) {
		for _, t := range types {
			for _, at := range offsets {
				table[t] = append(table[t], idField{at, role})
			}
		}
	}
	for t := range TypeAttribute {
		switch t.Family() {
		case FamilyLogistics, FamilyManagement, FamilyReliableManagement:
			add(roleEntity, []int{12, 18}, t)
		}
	}
	add(roleEntity, []int{12}, TypeEntityState, TypeEntityStateUpdate, TypeEmission, TypeTransmitter,
		TypeSignal, TypeReceiver, TypeIFF, TypeUnderwaterAcoustic, TypeSupplementalEmission,
		TypeIntercomSignal, TypeAggregateState, TypeIsGroupOf, TypeMinefieldState,
		TypeEnvironmentalProcess, TypeGriddedData, TypeDirectedEnergyFire, TypeEntityDamageStatus)
	add(roleEntity, []int{12, 18}, TypeCollision, TypeCollisionElastic, TypeIsPartOf,
		TypeMinefieldQuery, TypeMinefieldData, TypeMinefieldResponseNACK,
		TypePointObjectState, TypeLinearObjectState, TypeArealObjectState)
	add(roleEntity, []int{12, 18, 24}, TypeFire, TypeDetonation)
	add(roleEntity, []int{12, 20}, TypeDesignator)
	add(roleEntity, []int{14, 26}, TypeIntercomControl)
	add(roleEntity, []int{12, 18, 30}, TypeTransferOwnership)
	add(roleEntity, []int{12, 18, 40, 46}, TypeIOAction)
	add(roleEntity, []int{12, 22, 28}, TypeIOReport)
	add(roleEvent, []int{18}, TypeEmission, TypeIFF, TypeUnderwaterAcoustic, TypeDirectedEnergyFire)
	add(roleEvent, []int{24}, TypeCollision, TypeCollisionElastic)
	add(roleEvent, []int{30}, TypeFire, TypeDetonation)
	add(roleAddress, []int{12}, TypeAttribute)
	add(roleAddress, []int{76, 80}, TypePointObjectState)
	add(roleAddress, []int{28, 32}, TypeLinearObjectState)
	add(roleAddress, []int{40, 44}, TypeArealObjectState)
	return table
}()

// walkIDs calls visit with the offset of each ID that lies wholly within the PDU.
func (r Raw) walkIDs(visit func(at int, role idRole)) {
	run := func(at, n, stride int, role idRole) {
		size := idLen
		if role == roleAddress {
			size = 4
		}
		for ; n > 0 && at+size <= len(r); at, n = at+stride, n-1 {
			visit(at, role)
		}
	}
	one := func(at int, role idRole) { run(at, 1, 0, role) }

	for _, f := range idFields[r.Type()] {
		one(f.at, f.role)
	}
	switch r.Type() {
	case TypeEntityState, TypeEntityStateUpdate, TypeDetonation:
		for at, n := r.parameterSpan(); n > 0 && at < len(r); at, n = at+parameterLen, n-1 {
			if r[at] == parameterSeparation || r[at] == parameterAssociation {
				one(at+4, roleEntity)
			}
		}
	case TypeReceiver:
		one(28-receiverShift(r), roleEntity)
	case TypeEmission:
		walkEmission(r, func(at, targets int) { run(at, targets, beamTargetLen, roleEntity) })
	case TypeIFF:
		walkLayers(r, func(at, size int) {
			if layer := r[at]; layer >= 3 && layer <= 5 && size >= layerHeaderLen+4 {
				one(at+layerHeaderLen, roleAddress)
			}
		})
	case TypeAggregateState:
		if len(r) >= aggregateMembersAt {
			run(aggregateMembersAt, aggregateMembers(r), idLen, roleEntity)
		}
	case TypeEntityDamageStatus:
		walkDamageEvents(r, func(at int) { one(at, roleEvent) })
	case TypeAttribute:
		walkAttributeSets(r, func(at int) { one(at, roleEntity) })
	}
}

// walkAttributeSets visits the ID that starts each record set of an Attribute PDU.
//
//	30/2 set count   32/… sets, each:   +0/6 entity   +6/2 record count   +8/… records
func walkAttributeSets(b []byte, visit func(at int)) {
	at := 32
	if len(b) < at {
		return
	}
	for sets := u16(b, 30); sets > 0 && at+8 <= len(b); sets-- {
		visit(at)
		records := u16(b, at+6)
		for at += 8; records > 0; records-- {
			size := recordLen(b, at)
			if size == 0 {
				return
			}
			at += size
		}
	}
}

// walkDamageEvents visits the fire event in each directed energy record of an
// Entity Damage Status PDU.
//
//	22/2 record count   24/… records; one of type 4500 has the event at +32
func walkDamageEvents(b []byte, visit func(at int)) {
	const directedEnergy, eventAt = 4500, 32
	at := 24
	if len(b) < at {
		return
	}
	for range u16(b, 22) {
		size := recordLen(b, at)
		if size == 0 {
			return
		}
		if u32(b, at) == directedEnergy && size >= eventAt+idLen {
			visit(at + eventAt)
		}
		at += size
	}
}
