package recorder

import (
	"context"
	"errors"
	"fmt"
	"os"

	"hotwash/archive"
	"hotwash/pdu"
)

// Rebuild says what Reindex is to do.
type Rebuild struct {
	// From is where the change begins. The zero key means the very start.
	From archive.Key
	// Counts also has the PDUs, defects and entities counted again.
	Counts   bool
	Settings map[string][]byte // stored first; an empty value removes one
	Warn     func(string)
}

// Reindex builds what is derived again from the stored datagrams, and leaves
// what people wrote. If ctx ends it early, the archive says that it is stale.
func Reindex(ctx context.Context, path string, job Rebuild) error {
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("open %s: %w", path, errors.Unwrap(err))
	}
	r, err := open(path, Options{WriteOptions: archive.WriteOptions{Append: true}, Settings: job.Settings, Warn: job.Warn})
	if err != nil {
		return err
	}
	if err := r.rebuild(ctx, job); err != nil {
		_ = r.release() // the first error is the cause
		return err
	}
	return r.Close(0)
}

func (r *Recorder) rebuild(ctx context.Context, job Rebuild) error {
	state, err := r.reader.State()
	if err != nil {
		return err
	}
	if job.From == (archive.Key{}) {
		job.From = archive.First()
	}
	r.derived.rewind(job.From)
	if state.Stale {
		r.derived.rewind(archive.Before(state.StaleFrom))
	}
	if job.Counts {
		if err := r.recount(ctx, state.Start); err != nil {
			return err
		}
	}
	return r.derived.catchUpAll(ctx)
}

// recount replaces the tallies in one commit, so a failure leaves the old ones.
func (r *Recorder) recount(ctx context.Context, start archive.Time) error {
	err := r.reader.Datagrams(ctx, archive.First(), archive.Last(), func(d *archive.Datagram) error {
		var defect error
		switch r.pdus, defect = pdu.Split(r.pdus[:0], d.Payload); {
		case d.Time < start:
			r.tally.carry(d, r.pdus)
		case !d.Copy:
			r.tally.add(d, r.pdus, defect, 1)
		}
		return nil
	})
	if err == nil {
		r.w.ClearCounts()
		r.tally.flush(r.w, true)
	}
	return err
}
