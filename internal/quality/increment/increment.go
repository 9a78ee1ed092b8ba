// Package increment works out which rows are new to a check, and where its next read starts. It errs on the
// side of reading a row again.
package increment

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Point is how far a check has read. The zero Point is the beginning.
type Point struct {
	// Identifier names the field that Reached and Tally speak of.
	Identifier string `json:"identifier,omitempty"`
	// Reached is the highest identifier that was read, leaving out those that lie ahead of their time.
	Reached schema.Value `json:"reached,omitzero"`
	Tally   Tally        `json:"tally,omitzero"`
	// Files are those that were read, by path.
	Files map[string]FileMark `json:"files,omitempty"`
}

// Tally counts the rows of the last read, so that the next can tell whether one has joined them.
type Tally struct {
	// From is the lowest identifier that was counted; NULL means that all were.
	From schema.Value `json:"from,omitzero"`
	Rows int64        `json:"rows,omitempty"`
}

// Condition picks rows of a relation. A nil Condition, or a nil result, picks all.
type Condition func(*source.Relation) sqlexpr.Expr

// Window is the part of a container that one read covers.
type Window struct {
	Within Condition
	// Again picks the rows of the window that may have been read before. It is nil when there are none.
	Again Condition
	// Tallied picks those of Again that Shifted counts: all but the rows that are dated in the future.
	Tallied Condition
	// Shifted finds out whether rows have joined or left those of Again since the last read. It is set with Again.
	Shifted func(context.Context) (bool, error)
	// Files are the paths to read; nil means all.
	Files []string
	// Entire lists the files of which every row is read. Whole means that every row in play is.
	Entire []string
	Whole  bool
	// Overlaps means that any of the window's rows may have been read before, with no way to tell which.
	Overlaps bool
	// NothingNew means that the window holds no row that has not been read. Empty means that it holds none at all.
	NothingNew, Empty bool
	// Behind means that the record limit left new rows for the next read.
	Behind bool
	// Next is the starting point once the window has been read without error.
	Next Point
}

// Reader plans the reads of one container, on the session that will do them.
type Reader struct {
	Session   source.Session
	Container schema.Container
	// Files are the paths in play; nil means all of the container's.
	Files []string
	// Identifier names the incremental identifier, if there is one.
	Identifier string
	// Lookback is a duration for a time identifier and a number for a batch number. Empty means the default.
	Lookback string
	// Since replaces the starting point, and Limit bounds the new rows. Both may be left out.
	Since string
	Limit int64
	Now   time.Time
	Zone  *time.Location
}

// Tracks reports whether new rows can be told from old ones.
func (r Reader) Tracks() bool { return r.readsFiles() || r.Identifier != "" }

func (r Reader) readsFiles() bool { return r.Container.Kind == schema.FilePattern }

// After plans an incremental read from a starting point, for a container that Tracks.
func (r Reader) After(ctx context.Context, from Point) (Window, error) {
	if r.readsFiles() && (r.Since == "" || r.Identifier == "") {
		return r.filesAfter(ctx, from)
	}
	rows, err := r.identified(ctx)
	if err != nil {
		return Window{}, err
	}
	window, err := rows.after(ctx, from)
	if r.readsFiles() {
		window.Next = from // a threshold reads a part of each file, which marks none as read
	}
	return window, err
}

// Probe gives the aggregates that Whole needs, to be computed in a Full read's own pass. It is nil where
// none is needed.
func (r Reader) Probe() func([]sqlexpr.Operand) []sqlexpr.Aggregate {
	scale, err := r.scale()
	if r.readsFiles() || err != nil {
		return nil
	}
	return func(operands []sqlexpr.Operand) []sqlexpr.Aggregate {
		id := scale.column(operands)
		return []sqlexpr.Aggregate{{Fn: sqlexpr.Max, Arg: id, Filter: scale.due(id)}, sqlexpr.CountWhere(nil)}
	}
}

// Whole is the starting point after every row in play has been read. probed holds the values of Probe.
func (r Reader) Whole(ctx context.Context, from Point, probed []schema.Value) (Point, error) {
	if r.readsFiles() {
		return r.marked(from, r.filesInPlay()), nil
	}
	if len(probed) == 0 {
		return from, nil
	}
	rows, err := r.identified(ctx)
	if err != nil {
		return from, err
	}
	count, _ := probed[1].Int()
	reached, err := rows.settled(ctx, probed[0], schema.Value{})
	return Point{Identifier: rows.field.Name, Reached: reached, Tally: Tally{Rows: count}}, err
}

// oneRow runs a query and gives its last row, which is all NULL when there is none.
func oneRow(ctx context.Context, session source.Session, query *sqlexpr.Select) ([]schema.Value, error) {
	row := make([]schema.Value, len(query.Items))
	err := session.Query(ctx, query, func(values []schema.Value) error {
		copy(row, values)
		return nil
	})
	return row, err
}
