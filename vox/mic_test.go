package vox_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"hotwash/internal/testkit/soundkit"
	"hotwash/vox"
)

const micRate = 16000

func at(samples []int16, t time.Duration) []int16 { return samples[soundkit.Count(t, micRate):] }

// gated is what a room made of one microphone.
type gated struct {
	clips  []vox.Clip
	sounds []vox.Sound
}

func gate(t *testing.T, options vox.GateOptions, tracks ...[]int16) []gated {
	t.Helper()
	var room vox.Room
	mics, out := make([]*vox.Mic, len(tracks)), make([]gated, len(tracks))
	for i := range mics {
		var err error
		if mics[i], err = room.Mic(options, false); err != nil {
			t.Fatal(err)
		}
	}
	drain := func() {
		for i, m := range mics {
			sounds, clips := m.Drain()
			out[i].sounds = append(out[i].sounds, sounds...)
			out[i].clips = append(out[i].clips, slices.DeleteFunc(clips, func(c vox.Clip) bool { return c.Open })...)
		}
	}
	for from := 0; from < len(tracks[0]); from += 3000 {
		to := min(from+3000, len(tracks[0]))
		for i, m := range mics {
			span := vox.Span{Start: soundkit.Length(from, micRate), End: soundkit.Length(to, micRate)}
			m.Write(vox.Sound{Span: span, Rate: micRate, Samples: tracks[i][from:to]})
		}
		drain()
	}
	for _, m := range mics {
		m.Close()
	}
	drain()
	return out
}

// kept returns how much of a span lies in clips.
func (g gated) kept(span vox.Span) (total time.Duration) {
	for _, c := range g.clips {
		total += max(0, min(c.End, span.End)-max(c.Start, span.Start))
	}
	return total
}

func (g gated) talk() (total time.Duration) {
	for _, c := range g.clips {
		for _, s := range c.Speech {
			total += s.End - s.Start
		}
	}
	return total
}

var (
	voices    = []string{"en-us+m3", "en-us+f3", "en-gb+m1"}
	sentences = []string{
		"First floor is secure and we are moving to the stairs", "Six", "Hold your fire", "Say again your last",
		"Found a leaking canister behind the second door on the left", "This is the last of the three checks",
	}
)

// conversation has the voices take turns through the sentences, with a pause
// after each. It returns each voice's track and turns.
func conversation(t *testing.T, level float64, pause time.Duration) (tracks [3][]int16, turns [3][]vox.Span) {
	now := 2 * time.Second
	for _, text := range sentences {
		for i, voice := range voices {
			said := soundkit.Speech(t, voice, text, level, micRate)
			turn := vox.Span{Start: now, End: now + soundkit.Length(len(said), micRate)}
			tracks[i] = append(append(tracks[i], make([]int16, soundkit.Count(now, micRate)-len(tracks[i]))...), said...)
			turns[i], now = append(turns[i], turn), turn.End+pause
		}
	}
	for i := range tracks {
		tracks[i] = append(tracks[i], make([]int16, soundkit.Count(now+time.Second, micRate)-len(tracks[i]))...)
	}
	return tracks, turns
}

func TestGate_At15dBKeepsSpeechAndDropsSilence(t *testing.T) {
	const level, pause = -25, 6 * time.Second
	tracks, turns := conversation(t, level, pause)
	white := soundkit.Noise(1, -20, soundkit.Length(len(tracks[0]), micRate), micRate)
	pcm := soundkit.PCM(micRate)
	for name, noise := range map[string][]int16{
		"hiss": white, "fans": soundkit.Samples(soundkit.Sox(t, soundkit.Bytes(white), pcm, pcm, "lowpass", "-1", "400")),
	} {
		track := make([]int16, len(noise))
		soundkit.Add(track, noise, level-15-soundkit.Level(noise))
		for _, voice := range tracks {
			soundkit.Add(track, voice, 0)
		}
		g := gate(t, vox.DefaultGate(), track)[0]
		var speech, speechKept, silence, silenceKept time.Duration
		for _, turn := range slices.Concat(turns[:]...) {
			speech, speechKept = speech+turn.End-turn.Start, speechKept+g.kept(turn)
			silence, silenceKept = silence+pause, silenceKept+g.kept(vox.Span{Start: turn.End, End: turn.End + pause})
		}
		keeps, drops := speechKept.Seconds()/speech.Seconds(), 1-silenceKept.Seconds()/silence.Seconds()
		t.Logf("%s: keeps %.2f%% of the speech, drops %.1f%% of the silence, in %d clips", name, 100*keeps, 100*drops, len(g.clips))
		if keeps < 0.99 || drops < 0.9 || len(g.clips) != len(voices)*len(sentences) {
			t.Errorf("%s: want 99%%, 90%% and a clip for each sentence", name)
		}
		for _, s := range g.sounds {
			if !slices.Equal(s.Samples, at(track, s.Start)[:len(s.Samples)]) {
				t.Fatalf("%s: the sound at %v is not what was heard", name, s.Start)
			}
		}
	}
}

