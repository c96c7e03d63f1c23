// Command pcaps writes the captures of this folder, each beside the result that
// reading it must give. The results come from what was put in, not from a reader.
//
//	go run ./testdata/pcaps testdata/pcaps
package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hotwash/internal/testkit/wire"
)

// expected is the content of a capture's .json file.
type expected struct {
	Datagrams []string `json:"datagrams"` // time, source, destination, size, start of the SHA-256, "copy"
	LeftOut   int      `json:"left_out"`
	Lost      *int     `json:"lost"`               // null is unknown
	Warnings  []string `json:"warnings,omitempty"` // a phrase from each
	Error     string   `json:"error,omitempty"`    // a phrase from it
}

// flow is a sender and where it sends to.
type flow struct{ from, to netip.AddrPort }

func newFlow(from, to string) flow {
	return flow{netip.MustParseAddrPort(from), netip.MustParseAddrPort(to)}
}

// Not port 3000, which the reader takes on less evidence.
var (
	v4 = newFlow("192.0.2.1:50000", "192.0.2.255:3001")
	v6 = newFlow("[2001:db8::1]:50000", "[ff05::1278]:3001")
)

func (f flow) ip(id uint16) wire.IP {
	return wire.IP{From: f.from.Addr(), To: f.to.Addr(), ID: id, Protocol: wire.ProtocolUDP}
}

func (f flow) udp(payload []byte) []byte { return wire.UDP(f.from.Port(), f.to.Port(), payload) }

func (f flow) packet(id uint16, payload []byte) []byte { return f.ip(id).Packet(f.udp(payload)) }

// at gives a time some milliseconds into the exercise.
func at(ms int) time.Time {
	return time.Date(2024, 5, 6, 7, 8, 9, 0, time.UTC).Add(time.Duration(ms) * time.Millisecond)
}

// keep expects a datagram.
func (e *expected) keep(t time.Time, f flow, payload []byte) {
	sum := sha256.Sum256(payload)
	e.Datagrams = append(e.Datagrams, fmt.Sprintf("%s %s %s %d %x", t.Format(time.RFC3339Nano), f.from, f.to, len(payload), sum[:4]))
}

// keepCopy expects a datagram that is marked as a copy.
func (e *expected) keepCopy(t time.Time, f flow, payload []byte) {
	e.keep(t, f, payload)
	e.Datagrams[len(e.Datagrams)-1] += " copy"
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./testdata/pcaps FOLDER")
	}
	for name, build := range captures {
		want := expected{Datagrams: []string{}}
		write(name, build(&want))
		text, err := json.MarshalIndent(want, "", "  ")
		if err != nil {
			log.Fatal(err)
		}
		write(strings.TrimSuffix(name, filepath.Ext(name))+".json", append(text, '\n'))
	}
}

func write(name string, data []byte) {
	if err := os.WriteFile(filepath.Join(os.Args[1], name), data, 0o644); err != nil {
		log.Fatal(err)
	}
}
