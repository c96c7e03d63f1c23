// This program belongs to another module. It prints what an archive holds, through
// each package of the public library.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"hotwash/archive"
	"hotwash/pdu"
	"hotwash/timeline"
	"hotwash/vox"
)

func main() {
	r, err := archive.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	shots, signals := 0, 0
	world := timeline.NewWorld()
	err = r.Scan(context.Background(), archive.First(), archive.Last(), func(d *archive.Datagram, p pdu.Raw) error {
		world.Apply(d, p)
		var signal pdu.Signal
		if p.Type() == pdu.TypeFire {
			shots++
		} else if signal.Unmarshal(p) == nil && vox.IsVoice(&signal) {
			signals++
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	things, _ := world.Size()
	fmt.Println(shots, "shots,", signals, "voice signals, anything standing:", things > 0)
}