func TestRoom_TalkTimeSurvivesLeakage(t *testing.T) {
	for name, test := range map[string]struct {
		pause time.Duration
		bound float64
	}{
		"with pauses": {1500 * ms, 0.1}, "with none": {0, 0.1},
		// A fifth of this talk is overlapped, and a word's fading end is drowned.
		"always cutting in": {-200 * ms, 0.15},
	} {
		own, turns := conversation(t, -22, test.pause)
		var tracks [][]int16
		for i := range own {
			track := soundkit.Noise(uint64(i), -55, soundkit.Length(len(own[i]), micRate), micRate)
			soundkit.Add(track, own[i], 0)
			soundkit.Add(at(track, 5*ms), own[(i+1)%3], -15)
			soundkit.Add(at(track, 11*ms), own[(i+2)%3], -15)
			tracks = append(tracks, track)
		}
		for i, g := range gate(t, vox.DefaultGate(), tracks...) {
			var truth time.Duration
			for _, turn := range turns[i] {
				truth += turn.End - turn.Start
			}
			off := g.talk().Seconds()/truth.Seconds() - 1
			t.Logf("%s: talker %d is off by %+.1f%%", name, i, 100*off)
			if math.Abs(off) > test.bound {
				t.Errorf("%s: talker %d has %v, want %v", name, i, g.talk(), truth)
			}
			leaks := len(slices.DeleteFunc(slices.Clone(g.clips), func(c vox.Clip) bool { return !c.Leak }))
			if test.pause > time.Second && (leaks != 2*len(sentences) || len(g.clips) != 3*len(sentences)) {
				t.Errorf("talker %d: %d of %d clips are leaks", i, leaks, len(g.clips))
			}
		}
	}
}

// "VOX clips the first syllable"
func TestGate_KeepsASoftOnsetAndAPause(t *testing.T) {
	track := soundkit.Noise(1, -50, 8*time.Second, micRate)
	soundkit.Add(at(track, 3000*ms), soundkit.Tone(300, -52, 300*ms, micRate), 0)
	soundkit.Add(at(track, 3300*ms), soundkit.Tone(300, -20, time.Second, micRate), 0)
	soundkit.Add(at(track, 4700*ms), soundkit.Tone(300, -20, time.Second, micRate), 0)
	g := gate(t, vox.DefaultGate(), track)[0]
	if len(g.clips) != 1 {
		t.Fatalf("%+v", g.clips)
	}
	c := g.clips[0]
	if c.Start != 2950*ms || c.End < 5700*ms || c.Speech[0].Start != 3300*ms || g.sounds[0].Start != c.Start || c.Leak {
		t.Errorf("%+v", c)
	}
}

