package archive_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"hotwash/archive"
	"hotwash/pdu"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "trial.db")

	w, err := archive.Create(path, archive.WriteOptions{})
	check(err)
	stream := w.OpenStream(archive.Stream{Kind: archive.StreamFile, Name: "example"})
	start := archive.TimeOf(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
	for n := range uint16(2) {
		shot := pdu.Fire{Header: pdu.Header{Version: 7, Exercise: 1}, Shooter: pdu.ID{Site: 1, Application: 1, Number: n + 1}}
		key := archive.Key{Time: start.Add(time.Duration(n) * time.Second), Stream: stream}
		check(w.Append(&archive.Datagram{Key: key, Payload: shot.Append(nil)}))
	}
	check(w.Close())

	r, err := archive.Open(path)
	check(err)
	defer r.Close()
	check(r.Scan(context.Background(), archive.First(), archive.Last(), func(d *archive.Datagram, p pdu.Raw) error {
		shooter, _ := p.ID()
		fmt.Println(d.Time.Sub(start), p.Type(), shooter)
		return nil
	}))
	// Output:
	// 0s Fire 1:1:1
	// 1s Fire 1:1:2
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
