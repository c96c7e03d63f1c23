package archive

import (
	"path/filepath"
	"testing"
)

// Twenty sites' blocks at one instant outweigh cacheBytes. If they did not all
// stay, each would be decoded again for every window.
func TestCursor_KeepsABlockOfEverySite(t *testing.T) {
	const sites, each = 20, 30
	path := filepath.Join(t.TempDir(), "sites.db")
	w, err := Create(path, WriteOptions{Scratch: true})
	if err != nil {
		t.Fatal(err)
	}
	for site := range sites {
		d := Datagram{Key: Key{Stream: w.OpenStream(Stream{Kind: StreamFile})}, Payload: make([]byte, 50_000)}
		for i := range each {
			d.Time = Time(1 + i*sites + site)
			if err := w.Append(&d); err != nil {
				t.Fatal(err)
			}
		}
		w.commit(true)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	r, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	c := r.Cursor(First())
	for want := Time(1); want <= sites*each; want++ {
		if d, ok := c.Next(); !ok || d.Time != want {
			t.Fatalf("at %d: %v, %v", want, ok, c.Err())
		}
	}
	r.cache.mu.Lock()
	defer r.cache.mu.Unlock()
	if len(r.cache.blocks) != sites || r.cache.bytes <= cacheBytes {
		t.Errorf("the cache holds %d blocks and %d bytes", len(r.cache.blocks), r.cache.bytes)
	}
}
