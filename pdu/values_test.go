package pdu_test

import (
	"encoding/json"
	"testing"
	"time"

	"pgregory.net/rapid"

	"hotwash/pdu"
)

func TestTimestamp(t *testing.T) {
	expect(t, "15:00", pdu.Timestamp(0x40000000), pdu.NewTimestamp(15*time.Minute, false))
	expect(t, "30:00, hours ago", pdu.Timestamp(0x80000001), pdu.NewTimestamp(-150*time.Minute, true))
	expect(t, "text", "30:00.000000 absolute", pdu.Timestamp(0x80000001).String())
	expect(t, "the top value", "59:59.999998 absolute", pdu.Timestamp(0xFFFFFFFF).String())

	before, after := pdu.Timestamp(0xFFF6E5D5), pdu.Timestamp(0x00091A2B) // 59:59.5 and 00:00.5
	expect(t, "across the hour", time.Second, after.Sub(before).Round(time.Millisecond))
	expect(t, "and back", -time.Second, before.Sub(after).Round(time.Millisecond))
	noon := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	expect(t, "arrived after the hour", noon.Add(-time.Second/2), before.Near(noon.Add(time.Second)).Round(time.Millisecond))
	expect(t, "arrived before it", noon.Add(time.Second/2), after.Near(noon.Add(-time.Second)).Round(time.Millisecond))
	expect(t, "in a zone off the hour", pdu.Timestamp(1), pdu.TimestampOf(noon.In(time.FixedZone("", 19800)), true))

	rapid.Check(t, func(t *rapid.T) {
		stamp := pdu.Timestamp(rapid.Uint32().Draw(t, "stamp"))
		if got := pdu.NewTimestamp(stamp.PastHour(), stamp.Absolute()); got != stamp {
			t.Fatalf("%#x came back as %#x", uint32(stamp), uint32(got))
		}
	})
}

func TestClockTime(t *testing.T) {
	expect(t, "encoded", pdu.ClockTime{Hour: 25, PastHour: 0x40000001}, pdu.ClockTimeOf(time.Unix(25*3600+900, 0)))
	expect(t, "before 1970", "1969-12-31T23:30:00.000000Z", pdu.ClockTime{Hour: -1, PastHour: 0x80000000}.String())
}

func TestType(t *testing.T) {
	var commands []int
	for n := range 256 {
		typ := pdu.Type(n)
		expect(t, typ.String()+" is known", n >= 1 && n <= 72, typ.Known())
		if got, err := pdu.ParseType(typ.String()); got != typ || err != nil {
			t.Errorf("ParseType(%q) = %d, %v", typ, got, err)
		}
		if typ.Commands() {
			commands = append(commands, n)
		}
	}
	expect(t, "commands", []int{11, 12, 13, 14, 16, 18, 19, 32, 35, 36, 38, 40, 51, 52, 53, 54, 56, 58, 59, 64, 65, 70}, commands)
	for s, want := range map[string]pdu.Type{"entity-state": 1, "STOP_FREEZE_R": 54, "emission": 23, "250": 250} {
		got, err := pdu.ParseType(s)
		must(t, err)
		expect(t, s, want, got)
	}
	for _, s := range []string{"", "256", "-1", "tank"} {
		if got, err := pdu.ParseType(s); err == nil {
			t.Errorf("ParseType(%q) = %v", s, got)
		}
	}
}

func TestIDAndEntityType_AsText(t *testing.T) {
	const text = `{"1:3001:65535":"1.1.225.1.1.3.0"}`
	var m map[pdu.ID]pdu.EntityType
	must(t, json.Unmarshal([]byte(text), &m))
	expect(t, "read", map[pdu.ID]pdu.EntityType{{1, 3001, 65535}: {1, 1, 225, 1, 1, 3, 0}}, m)
	b, err := json.Marshal(m)
	must(t, err)
	expect(t, "written", text, string(b))
	expect(t, "order", -1, pdu.ID{1, 2, 65535}.Compare(pdu.ID{1, 10, 0}))

	for _, s := range []string{"", "1:2", "1:2:3:4", "1:2:65536", "1:-2:3", "a:b:c"} {
		if id, err := pdu.ParseID(s); err == nil {
			t.Errorf("ParseID(%q) = %v", s, id)
		}
	}
	for _, s := range []string{"1.1.225", "256.1.225.1.1.3.0"} {
		if typ, err := pdu.ParseEntityType(s); err == nil {
			t.Errorf("ParseEntityType(%q) = %v", s, typ)
		}
	}
}

func TestMarking_IsSafeText(t *testing.T) {
	for _, c := range []struct {
		charset    uint8
		wire, want string
	}{
		{1, "ELEVEN LONG", "ELEVEN LONG"},
		{0, "A21", "A21"},
		{1, "A21   ", "A21"},
		{1, "A21\x00stale", "A21"},
		{1, "\x1b[2J\x9b\x7f\n", "?[2J???"},
		{2, "\x01\x02\x00\x41", "0x01020041"},
		{3, "", ""},
	} {
		m := pdu.NewMarking(c.wire)
		m.CharacterSet = c.charset
		expect(t, c.wire, c.want, m.String())
	}
}

func TestVariableDatum_Text(t *testing.T) {
	for value, want := range map[string][]any{
		"Zürich\x00":       {"Zürich", true},
		"two\nlines":       {"two lines", true},
		"\x1b[2J\u009b":    {"?[2J?", false},
		"a\xffb\u202e":     {"a?b?", false},
		"A\x00\x01":        {"A", false},
		"\x00\x00\x00\x03": {"", false},
	} {
		text, ok := pdu.VariableDatum{Value: []byte(value)}.Text()
		expect(t, value, want, []any{text, ok})
	}
}

func TestForce(t *testing.T) {
	for force, want := range map[pdu.Force]string{0: "other", 2: "opposing", 4: "friendly 2", 30: "neutral 10", 31: "force 31"} {
		expect(t, "name", want, force.String())
	}
	expect(t, "side", pdu.ForceOpposing, pdu.Force(5).Side())
}
