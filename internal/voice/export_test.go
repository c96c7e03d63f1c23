package voice

// Marks returns how far the parcels so far reach.
func (s *Shipper) Marks() Marks { return s.marks }
