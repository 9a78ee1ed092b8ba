package local

import (
	"context"
	"fmt"
	"strings"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Load makes a table of the rows that fill adds. It spills to disk, and goes when the connection closes.
// Numbers get the digits that their values need. Fill must not use this connection.
func (c *Conn) Load(
	ctx context.Context, fields []schema.Field, fill func(add func([]schema.Value) error) error,
) (sqlexpr.Table, error) {
	staging := c.newTableName()
	columns := make([]string, len(fields))
	for i := range fields {
		columns[i] = fmt.Sprintf("c%d VARCHAR", i)
	}
	if err := c.Exec(ctx, fmt.Sprintf("CREATE TEMP TABLE %s (%s)", staging, strings.Join(columns, ", "))); err != nil {
		return sqlexpr.Table{}, err
	}
	// Should the drop fail, the table goes with the connection.
	defer func() { _ = c.Exec(context.WithoutCancel(ctx), "DROP TABLE "+staging) }()

	rows := &loader{fields: fields, digits: make([]digits, len(fields)), vectors: make([]Vector, len(fields))}
	if err := c.run(ctx, func() error { return rows.appendTo(ctx, c.handle, staging, fill) }); err != nil {
		return sqlexpr.Table{}, err
	}
	for i, field := range fields {
		typed, err := fromText(fmt.Sprintf("c%d", i), field, rows.digits[i])
		if err != nil {
			return sqlexpr.Table{}, err
		}
		columns[i] = typed + " AS " + Name(field.Name)
	}
	return c.createTable(ctx, "SELECT "+strings.Join(columns, ", ")+" FROM "+staging)
}

func (c *Conn) newTableName() string {
	c.tables++
	return fmt.Sprintf("assay_table_%d", c.tables)
}

func (c *Conn) createTable(ctx context.Context, query string) (sqlexpr.Table, error) {
	name := c.newTableName()
	return sqlexpr.Table{Path: []string{name}}, c.Exec(ctx, "CREATE TEMP TABLE "+name+" AS "+query)
}

// digits are the most that a column's numbers have before and after the point.
type digits struct{ whole, fraction int }

func (d *digits) include(number string) {
	whole, fraction, _ := strings.Cut(strings.TrimLeft(number, "-0"), ".")
	d.whole, d.fraction = max(d.whole, len(whole)), max(d.fraction, len(fraction))
}

// fromText spells the conversion of a column of canonical text to its field's type.
func fromText(column string, field schema.Field, seen digits) (string, error) {
	width, native := seen.whole+seen.fraction, ""
	switch {
	case width > WideDigits:
		return "", problem.New(problem.Rejected,
			"the numbers in %q need %d digits, and at most %d can be compared exactly", field.Name, width, WideDigits).
			WithCure("round them in a view or a computed container")
	case field.Type == schema.Binary:
		return "unhex(substr(" + column + ", 3))", nil
	case field.Type == schema.Text || field.Type.IsOpaque():
		return column, nil
	case field.Type == schema.Float:
		native = "DOUBLE"
	case field.Type == schema.Integer && seen.fraction == 0 && width <= NarrowDigits:
		native = "BIGINT"
	case field.Type == schema.Integer && seen.fraction == 0:
		native = "HUGEINT"
	case field.Type.IsNumeric() && width <= NarrowDigits:
		native = fmt.Sprintf("DECIMAL(%d,%d)", NarrowDigits, seen.fraction)
	case field.Type.IsNumeric():
		native = fmt.Sprintf("DECIMAL(%d,%d)", WideDigits, seen.fraction)
	default:
		native = string(field.Type) // the engine knows the remaining types by their portable names
	}
	return "CAST(" + column + " AS " + native + ")", nil
}

// loader appends rows of text to a table, a batch at a time.
type loader struct {
	fields   []schema.Field
	digits   []digits
	vectors  []Vector
	rows     int
	chunk    duckdb.DataChunk
	appender duckdb.Appender
}

func (l *loader) appendTo(
	ctx context.Context, conn duckdb.Connection, table string, fill func(add func([]schema.Value) error) error,
) error {
	defer duckdb.AppenderDestroy(&l.appender)
	if duckdb.AppenderCreateExt(conn, "temp", "main", table, &l.appender) == duckdb.StateError {
		return l.failure()
	}
	varchar := duckdb.CreateLogicalType(duckdb.TypeVarchar)
	defer duckdb.DestroyLogicalType(&varchar)
	types := make([]duckdb.LogicalType, len(l.fields))
	for i := range types {
		types[i] = varchar
	}
	l.chunk = duckdb.CreateDataChunk(types)
	defer duckdb.DestroyDataChunk(&l.chunk)

	l.beginBatch()
	err := fill(func(row []schema.Value) error {
		if l.add(row); l.rows < BatchRows {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return l.flush()
	})
	if err == nil {
		err = l.flush()
	}
	if err == nil && duckdb.AppenderFlush(l.appender) == duckdb.StateError {
		err = l.failure()
	}
	return err
}

func (l *loader) beginBatch() {
	duckdb.DataChunkReset(l.chunk)
	for i := range l.vectors {
		l.vectors[i].begin(duckdb.DataChunkGetVector(l.chunk, duckdb.IdxT(i)))
	}
	l.rows = 0
}

func (l *loader) add(row []schema.Value) {
	for i, field := range l.fields {
		if row[i].IsNull() {
			l.vectors[i].SetNull(l.rows)
			continue
		}
		if field.Type == schema.Integer || field.Type == schema.Decimal {
			l.digits[i].include(row[i].Text)
		}
		l.vectors[i].SetText(l.rows, []byte(strings.ToValidUTF8(row[i].Text, "\uFFFD")))
	}
	l.rows++
}

func (l *loader) flush() error {
	for i := range l.vectors {
		l.vectors[i].finish()
	}
	duckdb.DataChunkSetSize(l.chunk, duckdb.IdxT(l.rows))
	if duckdb.AppendDataChunk(l.appender, l.chunk) == duckdb.StateError {
		return l.failure()
	}
	l.beginBatch()
	return nil
}

func (l *loader) failure() error {
	data := duckdb.AppenderErrorData(l.appender)
	defer duckdb.DestroyErrorData(&data)
	message := duckdb.ErrorDataMessage(data)
	if duckdb.ErrorDataErrorType(data) == duckdb.ErrorTypeOutOfMemory {
		message = "Out of Memory Error: " + message
	}
	return engineError(message)
}
