//go:build system && linux

package packaging

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"hotwash/internal/testkit"
)

const nobody = 65534

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// in runs a program that must succeed in a folder, and returns all that it printed.
func in(t *testing.T, dir string, words ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testkit.Tool(t, words[0]), words[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", words, err, out)
	}
	return string(out)
}

func contains(t *testing.T, what, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%.2000s", what, want, text)
		}
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

// built returns the one file of make dist that matches a pattern.
func built(t *testing.T, pattern string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(testkit.Root(t), "dist", pattern))
	if len(found) != 1 {
		testkit.Missing(t, "dist/"+pattern+", which make dist builds")
	}
	return found[0]
}

// publicDir returns a temporary folder that any user can use.
func publicDir(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	must(t, os.Chmod(dir, 0o777))
	return dir
}

// startAsUser starts a program in a new home, not as root, with nothing else on its PATH.
func startAsUser(t *testing.T, program string, args ...string) *testkit.Process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = publicDir(t)
	cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + filepath.Dir(program)}
	if os.Getuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return testkit.StartCmd(t, cmd)
}

func interrupt(t *testing.T, p *testkit.Process) {
	t.Helper()
	must(t, p.Cmd.Process.Signal(syscall.SIGINT))
	if err := p.Wait(); err != nil {
		t.Fatalf("%s: %v\n%s", p.Cmd, err, p.Stderr())
	}
}

func fetch(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

// origin waits for a server's link, and returns it without its path.
func origin(t *testing.T, server *testkit.Process) string {
	t.Helper()
	return server.Expect(t, `review: (http://[\d.:]+)/`)[1]
}

// runDemo does what a new user first does with an installed Hotwash.
func runDemo(t *testing.T, prefix string) {
	t.Helper()
	demo := startAsUser(t, filepath.Join(prefix, "bin", "aar"), "demo", "--no-browser", "--listen", "127.0.0.1:0")
	url := origin(t, demo)
	contains(t, "the page", fetch(t, url), `<script type="module"`)
	contains(t, "the library", fetch(t, url+"/api/v1/recordings"), "search.db", "battle.db")
	interrupt(t, demo)
}
