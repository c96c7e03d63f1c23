package archive

import (
	"database/sql"
	"fmt"

	"hotwash/pdu"
)

// An Entity is an exercise and ID that has had an Entity State. Marking, Force
// and Type are those of its latest one. While a recording grows, an entity is
// listed at once, but its Last and States may lag by some seconds.
type Entity struct {
	Exercise    uint8
	ID          pdu.ID
	Marking     string
	Force       pdu.Force
	Type        pdu.EntityType
	First, Last Time
	States      int64 // Entity State PDUs
}

// Entities lists the entities by exercise and ID.
func (r *Reader) Entities() ([]Entity, error) {
	return selectAll(r.db, func(e *Entity) []any {
		return []any{
			&e.Exercise, &e.ID.Site, &e.ID.Application, &e.ID.Number, &e.Marking, &e.Force,
			typeColumn{&e.Type}, &e.First, &e.Last, &e.States,
		}
	}, `SELECT exercise, site, application, number, marking, force, type, first_ns, last_ns, states
		FROM entities ORDER BY exercise, site, application, number`)
}

// typeColumn reads an entity type from its dotted form.
type typeColumn struct{ t *pdu.EntityType }

func (c typeColumn) Scan(value any) (err error) {
	*c.t, err = pdu.ParseEntityType(fmt.Sprint(value))
	return err
}

// AddEntities queues sightings of entities, in any order, to be merged with
// what is known of them. It keeps the slice.
func (w *Writer) AddEntities(entities []Entity) {
	w.queue(func(tx *sql.Tx) error {
		return execEach(tx, entities, func(e *Entity) []any {
			return []any{
				e.Exercise, e.ID.Site, e.ID.Application, e.ID.Number, e.Marking, uint8(e.Force),
				e.Type.String(), e.First, e.Last, e.States,
			}
		}, `INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
			marking = iif(excluded.last_ns >= last_ns, excluded.marking, marking),
			force = iif(excluded.last_ns >= last_ns, excluded.force, force),
			type = iif(excluded.last_ns >= last_ns, excluded.type, type),
			first_ns = min(first_ns, excluded.first_ns), last_ns = max(last_ns, excluded.last_ns),
			states = states + excluded.states`)
	})
}
