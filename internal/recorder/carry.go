package recorder

import (
	"context"

	"hotwash/archive"
	"hotwash/pdu"
	"hotwash/timeline"
)

// Standing returns the PDUs that rebuild all that stands at a time, which is not
// before the last datagram added.
func (r *Recorder) Standing(at archive.Time) ([]archive.Datagram, error) {
	if err := r.derived.catchUpAll(context.Background()); err != nil {
		return nil, err
	}
	return r.keyframes.world.Standing(at), nil
}

// StandingIn returns the PDUs that rebuild all that stands in an archive just
// before a time.
func StandingIn(_ context.Context, r *archive.Reader, at archive.Time) ([]archive.Datagram, error) {
	player, err := timeline.NewPlayer(r, archive.Before(at))
	if err != nil {
		return nil, err
	}
	return player.World().Standing(at), nil
}

// Carry stores what stood before this recording began, so that a later part of
// an exercise opens alone with all of it. Call it before Add, in a recording
// with a Start. The datagrams keep their times, or else come just before Start.
func (r *Recorder) Carry(standing []archive.Datagram) error {
	if len(standing) == 0 {
		return nil
	}
	span, _ := r.w.Span()
	stream := r.w.OpenStream(archive.Stream{Kind: archive.StreamCarried, LossKnown: true})
	for _, d := range standing {
		d.Stream, d.Time = stream, min(d.Time, span.Start-1)
		if err := r.w.Append(&d); err != nil {
			return err
		}
		r.pdus, _ = pdu.Split(r.pdus[:0], d.Payload)
		r.tally.carry(&d, r.pdus)
		r.derived.add(&d, r.pdus)
	}
	return nil
}

// carry lists a carried datagram's entities, and counts nothing.
func (t *tally) carry(d *archive.Datagram, pdus []pdu.Raw) {
	for _, p := range pdus {
		t.sight(d.Time, p, 1)
	}
}
