//go:build system && linux

package packaging

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hotwash/internal/testkit"
)

// A wine runs Windows programs in a folder, with a prefix of its own.
type wine struct {
	t   *testing.T
	dir string
}

func (w wine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), testkit.Tool(w.t, "wine"), append([]string{program}, args...)...)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), "WINEPREFIX="+w.dir+"/prefix", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=")
	return cmd
}

func (w wine) run(program string, args ...string) string {
	w.t.Helper()
	p := testkit.StartCmd(w.t, w.command(program, args...))
	if err := p.Wait(); err != nil {
		w.t.Fatalf("%s %q: %v\n%s", program, args, err, p.Stderr())
	}
	return p.Stdout()
}

func newWine(t *testing.T) wine {
	t.Helper()
	w := wine{t, t.TempDir()}
	must(t, os.Mkdir(w.dir+"/prefix", 0o700))
	// The server and its services outlive a program, and must not hold its pipes.
	server := func(arg string) error {
		cmd := exec.Command(testkit.Tool(t, "wineserver"), arg)
		cmd.Env = w.command("").Env
		return cmd.Run()
	}
	must(t, server("--persistent"))
	t.Cleanup(func() { _, _ = server("--kill"), server("--wait") })
	must(t, w.command("wineboot", "--init").Run())
	in(t, "", "x86_64-w64-mingw32-gcc", "-shared", "-o", w.dir+"/prefix/drive_c/windows/system32/bcryptprimitives.dll",
		"testdata/bcryptprimitives.c", "-ladvapi32")
	return w
}

// buildForWine builds capture and replay without one call in Go's net package,
// which Wine refuses for every UDP socket.
func (w wine) buildForWine() {
	t := w.t
	original := filepath.Join(strings.TrimSpace(in(t, "", "go", "env", "GOROOT")), "src/net/fd_windows.go")
	source := read(t, original)
	patched := strings.Replace(source, "windows.SIO_UDP_NETRESET,", "syscall.SIO_UDP_CONNRESET,", 1)
	if patched == source {
		t.Fatal("Go's net package has changed: see whether Wine still needs this")
	}
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{original: w.dir + "/fd_windows.go"}})
	must(t, err)
	must(t, os.WriteFile(w.dir+"/fd_windows.go", []byte(patched), 0o600))
	must(t, os.WriteFile(w.dir+"/overlay.json", overlay, 0o600))
	in(t, testkit.Root(t), "env", "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=1", "CC=x86_64-w64-mingw32-gcc", "go", "build", "-trimpath",
		"-overlay", w.dir+"/overlay.json", "-ldflags", "-s -w -extldflags -static", "-o", w.dir+"/udp/", "./cmd/capture", "./cmd/replay")
}

func TestSystemWindows_ImportsRecordsReplaysAndServesUnderWine(t *testing.T) {
	packed, err := zip.OpenReader(built(t, "*.zip"))
	must(t, err)
	defer packed.Close()
	w := newWine(t)
	must(t, os.CopyFS(w.dir, packed))
	shipped := strings.TrimSuffix(filepath.Base(built(t, "*.zip")), ".zip") + "/"
	contains(t, "the licences", read(t, w.dir, shipped, "THIRD-PARTY-LICENCES.txt"), "MinGW-w64", "mousetrap")
	must(t, os.Mkdir(w.dir+"/day one", 0o700))
	const imported = `day one\café #1.db`

	pcap := testkit.Capture(t, "convoy.pcap")
	contains(t, "the import", w.run(shipped+"capture.exe", imported, "--read", pcap), "759 datagrams")
	contains(t, "the summary", w.run(shipped+"aar.exe", "summary", "--json", imported), `"shots": 15`, `"kills": 3`)

	w.buildForWine()
	recorder := testkit.StartCmd(t, w.command("udp/capture.exe", "live.db", "--listen", "127.0.0.1:0", "--duration", "10m"))
	to := recorder.Expect(t, `listening on (\S+) `)[1]
	w.run("udp/replay.exe", imported, "--raw", "--speed", "40", "--to", to)
	testkit.Eventually(t, "the recording", func() bool {
		return strings.Contains(w.run(shipped+"aar.exe", "info", "--json", "live.db"), `"datagrams": 759`)
	})
	interrupt(t, recorder)
	contains(t, "the recorder's last word", recorder.Stdout(), "lost unknown")
	w.run(shipped+"aar.exe", "export", "live.db", "--format", "pcap", "-o", "live.pcap")
	same := func(a, b testkit.UDP) bool { return slices.Equal(a.Payload, b.Payload) }
	if !slices.EqualFunc(testkit.TsharkUDP(t, pcap), testkit.TsharkUDP(t, w.dir+"/live.pcap"), same) {
		t.Error("the datagrams that were replayed and recorded differ from the capture's")
	}

	server := testkit.StartCmd(t, w.command(shipped+"aar.exe", "serve", ".", "--listen", "127.0.0.1:0"))
	url := origin(t, server)
	contains(t, "the page", fetch(t, url), `<script type="module"`)
	contains(t, "a frame", fetch(t, fmt.Sprint(url, "/api/v1/recordings/live.db/frame?at_s=0")), `"entities"`)
	interrupt(t, server)
}
