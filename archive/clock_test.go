package archive

import (
	"errors"
	"testing"
	"time"
)

func TestClock_InterpolatesAndInverts(t *testing.T) {
	c := Clock{{Own: epoch, Offset: 3 * time.Second}, {Own: epoch + 100e9, Offset: 3*time.Second + 10*time.Millisecond}}
	for own, want := range map[Time]Time{epoch - 5e9: epoch - 2e9, epoch + 50e9: epoch + 53_005e6, epoch + 200e9: epoch + 203_010e6} {
		if got := c.Correct(own); got != want || c.Own(got) != own {
			t.Errorf("%v: corrected to %v and back to %v, want %v", own, got, c.Own(got), want)
		}
	}
}

func TestAddCorrections_NeverMoveWhatIsStored(t *testing.T) {
	w := mustCreate(t, 0)
	w.OpenStream(Stream{Site: "a", Kind: StreamLive, Gathered: true})
	all := states(0, 30) // Append corrects their times
	appendAll(t, w, all[:10])
	w.AddCorrections(0, Correction{Own: epoch, Offset: time.Hour}, Correction{Own: epoch + 15e6, Offset: time.Second})
	appendAll(t, w, all[10:20])
	must(t, w.Commit())
	w.AddCorrections(0, Correction{Own: epoch + 25e6, Offset: 2 * time.Second})
	appendAll(t, w, all[20:])
	must(t, w.Close())

	wantDatagrams(t, readAll(t, mustOpen(t, w.Path())), all)
	for i, want := range map[int]Time{9: 0, 12: 5e8, 19: 1e9, 22: 15e8, 29: 2e9} {
		if got := all[i].Time - state(i, 10).Time; got != want {
			t.Errorf("datagram %d moved by %d, want %d", i, got, want)
		}
	}
}

func TestPack_RoundTripsAndFindsDamage(t *testing.T) {
	all := states(0, 20)
	parcel := Pack(all)
	got, err := Unpack(parcel)
	must(t, err)
	wantDatagrams(t, got, all)
	for n := range parcel {
		if _, err := Unpack(parcel[:n]); !errors.Is(err, ErrDamaged) {
			t.Fatalf("cut to %d bytes: %v", n, err)
		}
	}
}
