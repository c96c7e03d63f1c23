package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

var built struct {
	once sync.Once
	out  []byte
	err  error
}

// Command returns the path of capture, replay or aar, built from the present
// source. They go in .tools/test-bin, where Go relinks only what has changed.
func Command(t testing.TB, name string) string {
	t.Helper()
	root := Root(t)
	dir := filepath.Join(root, ".tools", "test-bin")
	built.once.Do(func() { built.out, built.err = build(root, dir) })
	if built.err != nil {
		t.Fatalf("build the commands: %v\n%s", built.err, built.out)
	}
	return filepath.Join(dir, name)
}

func build(root, dir string) ([]byte, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	// Packages are tested in parallel processes, which must not link at once.
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	cmd := exec.Command("go", "build", "-o", dir+string(filepath.Separator), "./cmd/...")
	cmd.Dir = root
	return cmd.CombinedOutput()
}