func TestGate_Settings(t *testing.T) {
	track := soundkit.Noise(1, -60, 9*time.Second, micRate)
	soundkit.Add(at(track, 2*time.Second), soundkit.Tone(400, -20, time.Second, micRate), 0)
	soundkit.Add(at(track, 3*time.Second), soundkit.Tone(400, -33, time.Second, micRate), 0)
	soundkit.Add(at(track, 5*time.Second), soundkit.Tone(400, -20, time.Second, micRate), 0)
	for options, want := range map[vox.GateOptions][]vox.Span{
		{Margin: 10}:                 {{2000 * ms, 4000 * ms}, {5000 * ms, 6000 * ms}},
		{Margin: 35}:                 {{2000 * ms, 3000 * ms}, {5000 * ms, 6000 * ms}},
		{Margin: 10, Threshold: -30}: {{2000 * ms, 3000 * ms}, {5000 * ms, 6000 * ms}},
		{Margin: 10, Threshold: -30, Hysteresis: 5}: {{2000 * ms, 4000 * ms}, {5000 * ms, 6000 * ms}},
		{Margin: 10, Threshold: -10}:                nil,
		{Margin: 10, PreRoll: 500 * ms}:             {{1500 * ms, 4000 * ms}, {4500 * ms, 6000 * ms}},
		{Margin: 10, Hang: 1200 * ms}:               {{2000 * ms, 6200 * ms}},
	} {
		got := gate(t, options, track)[0].clips
		if !slices.EqualFunc(got, want, func(c vox.Clip, s vox.Span) bool { return c.Start == s.Start && (c.End-s.End).Abs() <= 10*ms }) {
			t.Errorf("%+v: got %v, want %v", options, got, want)
		}
	}
	for _, bad := range []vox.GateOptions{
		{}, {Margin: math.NaN()}, {Margin: 10, Threshold: 40}, {Margin: 3, Hysteresis: 3}, {Margin: 10, Hang: -1}, {Margin: 10, PreRoll: time.Hour},
	} {
		if _, err := new(vox.Room).Mic(bad, false); err == nil {
			t.Errorf("%+v was accepted", bad)
		}
	}
}

func TestGate_ClicksAndHumDoNotOpenIt(t *testing.T) {
	track := soundkit.Noise(1, -55, 10*time.Second, micRate)
	soundkit.Add(at(track, 7*time.Second), soundkit.Tone(50, -40, 2*time.Second, micRate), 0)
	for i := range 20 {
		click := soundkit.Noise(uint64(i), -14, time.Duration(1+i)*ms, micRate)
		soundkit.Add(at(track, time.Second+time.Duration(i)*253*ms), click, 0)
	}
	if clips := gate(t, vox.DefaultGate(), track)[0].clips; len(clips) != 0 {
		t.Errorf("%+v", clips)
	}
}

func TestGate_FollowsTheNoiseFloor(t *testing.T) {
	track := soundkit.Noise(1, -60, 30*time.Second, micRate)
	soundkit.Add(at(track, 4*time.Second), soundkit.Noise(2, -35, 16*time.Second, micRate), 0) // a fan runs
	soundkit.Add(at(track, 15*time.Second), soundkit.Tone(400, -18, time.Second, micRate), 0)
	soundkit.Add(at(track, 24*time.Second), soundkit.Tone(400, -42, time.Second, micRate), 0)
	g := gate(t, vox.DefaultGate(), track)[0]
	for span, want := range map[vox.Span]time.Duration{
		{11 * time.Second, 14 * time.Second}: 0, {15 * time.Second, 16 * time.Second}: time.Second,
		{17 * time.Second, 23 * time.Second}: 0, {24 * time.Second, 25 * time.Second}: time.Second,
	} {
		if got := g.kept(span); got != want {
			t.Errorf("of %v it keeps %v, want %v", span, got, want)
		}
	}
}

func TestGate_KeepsSpeechThatIsUnderWayAtTheStart(t *testing.T) {
	track := soundkit.Noise(1, -55, 4*time.Second, micRate)
	soundkit.Add(track, soundkit.Tone(400, -30, 1500*ms, micRate), 0)
	if g := gate(t, vox.DefaultGate(), track)[0]; g.kept(vox.Span{End: 1500 * ms}) != 1500*ms {
		t.Errorf("%+v", g.clips)
	}
}

// Below 50 Hz a frame would hold no sample, and Write would never return.
func TestMic_IgnoresAnImpossibleRate(t *testing.T) {
	var room vox.Room
	mic, err := room.Mic(vox.DefaultGate(), true)
	if err != nil {
		t.Fatal(err)
	}
	for _, rate := range []int{0, 16, -8000} {
		mic.Write(vox.Sound{Span: vox.Span{End: time.Second}, Rate: rate, Samples: make([]int16, 160)})
	}
	mic.Close()
	if sounds, _ := mic.Drain(); len(sounds) != 0 {
		t.Errorf("kept %d sounds", len(sounds))
	}
}
