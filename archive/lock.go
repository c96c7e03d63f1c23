package archive

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// A recorder holds a lock on a file beside the archive. The system releases it
// when the process dies, which tells a killed recording from a live one.

func lockPath(path string) string { return resolve(path) + "-lock" }

// lockForWriting takes the recorder's lock. It tries for a moment, because
// readers take the lock briefly to see whether it is held.
func lockForWriting(path string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	lock := flock.New(lockPath(path), flock.SetPermissions(0o644))
	_, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrInUse
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return nil, pathErr.Err // the caller names the archive, not its lock
	}
	return lock, err
}

func unlock(lock *flock.Flock) {
	// Unix must remove the file while it is held, and Windows cannot.
	removed := os.Remove(lock.Path()) == nil
	lock.Close()
	if !removed {
		os.Remove(lock.Path())
	}
}

// beingWritten reports whether a recorder holds the archive.
func beingWritten(path string) bool {
	lock := flock.New(lockPath(path), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
