package web

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func TestPage_NotBuilt(t *testing.T) {
	if _, err := pageIn(fstest.MapFS{"dist/.gitignore": {}}); err == nil || !strings.Contains(err.Error(), "run make") {
		t.Fatalf("got %v, want advice on building the page", err)
	}
}

func TestPage_IsRootedAtTheIndex(t *testing.T) {
	page, err := pageIn(fstest.MapFS{"dist/page/index.html": {Data: []byte("page")}})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(page, "index.html"); err != nil || string(got) != "page" {
		t.Fatalf("index.html = %q, %v", got, err)
	}
}
