package pdu

const (
	suppliesAt = 28
	supplyLen  = 12
)

// Supply is an amount of one kind of stores.
//
//	+0/8 type   +8/4 quantity
type Supply struct {
	Type     EntityType
	Quantity float32
}

func supplyCount(r Raw) int {
	switch {
	case len(r) < suppliesAt:
		return 0
	case r.Type() == TypeServiceRequest:
		return int(r[25])
	}
	return int(r[24])
}

func appendSupplies(dst []Supply, r Raw) []Supply {
	for i := range supplyCount(r) {
		at := suppliesAt + i*supplyLen
		dst = append(dst, Supply{entityTypeAt(r, at), f32(r, at+8)})
	}
	return dst
}

func (w *writer) supplies(supplies []Supply) {
	for _, s := range supplies {
		w.entityType(s.Type)
		w.f32(s.Quantity)
	}
}

// ServiceRequest asks for supplies or repair.
//
//	12/6 requester   18/6 servicer   24/1 service   25/1 count   28/12n supplies
type ServiceRequest struct {
	Header
	Requester, Servicer ID
	Service             uint8 // 1 resupply, 2 repair, 3 and 4 aerial refuelling
	Supplies            []Supply
}

// Unmarshal decodes one PDU. Supplies is reused.
func (s *ServiceRequest) Unmarshal(b []byte) error {
	if err := s.open(b, TypeServiceRequest, TypeServiceRequest); err != nil {
		return err
	}
	s.Requester, s.Servicer, s.Service = idAt(b, 12), idAt(b, 18), b[24]
	s.Supplies = appendSupplies(s.Supplies[:0], b)
	return nil
}

// Append encodes the PDU onto dst.
func (s *ServiceRequest) Append(dst []byte) []byte {
	w := s.begin(dst, TypeServiceRequest)
	w.id(s.Requester, s.Servicer)
	w.u8(s.Service)
	w.count8(len(s.Supplies))
	w.pad(2)
	w.supplies(s.Supplies)
	return w.end()
}

// Resupply is a Resupply Offer or, with Header.Type set to TypeResupplyReceived,
// the receipt for one.
//
//	12/6 receiver   18/6 supplier   24/1 count   28/12n supplies
type Resupply struct {
	Header
	Receiver, Supplier ID
	Supplies           []Supply
}

// Unmarshal decodes one PDU of either type. Supplies is reused.
func (r *Resupply) Unmarshal(b []byte) error {
	if err := r.open(b, TypeResupplyOffer, TypeResupplyReceived); err != nil {
		return err
	}
	r.Receiver, r.Supplier = idAt(b, 12), idAt(b, 18)
	r.Supplies = appendSupplies(r.Supplies[:0], b)
	return nil
}

// Append encodes the PDU onto dst.
func (r *Resupply) Append(dst []byte) []byte {
	w := r.begin(dst, r.choose(TypeResupplyOffer, TypeResupplyReceived))
	w.id(r.Receiver, r.Supplier)
	w.count8(len(r.Supplies))
	w.pad(3)
	w.supplies(r.Supplies)
	return w.end()
}

// ResupplyCancel calls off a resupply.
//
//	12/6 receiver   18/6 supplier
type ResupplyCancel struct {
	Header
	Receiver, Supplier ID
}

// Unmarshal decodes one PDU.
func (r *ResupplyCancel) Unmarshal(b []byte) error {
	if err := r.open(b, TypeResupplyCancel, TypeResupplyCancel); err != nil {
		return err
	}
	r.Receiver, r.Supplier = idAt(b, 12), idAt(b, 18)
	return nil
}

// Append encodes the PDU onto dst.
func (r *ResupplyCancel) Append(dst []byte) []byte {
	w := r.begin(dst, TypeResupplyCancel)
	w.id(r.Receiver, r.Supplier)
	return w.end()
}

// RepairComplete says which repair has been made.
//
//	12/6 receiver   18/6 repairer   24/2 repair   26/2 padding
type RepairComplete struct {
	Header
	Receiver, Repairer ID
	Repair             uint16
}

// Unmarshal decodes one PDU.
func (r *RepairComplete) Unmarshal(b []byte) error {
	if err := r.open(b, TypeRepairComplete, TypeRepairComplete); err != nil {
		return err
	}
	r.Receiver, r.Repairer, r.Repair = idAt(b, 12), idAt(b, 18), u16(b, 24)
	return nil
}

// Append encodes the PDU onto dst.
func (r *RepairComplete) Append(dst []byte) []byte {
	w := r.begin(dst, TypeRepairComplete)
	w.id(r.Receiver, r.Repairer)
	w.u16(r.Repair)
	w.pad(2)
	return w.end()
}

// RepairResponse answers a Repair Complete.
//
//	12/6 receiver   18/6 repairer   24/1 result   25/3 padding
type RepairResponse struct {
	Header
	Receiver, Repairer ID
	Result             uint8
}

// Unmarshal decodes one PDU.
func (r *RepairResponse) Unmarshal(b []byte) error {
	if err := r.open(b, TypeRepairResponse, TypeRepairResponse); err != nil {
		return err
	}
	r.Receiver, r.Repairer, r.Result = idAt(b, 12), idAt(b, 18), b[24]
	return nil
}

// Append encodes the PDU onto dst.
func (r *RepairResponse) Append(dst []byte) []byte {
	w := r.begin(dst, TypeRepairResponse)
	w.id(r.Receiver, r.Repairer)
	w.u8(r.Result, 0, 0, 0)
	return w.end()
}
