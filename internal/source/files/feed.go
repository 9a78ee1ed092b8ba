package files

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/value"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// face is what one column of a relation holds.
type face uint8

const (
	lineFace face = iota
	fileFace
	writtenFace
	typedFace
	fitsFace
	presentFace // true, or NULL where the written face is
	preciseFace // the canonical text of a time, with its nanoseconds
)

// engineNames hands out names that the engine, which ignores letter case, tells apart.
type engineNames map[string]bool

func (taken engineNames) claim(name string) string {
	free := name
	for n := 2; taken[strings.ToLower(free)]; n++ {
		free = fmt.Sprintf("%s (%d)", name, n)
	}
	taken[strings.ToLower(free)] = true
	return free
}

// naming is how queries refer to a pattern's columns. It is the same for any of its files.
type naming struct {
	operands   []sqlexpr.Operand
	line, file sqlexpr.Column
	// index is the line, or in Parquet the engine's own row number: it skips row groups only by that.
	index sqlexpr.Column
	// present gives the column that is NULL in the same rows as a written one, and costs less to fill.
	present map[string]sqlexpr.Column
	// columns are those of a feed. The line comes first, since a query that needs none is given the first.
	columns []feedColumn
}

type feedColumn struct {
	sqlexpr.Column
	face  face
	field int
}

func newNaming(d *description) *naming {
	n, taken := &naming{present: map[string]sqlexpr.Column{}}, engineNames{}
	own := make([]string, len(d.Fields))
	for i, field := range d.Fields {
		own[i] = taken.claim(field.Name)
	}
	add := func(name string, of schema.Type, face face, field int) sqlexpr.Column {
		n.columns = append(n.columns, feedColumn{sqlexpr.Column{Name: name, Of: of}, face, field})
		return n.columns[len(n.columns)-1].Column
	}
	n.line = add(taken.claim("(line)"), schema.Integer, lineFace, 0)
	n.file = add(taken.claim("(file)"), schema.Text, fileFace, 0)
	for i, field := range d.Fields {
		operand := sqlexpr.Operand{Field: field, Single: field.Type == schema.Float && field.Native == "FLOAT"}
		switch {
		case field.Type == schema.Text:
			operand.Typed = add(own[i], schema.Text, writtenFace, i)
			operand.Written = operand.Typed
			if declared := d.Declared[field.Name]; declared != "" {
				operand = operand.As(declared)
				operand.Field.Type, operand.Field.Native = declared, ""
			}
		case field.Native == "TIMESTAMPTZ_NS", field.Native == "TIME_NS":
			// The engine can neither compare these types with others nor compute with them.
			column := []sqlexpr.Expr{add(own[i], field.Type, typedFace, i)}
			operand.Typed = sqlexpr.Native{SQL: "CAST($1 AS " + string(field.Type) + ")", Args: column, Of: field.Type}
			operand.Precise = sqlexpr.Native{
				SQL:  "replace(CAST($1 AS VARCHAR), '+00', 'Z')",
				Args: column,
				Of:   schema.Text,
			}
			operand.Written = operand.Precise
		case d.isParquet():
			operand.Typed = add(own[i], field.Type, typedFace, i)
			operand.Written = sqlexpr.AsText(operand.Typed)
		default:
			operand.Typed = add(own[i], field.Type, typedFace, i)
			written := add(taken.claim(field.Name+" (as written)"), schema.Text, writtenFace, i)
			operand.Written = written
			n.present[written.Name] = add(taken.claim(field.Name+" (present)"), schema.Boolean, presentFace, i)
			operand.Fits = add(taken.claim(field.Name+" (fits)"), schema.Boolean, fitsFace, i)
			operand.Currency = d.Formats[i].Currency
			if d.Formats[i].Nanos {
				operand.Precise = add(taken.claim(field.Name+" (precise)"), schema.Text, preciseFace, i)
			}
		}
		n.operands = append(n.operands, operand)
	}
	if n.index = n.line; d.isParquet() {
		n.index = add(taken.claim("(index)"), schema.Integer, lineFace, 0)
	}
	return n
}

