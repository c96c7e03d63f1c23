// Package web holds the review page, which make builds with Node and the
// compiler embeds. A binary built without that step has no page.
package web

import (
	"embed"
	"errors"
	"io/fs"
)

// dist always holds a committed placeholder, so the pattern matches before the page is built.
//
//go:embed all:dist
var dist embed.FS

// errNotBuilt reports that this binary was compiled before the page was built.
var errNotBuilt = errors.New("this build has no review page: install Node.js 20.19 or later and run make")

// Page returns the built page: index.html, and under assets/ files whose names
// change with their content, so that they may be cached for good. If the page was
// not built, the error says how to build it.
func Page() (fs.FS, error) {
	return pageIn(dist)
}

func pageIn(root fs.FS) (fs.FS, error) {
	if _, err := fs.Stat(root, "dist/page/index.html"); err != nil {
		return nil, errNotBuilt
	}
	return fs.Sub(root, "dist/page")
}
