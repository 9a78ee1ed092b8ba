package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
)

// copier gives the source.Copier of some files.
func (s *session) copier(o *opened) *source.Copier {
	copyRows := s.copyText
	if o.isParquet() {
		copyRows = s.copyParquet
	}
	return &source.Copier{
		IsText:      !o.isParquet(),
		SharesLines: slices.ContainsFunc(o.Layouts, func(l *layout) bool { return l.Records != "" }),
		Copy: func(ctx context.Context, request source.CopyRequest) (path string, err error) {
			err = s.retrying(ctx, []*opened{o}, func() (err error) {
				path, err = copyRows(ctx, o, request)
				return err
			})
			return path, err
		},
	}
}

// topLevelFields gives the positions of the fields that are not members of another.
func (d *description) topLevelFields() (fields []int) {
	for i, field := range d.Fields {
		if field.Parent == "" {
			fields = append(fields, i)
		}
	}
	return fields
}

// copyParquet has the engine read and write the rows, and ask Keep about each on the way.
func (s *session) copyParquet(ctx context.Context, o *opened, request source.CopyRequest) (string, error) {
	const firstValue = 2 // the arguments begin with the file and the line
	args := []string{local.Name(o.naming.file.Name), "CAST(" + local.Name(o.naming.line.Name) + " AS BIGINT)"}
	var types []schema.Type
	for _, field := range o.topLevelFields() {
		operand := o.naming.operands[field]
		value := operand.Presence()
		if operand.Precise != nil {
			value = operand.Precise
		}
		arg, err := dialect.Embedded.Expr(value)
		if err != nil {
			return "", err
		}
		args, types = append(args, arg), append(types, value.Type())
	}
	if !request.Parquet {
		var values []schema.Value
		row := &source.StoredRow{Value: func(i int) schema.Value {
			return local.Retype(values[firstValue+i], types[i])
		}}
		query := "SELECT " + strings.Join(args, ", ") + " FROM " + o.rows
		return "", s.conn.Rows(ctx, query, func(fetched []schema.Value) error {
			values, row.File = fetched, fetched[0].Text
			row.Line, _ = fetched[1].Int()
			_, err := request.Keep(row)
			return err
		})
	}
	keep, err := s.conn.RegisterPredicate(func(args *local.Arguments) func() (bool, error) {
		row := &source.StoredRow{Value: func(i int) schema.Value {
			return local.Retype(args.Value(firstValue+i), types[i])
		}}
		return func() (bool, error) {
			if file := args.Value(0).Text; file != row.File {
				row.File = strings.Clone(file)
			}
			row.Line = args.BigInt(1)
			return request.Keep(row)
		}
	})
	if err != nil {
		return "", err
	}
	call := keep + "(" + strings.Join(args, ", ") + ")"
	rowBytes, err := s.sampleRowBytes(ctx, o)
	if err != nil {
		return "", err
	}
	columns, rows := o.storedColumns()
	return s.conn.WriteParquet(ctx, "SELECT "+strings.Join(columns, ", ")+" FROM "+rows+" WHERE "+call, true, rowBytes)
}

// sampleRowBytes measures the first rows of Parquet files, whose own size says little once they are unpacked.
func (s *session) sampleRowBytes(ctx context.Context, o *opened) (size int64, err error) {
	query := `SELECT CAST(avg(strlen(CAST("(row)" AS VARCHAR))) AS BIGINT) FROM (FROM ` + o.rows + ` LIMIT 100) "(row)"`
	err = s.conn.Rows(ctx, query, func(row []schema.Value) error {
		size, _ = row[0].Int()
		return nil
	})
	return size, err
}

// storedColumns spells the top-level fields of Parquet files, and the rows that have them. Queries see nested values as
// JSON and every float as a double, so where the files have one layout, their own columns are taken instead.
func (o *opened) storedColumns() (columns []string, rows string) {
	var members []string
	var places []place
	if o.table == nil && len(groupByLayout(o.description, o.parquet, true)) == 1 {
		first := o.parquet[0].File
		_, members = parquetColumns(o.layoutOf(first), o.parquet)
		places = placesIn(first, o.layoutOf(first), o.index)
	}
	var added strings.Builder
	for _, column := range o.naming.columns {
		isValue := column.face == typedFace || column.face == writtenFace
		if !isValue || o.Fields[column.field].Parent != "" {
			continue
		}
		name := local.Name(column.Name)
		if places != nil && places[column.field].column >= 0 {
			name = fmt.Sprintf(`"(stored %d)"`, column.field)
			added.WriteString(members[places[column.field].column] + " AS " + name + ", ")
		}
		columns = append(columns, name+" AS "+local.Name(o.Fields[column.field].Name))
	}
	return columns, strings.Replace(o.rows, "SELECT ", "SELECT "+added.String(), 1)
}
