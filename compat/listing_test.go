package compat

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hotwash/archive"
	"hotwash/internal/testkit"
)

var (
	update = flag.Bool("update", false, "add what is new to the listing, and make the fixture of a new format")
	anew   = flag.Bool("anew", false, "with -update, also drop what is gone and replace the latest fixture; never after a release")
)

const listingFile = "testdata/listing.txt"

// A listing is a set of promises, one a line.
type listing map[string]bool

func (l listing) add(format string, args ...any) { l[fmt.Sprintf(format, args...)] = true }

// without returns the lines that another listing lacks, in order.
func (l listing) without(other listing) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l)), func(line string) bool { return other[line] })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestListing_NothingPromisedIsGone(t *testing.T) {
	present := listing{}
	listSource(t, testkit.Root(t), present)
	listColumns(t, present)
	for _, name := range []string{"aar", "capture", "replay"} {
		listCommand(t, []string{name}, present)
	}
	for _, kind := range []string{"go ", "json ", "route ", "column ", "command ", "flag "} {
		if !slices.ContainsFunc(present.without(nil), func(line string) bool { return strings.HasPrefix(line, kind) }) {
			t.Errorf("found no %q at all", kind)
		}
	}

	promised := listing{}
	if !*update || !*anew {
		text, err := os.ReadFile(listingFile)
		must(t, err)
		for line := range strings.Lines(string(text)) {
			promised[strings.TrimSpace(line)] = true
		}
	}
	if *update {
		maps.Copy(promised, present)
		must(t, os.WriteFile(listingFile, []byte(strings.Join(promised.without(nil), "\n")+"\n"), 0o644))
	}
	if gone := promised.without(present); len(gone) > 0 {
		t.Errorf("these were promised, and are gone or changed:\n%s", strings.Join(gone, "\n"))
	}
	if added := present.without(promised); len(added) > 0 {
		t.Errorf("these are new; if they are to stay for ever, run make promises:\n%s", strings.Join(added, "\n"))
	}
}

var (
	helpFlag    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)`)
	helpCommand = regexp.MustCompile(`(?m)^  (\S+)`)
)

// listCommand reads a command's flags and subcommands from its help, as a user does.
func listCommand(t *testing.T, words []string, l listing) {
	name := strings.Join(words, " ")
	help := string(testkit.Run(t, testkit.Command(t, words[0]), append(slices.Clone(words[1:]), "--help")...))
	l.add("command %s", name)
	if !strings.Contains(help, "\nExamples:\n") {
		t.Errorf("%s --help has no example", name)
	}
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	for _, match := range helpFlag.FindAllStringSubmatch(flags, -1) {
		for _, f := range match[1:] {
			if f != "" && f != "-h" && f != "--help" {
				l.add("flag %s %s", name, f)
			}
		}
	}
	_, commands, _ := strings.Cut(help, "\nAvailable Commands:\n")
	commands, _, _ = strings.Cut(commands, "\n\n")
	for _, match := range helpCommand.FindAllStringSubmatch(commands, -1) {
		if match[1] != "help" && match[1] != "completion" {
			listCommand(t, append(slices.Clone(words), match[1]), l)
		}
	}
}

func query(t *testing.T, path, statement string) []string {
	t.Helper()
	return strings.Fields(string(testkit.Run(t, "sqlite3", "-readonly", path, statement)))
}

// listColumns lists the schema, which people query.
func listColumns(t *testing.T, l listing) {
	path := filepath.Join(t.TempDir(), "empty.db")
	w, err := archive.Create(path, archive.WriteOptions{Scratch: true})
	must(t, err)
	must(t, w.Close())
	for _, column := range query(t, path, `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'`) {
		l.add("column %s", column)
	}
}
