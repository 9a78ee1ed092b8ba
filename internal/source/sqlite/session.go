package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// session implements source.Session. It copies its containers at its first query, so one that asks only for sizes
// copies nothing.
type session struct {
	database *database
	conn     *local.Conn
	tables   map[string]*table
	pending  []*table
}

// table is a container's copy. Each field has a typed column, and each but a text has another for the written value.
// A field that may be rounded has a third.
type table struct {
	container schema.Container
	// from names the container in SQLite, and name its copy.
	from, name string
	columns    []schema.Field
	operands   []sqlexpr.Operand
	// rows is nil until the copy is made, and err says why it could not be.
	rows *int64
	err  error
	// notUTF8 holds the fields in which the copy has replaced bytes.
	notUTF8 map[string]bool
}

func (s *session) tableOf(c schema.Container) (*table, error) {
	if t := s.tables[c.Name]; t != nil {
		return t, nil
	}
	from, err := fromOf(c)
	if err != nil {
		return nil, err
	}
	t := &table{container: c, from: from, name: c.Name, notUTF8: map[string]bool{}}
	for _, field := range c.Fields {
		t.addField(field)
	}
	s.tables[c.Name], s.pending = t, append(s.pending, t)
	return t, nil
}

func (t *table) addField(field schema.Field) {
	operand := sqlexpr.ColumnOperand(field)
	t.columns = append(t.columns, field)
	if field.Type != schema.Text {
		written := t.addText(field.Name + " as written")
		texts := []sqlexpr.Expr{written}
		if mayBeRounded(field.Type) {
			operand.Unrounded = t.addText(field.Name + " unrounded")
			texts = append(texts, operand.Unrounded)
		}
		operand.Written = sqlexpr.Fn(sqlexpr.FnCoalesce, schema.Text, append(texts, operand.Written)...)
		operand.Fits = sqlexpr.Or(sqlexpr.IsNull(written), sqlexpr.IsNotNull(operand.Typed))
	}
	t.operands = append(t.operands, operand)
}

// addText adds a column of text under a name that no field has.
func (t *table) addText(name string) sqlexpr.Column {
	isTaken := func(name string) bool { return lists.ContainsFold(t.container.FieldNames(), name) }
	name = lists.UniqueName(name, " ", isTaken)
	t.columns = append(t.columns, schema.Field{Name: name, Type: schema.Text})
	return sqlexpr.Column{Name: name, Of: schema.Text}
}

func (s *session) Relation(ctx context.Context, c schema.Container, _ source.Read) (*source.Relation, error) {
	t, err := s.tableOf(c)
	if err != nil {
		return nil, err
	}
	from := sqlexpr.Table{Path: []string{t.name}}
	member := source.Members(c, func(parent schema.Field, path []string) (sqlexpr.Operand, bool) {
		return source.EmbeddedMember(ctx, s, from, sqlexpr.ColumnOperand(parent), path)
	})
	notUTF8 := func(field string) bool { return t.notUTF8[field] }
	return &source.Relation{From: from, Operands: slices.Clone(t.operands), Member: member, NotUTF8: notUTF8}, nil
}

func (s *session) Query(ctx context.Context, q *sqlexpr.Select, each func(row []schema.Value) error) (err error) {
	if s.conn == nil {
		if s.conn, err = s.database.env.Local.Conn(ctx); err != nil {
			return err
		}
	}
	if err := s.copyPending(ctx); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, s.database.env.QueryTimeout)
	defer cancel()
	if err = s.conn.Query(limited, q, each); err != nil && ctx.Err() == nil && limited.Err() != nil {
		return sqlsource.TimedOut("the query gave no result in %s", s.database.env.QueryTimeout)
	}
	return s.explain(err)
}

// explain gives the error of a copy that failed in place of that of a query which looked for it.
func (s *session) explain(err error) error {
	for _, t := range s.tables {
		if err != nil && t.err != nil && strings.Contains(err.Error(), t.name+" does not exist") {
			return t.err
		}
	}
	return err
}

// copyPending copies, in one snapshot, the containers that have been opened since the last query. One that cannot
// be read fails only the queries that name it.
func (s *session) copyPending(ctx context.Context) error {
	if len(s.pending) == 0 {
		return nil
	}
	err := s.database.read(ctx, func(ctx context.Context, r reader) error {
		for _, t := range s.pending {
			t.err = s.database.classify(s.copy(ctx, r, t))
			if err := sqlsource.Optional(t.err); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		s.pending = nil
	}
	return err
}

func (s *session) copy(ctx context.Context, r reader, t *table) error {
	fields, zone := t.container.Fields, s.database.env.Zone
	var rows int64
	copied, err := s.conn.Load(ctx, t.columns, func(add func([]schema.Value) error) error {
		var row []schema.Value
		return r.cells(ctx, selectStored(fields, t.from), func(cells []any) error {
			rows, row = rows+1, row[:0]
			for i, cell := range cells {
				if text, isText := cell.(string); isText && !utf8.ValidString(text) {
					cell, t.notUTF8[fields[i].Name] = strings.ToValidUTF8(text, "\uFFFD"), true
				}
				value := convert(cell, fields[i], zone)
				if row = append(row, value.typed); fields[i].Type != schema.Text {
					row = append(row, value.written)
				}
				if mayBeRounded(fields[i].Type) {
					row = append(row, value.unrounded)
				}
			}
			return add(row)
		})
	})
	if err != nil {
		return err
	}
	t.rows = &rows
	return s.conn.Exec(ctx, "CREATE OR REPLACE TEMP VIEW "+local.Name(t.name)+" AS FROM "+local.Name(copied.Path[0]))
}

const bytesQuery = `SELECT sum(pgsize) FROM dbstat WHERE aggregate = TRUE AND name IN (SELECT name FROM sqlite_schema WHERE tbl_name = %s)`

// Size gives no time, since the file's is that of whichever table was written last.
func (s *session) Size(ctx context.Context, c schema.Container, want source.SizeRequest) (size source.Size, err error) {
	size.Origin = "a count in the source"
	if want.Partitions {
		t, err := s.tableOf(c)
		if err != nil {
			return size, err
		}
		size.Partitions = []source.Partition{{Name: c.Name, From: sqlexpr.Table{Path: []string{t.name}}}}
		return size, nil
	}
	if t := s.tables[c.Name]; t != nil && t.rows != nil && !want.Bytes {
		size.Rows = t.rows
		return size, nil
	}
	if c.Kind != schema.Table {
		return size, nil
	}
	name := c.Path[len(c.Path)-1]
	err = s.database.read(ctx, func(ctx context.Context, r reader) error {
		if want.Bytes {
			return r.Rows(ctx, fmt.Sprintf(bytesQuery, local.Literal(name)), func(row []string) {
				size.Bytes = sqlsource.Count(row[0])
			})
		}
		return r.Rows(ctx, "SELECT count(*) FROM "+local.Name(name), func(row []string) {
			size.Rows = sqlsource.Count(row[0])
		})
	})
	return size, err
}

func (*session) Consistent(context.Context) bool { return true }

func (s *session) Close() error {
	if s.conn == nil {
		return nil
	}
	conn := s.conn
	s.conn = nil
	return conn.Close()
}
