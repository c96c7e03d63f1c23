package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"hotwash/internal/testkit"
)

// pressCtrlC stands in for espeak-ng. It interrupts its parent's process group, as
// a terminal does, and holds the parent meanwhile so that it would hear first.
// Left an orphan, it signals nobody.
const pressCtrlC = `#!/bin/sh
[ "$(cat /proc/$PPID/comm)" = aar ] || exit 1
trap ': >"$0.heard"' INT
kill -STOP $PPID
kill -INT -$PPID
kill -CONT $PPID
exec sleep 60
`

func TestSimulate_CtrlCWhileACallIsSpokenIsACleanStop(t *testing.T) {
	dir := t.TempDir()
	espeak := filepath.Join(dir, "espeak-ng")
	if err := os.WriteFile(espeak, []byte(pressCtrlC), 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), testkit.Command(t, "aar"), "simulate", "search",
		"--to", simulatorPeer(t).LocalAddr().String(), "--json")
	cmd.Env = append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p := testkit.StartCmd(t, cmd)
	if err := p.Wait(); err != nil || !parseSimulated(t, []byte(p.Stdout())).Interrupted {
		t.Errorf("%v: %s%s", err, p.Stdout(), p.Stderr())
	}
	if _, err := os.Stat(espeak + ".heard"); err == nil {
		t.Error("the Ctrl-C reached espeak-ng")
	}
}
