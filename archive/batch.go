package archive

import (
	"net/netip"
	"slices"
	"sort"
)

// A batch is a run of datagrams in memory: a block being filled, a decoded
// block or keyframe, or a cursor's window. It only grows, so a copy of the
// struct is a stable view. Its bulk holds no pointers, to spare the collector.
type batch struct {
	entries []entry
	flows   []flow
	bytes   []byte
}

type entry struct {
	time       Time
	seq        uint64
	start, end uint32 // of the payload in batch.bytes
	flow       uint32
}

// A flow is what many datagrams have in common.
type flow struct {
	source, destination netip.AddrPort
	stream              uint32
	copy                bool
}

// entrySize and flowSize are what a datagram and a flow cost beside payloads.
const (
	entrySize = 32
	flowSize  = 72
)

func (b *batch) size() int {
	return len(b.bytes) + entrySize*len(b.entries) + flowSize*len(b.flows)
}

func (b *batch) keyOf(e *entry) Key { return Key{e.time, b.flows[e.flow].stream, e.seq} }

func (b *batch) key(i int) Key { return b.keyOf(&b.entries[i]) }

func (b *batch) payload(e *entry) []byte { return b.bytes[e.start:e.end:e.end] }

// get fills d with datagram i, whose payload aliases the batch.
func (b *batch) get(i int, d *Datagram) {
	e := &b.entries[i]
	f := &b.flows[e.flow]
	d.Time, d.Stream, d.Seq = e.time, f.stream, e.seq
	d.Source, d.Destination, d.Copy = f.source, f.destination, f.copy
	d.Payload = b.payload(e)
}

func (b *batch) datagrams() []Datagram {
	all := make([]Datagram, len(b.entries))
	for i := range all {
		b.get(i, &all[i])
	}
	return all
}

// timeRange returns the earliest and latest time, as a clock corrects them.
func (b *batch) timeRange(clock Clock) (from, to Time) {
	from, to = maxTime, minTime
	for i := range b.entries {
		t := clock.Correct(b.entries[i].time)
		from, to = min(from, t), max(to, t)
	}
	return from, to
}

// slice returns a view of datagrams i up to j.
func (b *batch) slice(i, j int) batch { return batch{b.entries[i:j], b.flows, b.bytes} }

// sort puts the datagrams in key order.
func (b *batch) sort() {
	compare := func(x, y entry) int { return b.keyOf(&x).Compare(b.keyOf(&y)) }
	for i := 1; i < len(b.entries); i++ {
		if x, y := &b.entries[i-1], &b.entries[i]; x.time >= y.time && compare(*x, *y) > 0 {
			slices.SortFunc(b.entries, compare)
			return
		}
	}
}

// search returns the index of the first datagram at or after k in a sorted batch.
func (b *batch) search(k Key) int {
	return sort.Search(len(b.entries), func(i int) bool { return b.key(i).Compare(k) >= 0 })
}

// A builder fills a batch.
type builder struct {
	batch
	flowIndex map[flow]uint32
	// likely holds, by a quick hash of the source, the flow that it last had.
	likely [64]uint32
}

// add copies d to the end of the batch.
func (b *builder) add(d *Datagram) {
	f := flow{d.Source, d.Destination, d.Stream, d.Copy}
	likely := &b.likely[(uint(d.Source.Addr().As16()[15])+uint(d.Source.Port()))%uint(len(b.likely))]
	if int(*likely) >= len(b.flows) || b.flows[*likely] != f {
		*likely = b.number(f)
	}
	start := uint32(len(b.bytes))
	b.bytes = append(b.bytes, d.Payload...)
	b.entries = append(b.entries, entry{d.Time, d.Seq, start, uint32(len(b.bytes)), *likely})
}

// number returns the index of a flow, which it adds if that is new.
func (b *builder) number(f flow) uint32 {
	i, ok := b.flowIndex[f]
	if !ok {
		if b.flowIndex == nil {
			b.flowIndex = map[flow]uint32{}
		}
		i = uint32(len(b.flows))
		b.flows = append(b.flows, f)
		b.flowIndex[f] = i
	}
	return i
}

// reset empties the batch and keeps its memory, which no view may still use.
func (b *builder) reset() {
	b.batch = batch{b.entries[:0], b.flows[:0], b.bytes[:0]}
	clear(b.flowIndex)
}