// feed is the local.Feed of some files of a pattern that is not Parquet.
type feed struct {
	*description
	reader reader
	files  []schema.File
	// lastLine, if above 0, is where the running statement's interest in each file ends.
	lastLine int64
	// cache and skips are the session's. parsedPasses counts the times that the files were parsed to their end.
	cache        *rowCache
	skips        *skipLog
	parsedPasses atomic.Int64
	// nextReads changes between statements, so each pass takes a copy.
	nextReads expectation

	mu sync.Mutex
	// formats change only between statements. Wider holds those that a pass has found too narrow.
	formats []value.Format
	wider   map[int]value.Format
	// latest is the damage that the last pass saw, unless an earlier one saw every row and that one did not.
	latest *damage
	// spoiled holds the paths of the files in which any pass has met damage, or a number with too many digits.
	spoiled sync.Map
}

func newFeed(d *datastore, described *description, files []schema.File, cache *rowCache) *feed {
	return &feed{
		reader:      reader{d, described.container},
		description: described,
		files:       files,
		formats:     described.Formats,
		cache:       cache,
	}
}

func isWide(format *value.Format) bool { return format.Whole+format.Scale > local.NarrowDigits }

func typedColumn(format *value.Format) local.Column {
	return local.Column{Type: format.Type, Scale: format.Scale, Wide: isWide(format)}
}

// Shape implements local.Feed.
func (f *feed) Shape() ([]local.Column, int64) {
	columns := make([]local.Column, len(f.naming.columns))
	for i, column := range f.naming.columns {
		if column.face == typedFace {
			columns[i] = typedColumn(&f.formats[column.field])
		}
		columns[i].Name, columns[i].Type = column.Name, column.Of
	}
	return columns, f.size()/max(f.RowBytes, 1) + 1
}

func (f *feed) size() (bytes int64) {
	for _, file := range f.files {
		bytes += file.Size
	}
	return bytes
}

// Open implements local.Feed.
func (f *feed) Open(ctx context.Context, wanted []int) (local.Pass, error) {
	p := &pass{feed: f, ctx: ctx, expected: f.nextReads, line: -1, file: -1, damage: &damage{spoiled: &f.spoiled}}
	steps := map[int]int{}
	for vector, place := range wanted {
		column := f.naming.columns[place]
		switch column.face {
		case lineFace:
			p.line = vector
			continue
		case fileFace:
			p.file = vector
			continue
		}
		format := &f.formats[column.field]
		if format.Doubt != "" && column.face != writtenFace && column.face != presentFace {
			return nil, problem.New(problem.Rejected, "%s", format.Doubt)
		}
		if _, ok := steps[column.field]; !ok {
			steps[column.field] = len(p.steps)
			p.steps = append(p.steps, newStep(column.field, format, f.container.Settings.NullValues))
		}
		p.steps[steps[column.field]].places[column.face-writtenFace] = vector
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.latest == nil || !f.latest.isComplete() {
		f.latest = p.damage
	}
	return p, nil
}

// outgrow notes that a field needs more digits than its sample showed.
func (f *feed) outgrow(field int, n value.Number) {
	f.mu.Lock()
	defer f.mu.Unlock()
	format, ok := f.wider[field]
	if !ok {
		format = f.formats[field]
	}
	if whole, scale := max(format.Whole, n.Whole), max(format.Scale, n.Scale); whole+scale <= local.WideDigits {
		format.Whole, format.Scale = whole, scale
	}
	if f.wider == nil {
		f.wider = map[int]value.Format{}
	}
	f.wider[field] = format
}

// widen gives fields the digits that they were found to need, and reports whether there were any.
func (f *feed) widen() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.wider) == 0 {
		return false
	}
	f.formats = slices.Clone(f.formats)
	for field, format := range f.wider {
		f.formats[field] = format
	}
	f.wider = nil
	return true
}

func (f *feed) isSpoiled(path string) bool {
	_, spoiled := f.spoiled.Load(path)
	return spoiled
}

// damage gives what the passes so far have left out.
func (f *feed) damage() source.Damage {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.latest == nil {
		return source.Damage{}
	}
	return f.latest.snapshot()
}
