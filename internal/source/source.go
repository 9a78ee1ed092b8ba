// Package source is the contract between Assay and the places where data lives. Every error that an
// implementation returns is a *problem.Error, or a context's, and holds no password.
package source

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Source is an open datastore. It only ever reads, and is safe for concurrent use.
type Source interface {
	// List describes the containers in scope with a few catalog queries a schema. It opens no file, so a
	// pattern has fields only when Scope.Known has them.
	List(ctx context.Context, scope Scope) ([]schema.Container, error)
	// Inspect opens a listed container and completes its description: the fields and layout of files or of a
	// computed container, and a data signal that costs a query. It reuses what c's memo still vouches for.
	// A container that cannot be opened gives an error.
	Inspect(ctx context.Context, c schema.Container) (schema.Container, error)
	// Begin starts a read-only session.
	Begin(ctx context.Context) (Session, error)
	Dialect() *dialect.Dialect
	Close() error
}

// Scope narrows a listing.
type Scope struct {
	// Schemas to list; the first is the default schema. Empty means those of the datastore's settings.
	Schemas []string
	// Known are the containers of the last listing, with their settings and memos. A pattern keeps its name.
	Known []schema.Container
}

// Session runs the queries of one container, on one snapshot where the engine has them. It is not safe for
// concurrent use. A rejected query leaves it usable; cancelling the context cancels the query in the source.
type Session interface {
	// Relation says how queries of this session read an inspected container.
	Relation(ctx context.Context, c schema.Container, read Read) (*Relation, error)
	// Query streams the rows of q, each value with the type of its item. The slice is reused between calls.
	// What the dialect cannot spell gives dialect.ErrUnsupported before anything is sent.
	Query(ctx context.Context, q *sqlexpr.Select, each func(row []schema.Value) error) error
	// Size gives what is known of a container's size without reading its records.
	Size(ctx context.Context, c schema.Container, want SizeRequest) (Size, error)
	// Consistent is false when the queries so far are known not to have shared one view of the data. An engine
	// without snapshots cannot know, so there only a disagreement between results shows a change.
	Consistent(ctx context.Context) bool
	Close() error
}

// Read says which part of a container a relation holds.
type Read struct {
	// Files are the paths to read, of those in the container; nil means all. Fields are the container's in any case.
	Files []string
	// Repeatedly says that many queries will read these rows, so a source that must parse them may keep the result.
	Repeatedly bool
}

// Relation is a container as queries see it.
type Relation struct {
	From sqlexpr.From
	// Operands has one entry for each of the container's fields, in order.
	Operands []sqlexpr.Operand
	// Withheld says, by name, why fields that the source has are not among the container's.
	Withheld map[string]string
	// Ordered means that a query with no ORDER BY gives rows in file order, and that LIMIT ends the read early.
	Ordered bool
	// Columnar means that a query costs little more than reading the columns that it names.
	Columnar bool
	// Place is set when the rows come from files.
	Place *Place
	// Damage lists what the relation leaves out because it cannot be read. It is complete once a query has
	// read every row, and nil where nothing can be left out.
	Damage func(ctx context.Context) (Damage, error)
	// NotUTF8, if set, reports whether a field has text whose bytes were read as U+FFFD.
	// It is known once a query has run.
	NotUTF8 func(field string) bool
	// Version, if set, stands for all that the rows of one file, as it was listed, depend on: equal versions give
	// equal rows, in any scan. It is empty for a file that may change unseen, or in which a query has found damage.
	// Only a container's one file keeps its version despite broken rows,
	// and whoever reuses its rows must keep Damage too.
	Version func(path string) string
	// Unchanged is set with Version, and looks whether a file is still as it was listed.
	Unchanged func(path string) bool
	// Expect, if set, may be told the next queries in their order,
	// so that the first can keep what the others will read.
	Expect func(queries []*sqlexpr.Select)
	// QueryIntegers, if set, is a far faster Query for items that are 64-bit integers and never NULL. It gives batches
	// of rows, column by column. After dialect.ErrUnsupported, the batches so far are void and Query may do better.
	QueryIntegers func(ctx context.Context, q *sqlexpr.Select, each func(columns [][]int64)) error
	// Standalone, if set, completes the text of a query so that it also runs outside Assay, where it can.
	Standalone func(query string) string
	// Copier is set with Place.
	Copier *Copier
	// Member resolves a nested name such as address.city that the container's fields do not list. It may ask
	// the source for the member's type, and is false for a member that no record has. Nil where nothing nests.
	Member func(name string) (sqlexpr.Operand, bool)
}

// Place says where a row is.
type Place struct {
	File     sqlexpr.Expr // Text: a schema.File's path
	Position sqlexpr.Expr // Integer: the line or row number that a person sees in the file
	// Index, if set, rises with each of the relation's rows, mostly by one,
	// and a bound on it spares reading the others.
	Index sqlexpr.Expr
}

// Damage is the part of a file pattern that could not be read.
type Damage struct {
	Files []BrokenFile
	// RowCount counts the broken rows, and Rows holds the first of them.
	RowCount int64
	Rows     []BrokenRow
}

// BrokenFile is a file that cannot be read at all.
type BrokenFile struct {
	Path  string
	Cause string // with its cure
}

// BrokenRow is a line that is not a record of its file.
type BrokenRow struct {
	File  string
	Line  int64
	Cause string // holds none of the line's text
}

// SizeRequest names the parts of a Size that are wanted. A source sends no query for the others.
type SizeRequest struct {
	Bytes      bool
	Partitions bool
	// Files are the paths to measure, of those in the container; nil means all.
	Files []string
}

// Size holds figures that are exact and current. What the source cannot vouch for is nil.
type Size struct {
	Rows     *int64
	Bytes    *int64
	Modified *time.Time
	// Partitions are a table's leaf partitions or a pattern's files. An unpartitioned table is its only one.
	Partitions []Partition
	// Origin says where Rows and Modified came from, such as "Parquet footers".
	Origin string
}

// Partition is one file or one partition of a table.
type Partition struct {
	Name string
	// Rows is nil where only a count can tell; From is then what to count.
	Rows *int64
	From sqlexpr.From
	// Fields are a file's own fields, which may be fewer than its pattern's. Nil for a table's partition.
	Fields []schema.Field
}
