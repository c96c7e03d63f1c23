package main

import (
	"strings"
	"testing"
)

func TestPrintTable_JudgesMedians(t *testing.T) {
	for _, c := range []struct {
		row  row
		want string
	}{
		{row{ours: samples{900, 30, 1}, theirs: samples{3}, target: ratioAtLeast(10)}, "met"},
		{row{ours: samples{900, 29, 1}, theirs: samples{3}, target: ratioAtLeast(10)}, "MISSED"},
		{row{ours: samples{300}, theirs: samples{300}, target: ratioAtMost(1).and(atMost(256))}, "MISSED"},
		{row{ours: samples{5}, target: ratioAtMost(1)}, "MISSED"}, // no peer was measured
		{row{target: atLeast(0)}, "MISSED"},                       // nothing was measured
	} {
		var out strings.Builder
		missed := printTable(&out, []row{c.row})
		if !strings.HasSuffix(out.String(), c.want+"\n") || (missed == 1) != (c.want == "MISSED") {
			t.Errorf("want %s, got %d missed in\n%s", c.want, missed, &out)
		}
	}
}
