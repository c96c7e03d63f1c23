package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"
)

func init() { register("room", "50 viewers of a 1,000-entity review room", benchRoom) }

// benchRoom has all the viewers join, and counts what each gets while the first plays.
func benchRoom(s *session) {
	viewers, entities, watched := pick(s, 50, 5), pick(s, 1000, 100), pick(s, 30*time.Second, 2*time.Second)
	db, _ := s.longBattle(entities, 5*entities*int(2*watched.Seconds()))
	server := s.start("aar", "serve", db, "--listen", "127.0.0.1:0")
	host := server.await(`review: http://(\S+)/`)[1]

	conns := make([]*websocket.Conn, viewers)
	for i := range conns {
		conn, _, err := websocket.Dial(s.ctx, "ws://"+host+"/api/v1/recordings/"+filepath.Base(db)+"/room", nil)
		check(err)
		defer conn.CloseNow()
		conn.SetReadLimit(-1)
		check(conn.Write(s.ctx, websocket.MessageText, fmt.Appendf(nil, `{"type":"join","room":"main","secret":"%d"}`, i)))
		_, _, err = conn.Read(s.ctx) // so that the first to dial is the first to join, and leads
		check(err)
		conns[i] = conn
	}
	// A second in, every entity has been heard.
	for _, command := range []string{`"seek","at_s":1`, `"play"`} {
		check(conns[0].Write(s.ctx, websocket.MessageText, []byte(`{"type":"transport","do":`+command+`}`)))
	}
	rates, until := make(samples, viewers), time.Now().Add(watched)
	group, ctx := errgroup.WithContext(s.ctx)
	for i, conn := range conns {
		group.Go(func() error {
			states, err := countStates(ctx, conn, entities, until)
			rates[i] = float64(states) / watched.Seconds()
			return err
		})
	}
	check(group.Wait())
	used, work := server.interrupt(), fmt.Sprintf("Room of %d viewers and %d entities: ", viewers, entities)
	s.report(row{work: work + "slowest viewer", unit: "states/s", ours: samples{slices.Min(rates)}, target: atLeast(20)})
	s.report(row{work: work + "server's memory", unit: "MiB", ours: samples{used.peakMiB}, target: atMost(512)})
	s.report(row{work: work + "server's CPU", unit: "% of a core", ours: samples{100 * used.cpu.Seconds() / used.wall.Seconds()}})
}

// countStates counts the frames that hold every entity and a new position.
func countStates(ctx context.Context, conn *websocket.Conn, entities int, until time.Time) (states int, err error) {
	var header [16]byte
	var last uint64
	for {
		kind, message, err := conn.Reader(ctx)
		if err != nil || time.Now().After(until) {
			return states, err
		}
		if kind == websocket.MessageText {
			if text, err := io.ReadAll(message); err != nil || strings.HasPrefix(string(text), `{"type":"error"`) {
				return 0, fmt.Errorf("the room said %s (%w)", text, err)
			}
			continue
		}
		if _, err := io.ReadFull(message, header[:]); err != nil {
			return 0, err
		}
		if _, err := io.Copy(io.Discard, message); err != nil {
			return 0, err
		}
		if position := binary.LittleEndian.Uint64(header[8:]); position != last && int(binary.LittleEndian.Uint32(header[4:])) >= entities {
			states, last = states+1, position
		}
		if err := conn.Write(ctx, websocket.MessageText, []byte(`{"type":"ack"}`)); err != nil {
			return 0, err
		}
	}
}
