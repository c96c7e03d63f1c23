package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"hotwash/archive"
	"hotwash/internal/geo"
	"hotwash/internal/selection"
	"hotwash/internal/usage"
)

// maxBody bounds a request's body, and a viewer's message.
const maxBody = 64 << 10

// patience is how long a client may take to send a body, or to take an answer.
const patience = 30 * time.Second

// A refusal is an error that knows its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	switch {
	case usage.Is(err), errors.Is(err, archive.ErrTrialTime):
		return http.StatusBadRequest
	case errors.Is(err, archive.ErrNoBookmark), errors.Is(err, archive.ErrNoTrial):
		return http.StatusNotFound
	case errors.Is(err, archive.ErrDamaged):
		return http.StatusUnprocessableEntity
	}
	return http.StatusInternalServerError
}

// A handler writes nothing if it returns an error.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		sendError(w, err)
	}
}

func sendError(w http.ResponseWriter, err error) {
	_ = sendJSON(w, statusOf(err), map[string]string{"error": err.Error()}) // a string cannot fail
}

func sendJSON(w http.ResponseWriter, status int, v any) error {
	body, err := json.Marshal(v)
	if err == nil {
		send(w, status, "application/json", append(body, '\n'))
	}
	return err
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = impatient{w}.Write(body) // a client that has gone needs no answer
}

// An impatient writer gives up on a client that stops reading.
type impatient struct{ http.ResponseWriter }

func (i impatient) Write(p []byte) (int, error) {
	_ = http.NewResponseController(i.ResponseWriter).SetWriteDeadline(time.Now().Add(patience)) // not every writer has one
	return i.ResponseWriter.Write(p)
}

// An answer of one of these types is not JSON.
type (
	noContent struct{}
	sent      struct{} // it has been written already
	wavFile   []byte
)

// A query is one request about a recording. Its readers of parameters keep the
// first mistake in err, and then give their defaults.
type query struct {
	*recording
	w      http.ResponseWriter
	r      *http.Request
	values url.Values
	facts  *facts
	err    error
}

// onRecording opens the request's recording for as long as it takes to answer.
func (s *Server) onRecording(answer func(*query) (any, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		q := &query{w: w, r: r, values: r.URL.Query()}
		var err error
		if q.recording, err = s.library.open(r.Context(), r.PathValue("id"), q.values["site"]); err != nil {
			return err
		}
		defer q.release()
		if q.facts, err = q.learn(); err != nil {
			return q.explain(err)
		}
		out, err := answer(q)
		if err != nil {
			return q.explain(err)
		}
		switch out := out.(type) {
		case sent:
		case noContent:
			w.WriteHeader(http.StatusNoContent)
		case wavFile:
			send(w, http.StatusOK, "audio/wav", out)
		default:
			return sendJSON(w, http.StatusOK, out)
		}
		return nil
	}
}

// queued makes an answer wait for one of some slots.
func queued(slots chan struct{}, answer func(*query) (any, error)) func(*query) (any, error) {
	return func(q *query) (any, error) {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
			return answer(q)
		case <-q.r.Context().Done():
			return nil, q.r.Context().Err()
		case <-time.After(patience):
			return nil, refuse(http.StatusServiceUnavailable, "the server is too busy: ask again")
		}
	}
}

func (q *query) fail(format string, args ...any) {
	if q.err == nil {
		q.err = usage.Errorf(format, args...)
	}
}

func (q *query) number(name string, otherwise float64) float64 {
	text := q.values.Get(name)
	if text == "" {
		return otherwise
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !geo.Finite(v) {
		q.fail("%s must be a number, not %.40q", name, text)
		return otherwise
	}
	return v
}

// count reads a whole number from 1 to most.
func (q *query) count(name string, otherwise, most int) int {
	v := q.number(name, float64(otherwise))
	if v < 1 || v > float64(most) || v != math.Trunc(v) {
		q.fail("%s must be a whole number from 1 to %d, not %v", name, most, v)
		return otherwise
	}
	return int(v)
}

func (q *query) flag(name string) bool {
	text := q.values.Get(name)
	on, err := strconv.ParseBool(text)
	if err != nil && text != "" {
		q.fail("%s must be true or false, not %.40q", name, text)
	}
	return on
}

// instant reads a position that must be given, and cuts it to the recording.
func (q *query) instant(name string) archive.Time {
	if q.values.Get(name) == "" {
		q.fail("%s is needed", name)
	}
	return q.facts.timeAt(q.number(name, 0))
}

// window reads from_s and to_s, and cuts them to the recording. A window that
// reaches the recording's end holds that instant too.
func (q *query) window() archive.Interval {
	length := q.facts.Duration().Seconds()
	from := q.number("from_s", 0)
	to := q.number("to_s", max(from, length))
	if to < from {
		q.fail("to_s, %v, is before from_s, %v", to, from)
		to = from
	}
	w := archive.Interval{Start: q.facts.timeAt(from), End: q.facts.timeAt(to)}
	if to >= length && from <= length {
		w.End = q.facts.End + 1
	}
	return w
}

// selected gives a window of the exercises that are served, as other packages take it.
func (q *query) selected(w archive.Interval, request selection.Request) (*selection.Selection, error) {
	if request.Exercises == nil {
		request.Exercises = q.server.options.Exercises
	}
	s, err := request.Resolve(q.Reader)
	if err == nil {
		s.Start, s.End = w.Start, w.End-1
	}
	return s, err
}

// body reads the request's JSON. No body at all is an empty object.
func (q *query) body(into any) error {
	text, err := io.ReadAll(q.r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, "a request's body may hold at most %d bytes", maxBody)
	}
	if err == nil && len(text) > 0 {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return usage.Errorf("the body is not the JSON that this route takes: %w", err)
	}
	return nil
}

// lengthOf converts seconds, and keeps absurd ones from overflowing.
func lengthOf(seconds float64) time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(math.Round(min(max(seconds, -century), century) * 1e9))
}

// plainText checks the length of what a user typed, and blanks its control
// characters, other than any in keep.
func plainText(what, text string, most int, keep string) (string, error) {
	if n := utf8.RuneCountInString(text); n > most {
		return "", usage.Errorf("%s may have at most %d characters, not %d", what, most, n)
	}
	return strings.TrimSpace(strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && !strings.ContainsRune(keep, c) {
			return ' '
		}
		return c
	}, text)), nil
}

// listOf converts the first so many items. Its result is never nil, which JSON
// would give as null.
func listOf[From, To any](items []From, most int, convert func(From) To) []To {
	out := make([]To, min(len(items), most))
	for i := range out {
		out[i] = convert(items[i])
	}
	return out
}
