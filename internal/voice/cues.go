package voice

import (
	"context"
	"time"

	"hotwash/archive"
	"hotwash/vox"
)

// cueSpacing is the least time between two cues of a kind. Without it a volley
// would drown the speech.
const cueSpacing = 80 * time.Millisecond

var cueOf = map[archive.EventKind]vox.Cue{
	archive.EventShot: vox.CueShot, archive.EventDetonation: vox.CueDetonation, archive.EventCollision: vox.CueCollision,
	archive.EventObject: vox.CueObject, archive.EventPaint: vox.CueObject,
}

// cueReader supplies a cue for each chosen event.
type cueReader struct {
	r    *archive.Reader
	want func(*archive.Event) bool
	done archive.Time
	last map[vox.Cue]archive.Time
}

func (c *cueReader) supply(ctx context.Context, until archive.Time, add func(vox.Sound)) error {
	if c.want == nil {
		return nil
	}
	if c.last == nil {
		c.last = map[vox.Cue]archive.Time{}
	}
	filter := archive.EventFilter{From: c.done, To: until - 1}
	c.done = until
	return c.r.Events(ctx, filter, func(e *archive.Event) error {
		cue, ok := cueOf[e.Kind]
		if last, heard := c.last[cue]; ok && c.want(e) && (!heard || e.At.Sub(last) >= cueSpacing) {
			c.last[cue] = e.At
			add(cue.Sound(clock(e.At)))
		}
		return nil
	})
}
