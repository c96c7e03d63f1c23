package pdu

const receiverLen = 36

// Receiver says what a radio is hearing.
//
//	12/6 entity   18/2 radio   20/2 state   24/4 power
//	28/6 transmitter's entity  34/2 transmitter's radio
type Receiver struct {
	Header
	Entity            ID
	Radio             uint16
	State             uint16  // 0 off, 1 idle, 2 receiving
	Power             float32 // dBm
	TransmitterEntity ID
	TransmitterRadio  uint16
}

// receiverShift returns how much earlier the fields from the state on come: one
// library left the radio number out in version 7.
func receiverShift(b []byte) int {
	if b[0] >= 7 && len(b) == receiverLen-2 {
		return 2
	}
	return 0
}

func measureReceiver(b []byte) (int, Quirks) {
	if receiverShift(b) != 0 {
		return len(b), QuirkReceiverNoRadio
	}
	return receiverLen, 0
}

// Unmarshal decodes one PDU.
func (r *Receiver) Unmarshal(b []byte) error {
	if err := r.open(b, TypeReceiver, TypeReceiver); err != nil {
		return err
	}
	r.Entity, r.Radio = idAt(b, 12), 0
	shift := receiverShift(b)
	if shift == 0 {
		r.Radio = u16(b, 18)
	}
	r.State, r.Power = u16(b, 20-shift), f32(b, 24-shift)
	r.TransmitterEntity, r.TransmitterRadio = idAt(b, 28-shift), u16(b, 34-shift)
	return nil
}

// Append encodes the PDU onto dst.
func (r *Receiver) Append(dst []byte) []byte {
	w := r.begin(dst, TypeReceiver)
	w.id(r.Entity)
	w.u16(r.Radio)
	w.u16(r.State)
	w.pad(2)
	w.f32(r.Power)
	w.id(r.TransmitterEntity)
	w.u16(r.TransmitterRadio)
	return w.end()
}
