package pdu

import "errors"

// PDU is a pointer to any of this package's PDU structs.
type PDU interface {
	// Unmarshal decodes b, which holds one PDU as Split returns it.
	Unmarshal(b []byte) error
	// Append encodes the PDU onto dst. It adds nothing if the PDU is too large.
	Append(dst []byte) []byte
}

// ErrTooLarge means that a list, or a whole PDU, is too long for the field that counts it.
var ErrTooLarge = errors.New("too large for a PDU")

// Marshal encodes p into a new buffer.
func Marshal(p PDU) ([]byte, error) {
	b := p.Append(nil)
	if len(b) == 0 {
		return nil, ErrTooLarge
	}
	return b, nil
}

// Decode returns r as a new struct of its type, or as an *Opaque if the type has
// none. The result may alias r. For bulk traffic, Unmarshal into a struct of your own.
func Decode(r Raw) (PDU, error) {
	if len(r) < HeaderLen {
		return nil, r.Check()
	}
	p := New(r.Type())
	if err := p.Unmarshal(r); err != nil {
		return nil, err
	}
	return p, nil
}

// New returns an empty struct that decodes and encodes type t.
func New(t Type) PDU {
	h := Header{Type: t, Family: t.Family()}
	switch t {
	case TypeEntityState:
		return &EntityState{Header: h}
	case TypeEntityStateUpdate:
		return &EntityStateUpdate{Header: h}
	case TypeFire:
		return &Fire{Header: h}
	case TypeDetonation:
		return &Detonation{Header: h}
	case TypeCollision:
		return &Collision{Header: h}
	case TypeCollisionElastic:
		return &CollisionElastic{Header: h}
	case TypeServiceRequest:
		return &ServiceRequest{Header: h}
	case TypeResupplyOffer, TypeResupplyReceived:
		return &Resupply{Header: h}
	case TypeResupplyCancel:
		return &ResupplyCancel{Header: h}
	case TypeRepairComplete:
		return &RepairComplete{Header: h}
	case TypeRepairResponse:
		return &RepairResponse{Header: h}
	case TypeCreateEntity, TypeCreateEntityR:
		return &CreateEntity{Header: h}
	case TypeRemoveEntity, TypeRemoveEntityR:
		return &RemoveEntity{Header: h}
	case TypeStartResume, TypeStartResumeR:
		return &StartResume{Header: h}
	case TypeStopFreeze, TypeStopFreezeR:
		return &StopFreeze{Header: h}
	case TypeAcknowledge, TypeAcknowledgeR:
		return &Acknowledge{Header: h}
	case TypeActionRequest, TypeActionRequestR:
		return &ActionRequest{Header: h}
	case TypeActionResponse, TypeActionResponseR:
		return &ActionResponse{Header: h}
	case TypeDataQuery, TypeDataQueryR:
		return &DataQuery{Header: h}
	case TypeSetData, TypeSetDataR:
		return &SetData{Header: h}
	case TypeData, TypeDataR:
		return &Data{Header: h}
	case TypeEventReport, TypeEventReportR:
		return &EventReport{Header: h}
	case TypeComment, TypeCommentR:
		return &Comment{Header: h}
	case TypeEmission:
		return &Emission{Header: h}
	case TypeDesignator:
		return &Designator{Header: h}
	case TypeIFF:
		return &IFF{Header: h}
	case TypeTransmitter:
		return &Transmitter{Header: h}
	case TypeSignal, TypeIntercomSignal:
		return &Signal{Header: h}
	case TypeReceiver:
		return &Receiver{Header: h}
	case TypeAggregateState:
		return &AggregateState{Header: h}
	}
	return &Opaque{Header: h}
}

// Opaque is a PDU of any type with its body left as bytes. Unmarshal and then
// Append give back what came in, so Append takes the header's Family as it is.
type Opaque struct {
	Header
	// Spare is bytes 10 and 11 of the header, which the Live Entity family and
	// private types use in their own ways. In version 7, Status is the first.
	Spare [2]byte
	Body  []byte
}

// Unmarshal reads the header. Body aliases b: copy it to keep it.
func (o *Opaque) Unmarshal(b []byte) error {
	if err := Raw(b).checkFrame(); err != nil {
		return err
	}
	o.read(b)
	o.Spare, o.Body = [2]byte(b[10:]), view(b, HeaderLen, len(b)-HeaderLen)
	return nil
}

// Append encodes the PDU onto dst.
func (o *Opaque) Append(dst []byte) []byte {
	w := o.begin(dst, o.Type)
	header := w.b[w.start:]
	header[3], header[11] = uint8(o.Family), o.Spare[1]
	if o.version() < 7 {
		header[10] = o.Spare[0]
	}
	w.bytes(o.Body)
	return w.end()
}
