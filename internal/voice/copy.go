package voice

import (
	"context"
	"slices"
	"time"

	"hotwash/archive"
	"hotwash/internal/soundfile"
)

// copyStep is how much of a microphone is copied in one commit.
const copyStep = time.Minute

// CopyMics copies the microphones' sound and clips from one time up to another
// into a second archive, and commits. What crosses either end is cut there.
// Radio clips need no copying: the recorder derives them.
func CopyMics(ctx context.Context, r *archive.Reader, w *archive.Writer, from, to archive.Time) error {
	mics, err := r.Mics()
	if err != nil {
		return err
	}
	for _, mic := range mics {
		w.PutMic(mic)
		if err := copySound(ctx, r, w, mic.Channel, from, to); err != nil {
			return err
		}
	}
	var clips []archive.Clip
	err = r.EachClip(from, to, func(c *archive.Clip) error {
		if c.Source == archive.SourceMic {
			c.ID = w.NewClipID()
			clips = append(clips, cutClip(*c, from, to))
		}
		return nil
	})
	if err != nil {
		return err
	}
	w.PutClips(clips)
	return w.Commit()
}

func copySound(ctx context.Context, r *archive.Reader, w *archive.Writer, channel string, from, to archive.Time) error {
	for at, more := from, true; more && at < to; {
		end := min(to, at.Add(copyStep))
		stored, err := r.MicSound(channel, at, end)
		if err != nil {
			return err
		}
		for _, s := range stored {
			if s.Start < at && at != from {
				continue // the last step took it
			}
			if err := putWithin(w, s, from, to); err != nil {
				return err
			}
		}
		if err := w.Commit(); err != nil {
			return err
		}
		if at, more, err = r.NextMicSound(channel, end); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

func putWithin(w *archive.Writer, s archive.MicSound, from, to archive.Time) error {
	if s.Start < from || s.End > to {
		sound, err := decodeSound(s)
		if err != nil {
			return err
		}
		if sound = sound.Within(SpanOf(from, to)); len(sound.Samples) == 0 {
			return nil
		}
		s.Start, s.End = archive.Time(sound.Start), archive.Time(sound.End)
		if s.FLAC, err = soundfile.EncodeFLAC(sound.Samples, sound.Rate); err != nil {
			return err
		}
	}
	w.PutMicSound(s)
	w.Cover(max(s.Start, from))
	w.Cover(min(s.End, to))
	return nil
}

// cutClip returns the part of a clip from one time up to another.
func cutClip(c archive.Clip, from, to archive.Time) archive.Clip {
	c.Start, c.End = max(c.Start, from), min(c.End, to)
	c.Speech = slices.DeleteFunc(c.Speech, func(s archive.Interval) bool { return s.End <= from || s.Start >= to })
	for i, s := range c.Speech {
		c.Speech[i] = archive.Interval{Start: max(s.Start, from), End: min(s.End, to)}
	}
	return c
}
