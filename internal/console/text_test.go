package console

import "testing"

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"Équipe 1, <b>":    "Équipe 1, <b>",
		"\x1b[2J\a":        `\x1b[2J\a`,
		"a\r\nb\tc":        `a\r\nb\tc`,
		"\u009b31m\u202e!": `\u009b31m\u202e!`,
		"\x9b31m":          "\uFFFD31m",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Count(999), "999"}, {Count(1234567), "1,234,567"}, {Count(-123456), "-123,456"},
		{Size(1023), "1023 B"}, {Size(1536), "1.5 KiB"}, {Size(3 << 30), "3.0 GiB"},
		{Frequency(236_600_000), "236.6 MHz"}, {Frequency(30_000_000), "30 MHz"}, {Frequency(118_008_333), "118.008333 MHz"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
