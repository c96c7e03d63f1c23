package recorder

import (
	"net/netip"
	"strings"
	"testing"

	"hotwash/timeline"
)

func TestLimits_FaultsOfTooManySendersCountAsUnknown(t *testing.T) {
	rec := mustCreate(t, Options{})
	for n := range maxDefects + 7 {
		d := datagram(n, netip.AddrPortFrom(alice.Addr(), uint16(n+1)), []byte("junk"))
		must(t, rec.Add(&d))
	}
	r := closeAndOpen(t, rec)
	bySender := map[string]int64{}
	for _, d := range get(t, r.Defects) {
		bySender[d.Sender] += d.Datagrams
	}
	if len(bySender) != maxDefects+1 || bySender["unknown"] != 7 || get(t, r.Totals).Malformed != maxDefects+7 {
		t.Errorf("%d senders, %d datagrams of unknown ones, totals %+v", len(bySender), bySender["unknown"], get(t, r.Totals))
	}
}

func TestLimits_TooManyEntitiesAreRecordedWithOneWarning(t *testing.T) {
	const entities = timeline.MaxThings + 5
	var warnings []string
	rec := mustCreate(t, Options{Warn: func(text string) { warnings = append(warnings, text) }})
	for n := range entities {
		d := datagram(0, alice, entityState(uint8(1+n/50_000), 1+n%50_000, 0))
		must(t, rec.Add(&d))
	}
	r := closeAndOpen(t, rec)
	incidents := get(t, r.Incidents)
	if len(warnings) != 1 || !strings.Contains(warnings[0], "over 100000 entities") || len(incidents) != 1 || incidents[0].Text != warnings[0] {
		t.Errorf("warnings %q, incidents %v", warnings, incidents)
	}
	if totals := get(t, r.Totals); totals.Datagrams != entities || len(get(t, r.Entities)) != entities {
		t.Errorf("totals %+v, want %d datagrams and entities", totals, entities)
	}
}
