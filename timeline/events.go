package timeline

import (
	"context"
	"errors"

	"hotwash/archive"
	"hotwash/pdu"
)

// ErrNoEvent says that there is no event further on in the direction asked.
var ErrNoEvent = errors.New("no more events in that direction")

// EventFinder returns the time of the first event after from, or in reverse the
// last one before it. It returns ErrNoEvent if there is none.
type EventFinder func(ctx context.Context, from archive.Time, reverse bool) (archive.Time, error)

// PDUEvents finds the Fire, Detonation and Collision PDUs of a recording, by
// reading through it.
func PDUEvents(r *archive.Reader) EventFinder {
	return func(ctx context.Context, from archive.Time, reverse bool) (archive.Time, error) {
		cursor := r.Cursor(archive.After(from))
		move := cursor.Next
		if reverse {
			cursor.Seek(archive.Before(from))
			move = cursor.Prev
		}
		var pdus []pdu.Raw
		for d, ok := move(); ok; d, ok = move() {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			pdus, _ = pdu.Split(pdus[:0], d.Payload)
			for _, p := range pdus {
				switch p.Type() {
				case pdu.TypeFire, pdu.TypeDetonation, pdu.TypeCollision, pdu.TypeCollisionElastic:
					return d.Time, nil
				}
			}
		}
		if err := cursor.Err(); err != nil {
			return 0, err
		}
		return 0, ErrNoEvent
	}
}
