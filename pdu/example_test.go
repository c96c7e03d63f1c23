package pdu_test

import (
	"fmt"

	"hotwash/pdu"
)

func Example() {
	// Bundle two PDUs, and lose the end of the datagram.
	tank := pdu.EntityState{ID: pdu.ID{Site: 1, Application: 2, Number: 3}, Marking: pdu.NewMarking("A21")}
	datagram := tank.Append(nil)
	datagram = (&pdu.Fire{Shooter: tank.ID}).Append(datagram)[:200]

	raws, err := pdu.Split(nil, datagram)
	var state pdu.EntityState
	for _, r := range raws {
		if r.Type() == pdu.TypeEntityState && state.Unmarshal(r) == nil {
			fmt.Println(state.ID, state.Marking, state.Appearance.Damage())
		}
	}
	fmt.Println(err)
	// Output:
	// 1:2:3 A21 none
	// byte 144: Fire PDU: have 56 bytes, need 96: truncated
}

func ExampleRaw_MapIDs() {
	state := pdu.EntityState{ID: pdu.ID{Site: 1, Application: 2, Number: 3}, Velocity: pdu.Vector{10, 0, 0}}
	r := pdu.Raw(state.Append(nil))

	// Replay at half speed, as site 50.
	r.MapIDs(func(id pdu.ID) pdu.ID {
		id.Site = 50
		return id
	})
	r.ScaleRates(0.5)

	if err := state.Unmarshal(r); err == nil {
		fmt.Println(state.ID, state.Velocity)
	}
	// Output: 50:2:3 [5 0 0]
}
