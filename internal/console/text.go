// Package console writes for people and scripts: safe text, sizes, JSON,
// warnings and progress.
package console

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

// Safe returns s as one line that cannot steer a terminal. Control characters,
// direction overrides and bytes that are not UTF-8 appear as Go escapes.
func Safe(s string) string {
	var out strings.Builder
	for _, r := range strings.ToValidUTF8(s, "\uFFFD") {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Warnf writes a warning as one safe line.
func Warnf(w io.Writer, format string, args ...any) {
	fmt.Fprintf(w, "%swarning: %s\n", eraser(w), Safe(fmt.Sprintf(format, args...)))
}

// Table returns a writer that lines up tab-separated columns when it is flushed.
func Table(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

// Count gives a number with thousands separators.
func Count[T int | int64](n T) string {
	s := strconv.FormatInt(int64(n), 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Lost gives a count of lost datagrams, which is never 0 if more may be lost.
func Lost(n int64, known bool) string {
	switch {
	case known:
		return Count(n)
	case n > 0:
		return "at least " + Count(n)
	}
	return "unknown"
}

// Size gives a number of bytes in binary units.
func Size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	v, unit := float64(bytes)/1024, 0
	for ; v >= 1024 && unit < 3; unit++ {
		v /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", v, "KMGT"[unit])
}

// Frequency gives hertz as megahertz, with every digit that is not zero.
func Frequency(hertz uint64) string {
	return strconv.FormatFloat(float64(hertz)/1e6, 'f', -1, 64) + " MHz"
}

// Width returns the columns of the terminal that w is, and 0 if it is none.
func Width(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// eraser returns what clears a status line from w.
func eraser(w io.Writer) string {
	if Width(w) == 0 {
		return ""
	}
	return "\r\x1b[K"
}

// Counted gives a count with its noun, in the singular or the plural.
func Counted[T int | int64](n T, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + many
}

// Wrap breaks text between words into lines of at most a width, each after a margin.
func Wrap(text, margin string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if n := len(lines); n > 0 && len(lines[n-1])+1+len(word) <= width {
			lines[n-1] += " " + word
		} else {
			lines = append(lines, margin+word)
		}
	}
	return strings.Join(lines, "\n")
}
