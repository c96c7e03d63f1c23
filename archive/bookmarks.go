package archive

import (
	"database/sql"
	"errors"
	"fmt"
)

// ErrNoBookmark is wrapped by a change to a bookmark that is not there.
var ErrNoBookmark = errors.New("no such bookmark")

// A Bookmark is a moment that somebody marked.
type Bookmark struct {
	ID   int64 // never used again in this archive
	At   Time
	Name string
	Note string
}

const insertBookmark = `INSERT INTO bookmarks (at_ns, name, note) VALUES (?, ?, ?)`

// Bookmarks lists the bookmarks in time order.
func (r *Reader) Bookmarks() ([]Bookmark, error) {
	return selectAll(r.db, func(b *Bookmark) []any { return []any{&b.ID, &b.At, &b.Name, &b.Note} },
		`SELECT id, at_ns, name, note FROM bookmarks ORDER BY at_ns, id`)
}

// PutBookmark queues a bookmark, under a new ID.
func (w *Writer) PutBookmark(b Bookmark) { w.exec(insertBookmark, b.At, b.Name, b.Note) }

// AddBookmark stores a bookmark and returns its new ID.
func (e *Editor) AddBookmark(b Bookmark) (id int64, err error) {
	err = e.change(func(tx *sql.Tx) error {
		return tx.QueryRow(insertBookmark+` RETURNING id`, b.At, b.Name, b.Note).Scan(&id)
	})
	return id, err
}

// UpdateBookmark replaces the bookmark that has b's ID.
func (e *Editor) UpdateBookmark(b Bookmark) error {
	return e.changeBookmark(b.ID, `UPDATE bookmarks SET at_ns = ?2, name = ?3, note = ?4 WHERE id = ?1`, b.At, b.Name, b.Note)
}

// RemoveBookmark deletes a bookmark.
func (e *Editor) RemoveBookmark(id int64) error {
	return e.changeBookmark(id, `DELETE FROM bookmarks WHERE id = ?1`)
}

func (e *Editor) changeBookmark(id int64, statement string, args ...any) error {
	return e.change(func(tx *sql.Tx) error {
		err := tx.QueryRow(statement+` RETURNING id`, append([]any{id}, args...)...).Scan(&id)
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("%w: %d", ErrNoBookmark, id)
		}
		return err
	})
}
