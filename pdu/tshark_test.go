package pdu_test

import (
	"bytes"
	"encoding/hex"
	"maps"
	"math"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/gopacket"
	"github.com/google/gopacket/layers"
	"github.com/google/gopacket/pcapgo"

	"hotwash/internal/testkit"
	"hotwash/pdu"
)

func TestTshark_AgreesOnRealTraffic(t *testing.T) {
	datagrams := slices.Collect(maps.Values(samples(t)))
	for _, name := range realPcaps {
		datagrams = append(datagrams, pcapDatagrams(t, name)...)
	}
	var all []pdu.Raw
	for _, d := range datagrams {
		all, _ = pdu.Split(all, d) // tshark reads one PDU a datagram, so each gets its own
	}
	compareWithTshark(t, all)
}

func TestTshark_AgreesOnWhatWeEncode(t *testing.T) {
	var all []pdu.Raw
	for _, typ := range decodedTypes() {
		for seed := range 12 {
			p := anyPDU(typ).Example(seed)
			if s, ok := p.(*pdu.Signal); ok {
				s.TDLType %= 50 // keep clear of the Link 16 dissector
			}
			visit(reflect.ValueOf(p).Elem(), func(c *pdu.ClockTime) { c.Hour %= 500_000 }) // tshark's end in 2038
			all = append(all, p.Append(nil))
		}
	}
	compareWithTshark(t, all)
}

func TestTshark_AgreesOnTypeNames(t *testing.T) {
	// Where tshark words a name differently.
	theirs := map[pdu.Type]string{70: "Info Operations Action", 71: "Info Operations Report"}
	seen := 0
	for line := range strings.Lines(string(testkit.Run(t, testkit.Tool(t, "tshark"), "-G", "values"))) {
		rest, ok := strings.CutPrefix(line, "V\tdis.pdu_type\t")
		number, name, _ := strings.Cut(strings.TrimSpace(rest), "\t")
		if n, _ := strconv.Atoi(number); ok && pdu.Type(n).Known() {
			seen++
			if got, _ := pdu.ParseType(name); got != pdu.Type(n) && theirs[pdu.Type(n)] != name {
				t.Errorf("type %d: we say %q, tshark %q", n, pdu.Type(n), name)
			}
		}
	}
	expect(t, "names", 72, seen)
}

// compareWithTshark checks every field that claimsOf lists, in every PDU.
func compareWithTshark(t *testing.T, all []pdu.Raw) {
	var claimed []claims
	names := map[string]bool{}
	for _, r := range all {
		c := claimsOf(decode[pdu.PDU](t, r))
		claimed = append(claimed, c)
		for name := range c {
			names[name] = true
		}
	}
	fields := slices.Sorted(maps.Keys(names))
	args := []string{"-n", "-r", writePcap(t, all), "-T", "fields", "-E", "aggregator=|"}
	for _, name := range fields {
		args = append(args, "-e", "dis."+name)
	}
	lines := slices.Collect(strings.Lines(string(testkit.Run(t, testkit.Tool(t, "tshark"), args...))))
	if len(lines) != len(all) {
		t.Fatalf("tshark printed %d lines for %d PDUs", len(lines), len(all))
	}
	reported, compared := map[string]bool{}, 0
	for i, line := range lines {
		for j, column := range strings.Split(strings.TrimSuffix(line, "\n"), "\t") {
			ours, ok := claimed[i][fields[j]]
			if !ok {
				continue
			}
			compared += len(ours)
			key := all[i].Type().String() + ": " + fields[j]
			if !slices.EqualFunc(ours, strings.Split(column, "|"), agree) && !reported[key] {
				reported[key] = true
				t.Errorf("%s, version %d: we have %v, tshark %q", key, all[i].Version(), ours, column)
			}
		}
	}
	t.Logf("compared %d values of %d fields in %d PDUs", compared, len(fields), len(all))
}

func agree(ours any, theirs string) bool {
	switch v := reflect.ValueOf(ours); {
	case v.CanFloat():
		if math.IsNaN(v.Float()) {
			return strings.HasSuffix(theirs, "nan")
		}
		f, err := strconv.ParseFloat(theirs, 64)
		digits := map[reflect.Kind]float64{reflect.Float32: 1e-5, reflect.Float64: 1e-13}[v.Kind()]
		return err == nil && math.Abs(f-v.Float()) <= digits*math.Abs(f)
	case v.CanUint():
		n, err := strconv.ParseUint(theirs, 0, 64)
		return err == nil && n == v.Uint()
	}
	switch ours := ours.(type) {
	case int:
		return theirs == strconv.Itoa(ours)
	case []byte:
		return theirs == hex.EncodeToString(ours)
	case seconds:
		f, err := strconv.ParseFloat(theirs, 64)
		return err == nil && math.Abs(f-ours.value) <= ours.within
	}
	return ours == theirs
}

func writePcap(t *testing.T, all []pdu.Raw) string {
	var file bytes.Buffer
	w := pcapgo.NewWriter(&file)
	must(t, w.WriteFileHeader(1<<16, layers.LinkTypeRaw))
	host := net.IPv4(127, 0, 0, 1)
	for _, r := range all {
		frame := gopacket.NewSerializeBuffer()
		must(t, gopacket.SerializeLayers(frame, gopacket.SerializeOptions{FixLengths: true},
			&layers.IPv4{Version: 4, TTL: 1, Protocol: layers.IPProtocolUDP, SrcIP: host, DstIP: host},
			&layers.UDP{SrcPort: 3000, DstPort: 3000}, gopacket.Payload(r)))
		n := len(frame.Bytes())
		must(t, w.WritePacket(gopacket.CaptureInfo{CaptureLength: n, Length: n}, frame.Bytes()))
	}
	path := filepath.Join(t.TempDir(), "pdus.pcap")
	must(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path
}
