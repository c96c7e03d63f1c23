package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"
)

var hostCount atomic.Int64

// Host is a network namespace that stands for a machine. It reaches only what
// Connect joins it to, and is removed when the test ends.
type Host struct {
	t    testing.TB
	name string
}

// NewHost makes a machine that has only its loopback interface.
func NewHost(t testing.TB) *Host {
	t.Helper()
	h := &Host{t, fmt.Sprintf("hotwash-test-%d-%d", os.Getpid(), hostCount.Add(1))}
	ip := Tool(t, "ip")
	if out, err := exec.Command(ip, "netns", "add", h.name).CombinedOutput(); err != nil {
		Missing(t, fmt.Sprintf("the right to make network namespaces (%s)", out))
	}
	t.Cleanup(func() {
		if out, err := exec.Command(ip, "netns", "delete", h.name).CombinedOutput(); err != nil {
			t.Errorf("remove namespace %s: %v: %s", h.name, err, out)
		}
	})
	h.IP("link set lo up")
	return h
}

// Connect lays a cable between two hosts. Its ends are both called name, and
// have the addresses 10.NETWORK.0.N/24 and fd00:NETWORK::N/64, where N is 1
// for a and 2 for b.
func Connect(a, b *Host, name string, network int) {
	a.t.Helper()
	a.IP("link add name %s type veth peer name %s netns %s", name, name, b.name)
	for i, h := range []*Host{a, b} {
		h.IP("addr add 10.%d.0.%d/24 broadcast + dev %s", network, i+1, name)
		h.IP("addr add fd00:%d::%d/64 dev %s nodad", network, i+1, name)
		h.IP("addr add fe80::%d/64 dev %s nodad", i+1, name)
		h.IP("link set %s up", name)
	}
	for _, h := range []*Host{a, b} {
		Eventually(a.t, name+" to come up", func() bool {
			return strings.Contains(h.IP("link show %s", name), "state UP") &&
				strings.Contains(h.IP("-6 route show table local dev %s", name), "ff00::/8")
		})
	}
}

// Cable is Connect without addresses, as to a switch.
func Cable(a, b *Host, name string) {
	a.t.Helper()
	a.IP("link add name %s type veth peer name %s netns %s", name, name, b.name)
	a.IP("link set %s up", name)
	b.IP("link set %s up", name)
}

// IP runs the ip command on the host and returns its output.
func (h *Host) IP(format string, args ...any) string {
	h.t.Helper()
	return string(Run(h.t, "ip", append([]string{"-n", h.name}, strings.Fields(fmt.Sprintf(format, args...))...)...))
}

// Start is like the function Start, on the host.
func (h *Host) Start(program string, args ...string) *Process {
	h.t.Helper()
	return StartCmd(h.t, h.Command(program, args...))
}

// Command returns a command that runs on the host.
func (h *Host) Command(program string, args ...string) *exec.Cmd {
	return exec.CommandContext(h.t.Context(), "ip", append([]string{"netns", "exec", h.name, program}, args...)...)
}

// Do calls f on the host. Sockets that f opens, on its own goroutine, stay there.
func (h *Host) Do(f func() error) {
	h.t.Helper()
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that the thread ends with the goroutine
		done <- h.enter(f)
	}()
	if err := <-done; err != nil {
		h.t.Fatal(err)
	}
}

func (h *Host) enter(f func() error) error {
	namespace, err := os.Open("/run/netns/" + h.name)
	if err != nil {
		return err
	}
	defer namespace.Close()
	if err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("enter namespace %s: %w", h.name, err)
	}
	return f()
}
