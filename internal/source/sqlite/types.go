package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/local"
)

const (
	sampleSize = 1000
	// searchedRows bounds the search for the first values of a field that is mostly NULL.
	searchedRows = 100_000
	// majority is the share of a sample that a type must fit, so that a few bad values do not decide it.
	majority = 0.9
)

// fieldOf reads a declared type. A field that is declared as text or as nothing known stays Untyped until settleTypes.
func fieldOf(name, declared string, nullable bool) schema.Field {
	base, sizes := sqlsource.SplitType(declared)
	field := schema.Field{Name: name, Type: portable(strings.TrimSpace(base)), Native: declared, Nullable: nullable}
	if field.Type == "" {
		field.Type, field.Untyped = schema.Text, true
	}
	return sqlsource.Sized(field, sizes, 6)
}

func portable(base string) schema.Type {
	switch strings.TrimSuffix(base, " unsigned") {
	case "integer", "int", "tinyint", "smallint", "mediumint", "bigint", "unsigned big int", "int2", "int4", "int8":
		return schema.Integer
	case "decimal", "numeric", "money":
		return schema.Decimal
	case "real", "float", "double", "double precision":
		return schema.Float
	case "boolean", "bool":
		return schema.Boolean
	case "date":
		return schema.Date
	case "time":
		return schema.Time
	case "datetime", "timestamp", "timestamp without time zone":
		return schema.Timestamp
	case "timestamptz", "timestamp with time zone":
		return schema.TimestampTZ
	case "uuid":
		return schema.UUID
	case "json":
		return schema.JSON
	}
	return ""
}

// candidates are the types that a field's values may give it. Text is how SQLite keeps dates and times, and a
// view's computed column is declared BLOB or nothing. Decimal wins only where a float would round an integer.
func candidates(field schema.Field) []schema.Type {
	declared := strings.ToLower(field.Native)
	if strings.Contains(declared, "char") || strings.Contains(declared, "text") || strings.Contains(declared, "clob") {
		return []schema.Type{schema.Date, schema.Timestamp}
	}
	return []schema.Type{schema.Integer, schema.Float, schema.Decimal, schema.Binary, schema.Date, schema.Timestamp}
}

// settleTypes types the Untyped fields by their first values. A type that was settled before stays, so that new
// rows are judged by it.
func (r reader) settleTypes(ctx context.Context, from string, fields, known []schema.Field) error {
	var open []schema.Field
	var places []int
	for i, field := range fields {
		at := slices.IndexFunc(known, func(k schema.Field) bool {
			return k.Name == field.Name && k.Native == field.Native && !k.Untyped
		})
		switch {
		case !field.Untyped:
		case at >= 0:
			fields[i].Type, fields[i].Scale, fields[i].Untyped = known[at].Type, known[at].Scale, false
		default:
			open, places = append(open, field), append(places, i)
		}
	}
	if len(open) == 0 {
		return nil
	}
	samples, rows, err := r.sample(ctx, selectStored(open, from), len(open))
	if err != nil {
		return err
	}
	for i, field := range open {
		sample, isLong := samples[i], rows == sampleSize
		if len(sample) == 0 && isLong {
			query := fmt.Sprintf("SELECT v FROM (SELECT +%s AS v FROM %s LIMIT %d) WHERE v IS NOT NULL",
				local.Name(field.Name), from, searchedRows)
			later, _, err := r.sample(ctx, query, 1)
			if err != nil {
				return err
			}
			sample = later[0]
		}
		if len(sample) > 0 || isLong {
			field.Type, field.Untyped = typeOf(sample, candidates(field)), false
			fields[places[i]] = sqlsource.Sized(field, nil, 6)
		}
	}
	return nil
}

// sample gives the values that are not NULL among the first rows of a query, column by column.
func (r reader) sample(ctx context.Context, query string, width int) (samples [][]any, rows int, err error) {
	samples = make([][]any, width)
	err = r.cells(ctx, fmt.Sprintf("%s LIMIT %d", query, sampleSize), func(cells []any) error {
		rows++
		for i, cell := range cells {
			if _, isBlob := cell.([]byte); isBlob {
				cell = []byte{} // only its kind counts, and it may be large
			}
			if cell != nil {
				samples[i] = append(samples[i], cell)
			}
		}
		return nil
	})
	return samples, rows, err
}

// typeOf gives the first of the types that fits the most values, if that is a majority.
func typeOf(sample []any, types []schema.Type) schema.Type {
	best, most := schema.Text, 0
	for _, typ := range types {
		fitting := 0
		for _, cell := range sample {
			if suggests(cell, typ) {
				fitting++
			}
		}
		if fitting > most && float64(fitting) >= majority*float64(len(sample)) {
			best, most = typ, fitting
		}
	}
	return best
}

func suggests(cell any, typ schema.Type) bool {
	switch cell := cell.(type) {
	case int64:
		return typ.IsNumeric() && (typ != schema.Float || fitsFloat(cell))
	case float64:
		return typ == schema.Float || typ == schema.Decimal
	case string:
		isDay := len(cell) == len(time.DateOnly)
		return (typ == schema.Timestamp || typ == schema.Date && isDay) && !parseMoment(cell, typ, time.UTC).IsNull()
	}
	return typ == schema.Binary
}
