// Package migrations holds the archive's schema as numbered, embedded SQL.
// Each version is a folder, with a file for each topic.
package migrations

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

// Latest is the schema version that this release writes.
const Latest = 1

//go:embed */*.sql
var files embed.FS

// SQL returns the statements that take a file from the version before to this one.
func SQL(version int) (string, error) {
	names, err := fs.Glob(files, fmt.Sprintf("%04d/*.sql", version))
	if err != nil || len(names) == 0 {
		return "", fmt.Errorf("no schema version %d", version)
	}
	var all strings.Builder
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			return "", err
		}
		all.Write(text)
	}
	return all.String(), nil
}
