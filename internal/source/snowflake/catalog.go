package snowflake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

const schemasQuery = `
SELECT schema_name, IFF(schema_name = 'INFORMATION_SCHEMA', 0, 1), IFF(schema_name = 'PUBLIC', 1, 0)
FROM information_schema.schemata ORDER BY 1`

// The row count is blind to row access policies, so it is only an estimate.
const tablesQuery = `
SELECT table_schema, table_name, table_type, DATE_PART(EPOCH_MILLISECOND, last_ddl), row_count
FROM information_schema.tables WHERE table_schema IN %s AND table_type <> 'TEMPORARY TABLE' ORDER BY table_name`

const fieldsQuery = `
SELECT table_schema, table_name, column_name, data_type, numeric_precision, numeric_scale, datetime_precision,
  is_nullable
FROM information_schema.columns WHERE table_schema IN %s%s ORDER BY ordinal_position`

// The definition of a secure view is shown only to its owner.
const viewsQuery = `
SELECT table_schema, table_name, view_definition FROM information_schema.views WHERE table_schema IN %s`

const bytesQuery = `SELECT bytes FROM information_schema.tables WHERE table_schema = %s AND table_name = %s`

func readCatalog(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	var names []string
	err := q.Rows(ctx, fmt.Sprintf(tablesQuery, listing.In(dialect.Snowflake)), func(row []string) {
		listing.AddTable(sqlsource.NameOf(row), schema.Container{
			Kind: sqlsource.KindOf(row[2]), SchemaTime: row[3], EstimatedRows: sqlsource.Count(row[4]),
		})
		names = append(names, row[1])
	})
	if err != nil {
		return err
	}
	if err := readFields(ctx, q, listing, slices.Compact(names), ""); err != nil {
		return err
	}
	if err := listing.ReadViews(ctx, q, fmt.Sprintf(viewsQuery, listing.In(dialect.Snowflake))); err != nil {
		return err
	}
	return readKeys(ctx, q, listing)
}

// readFields halves the range of table names for as long as Snowflake finds the result too large.
func readFields(
	ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing, names []string, within string,
) error {
	d := dialect.Snowflake
	err := q.Rows(ctx, fmt.Sprintf(fieldsQuery, listing.In(d), within), func(row []string) {
		field := fieldOf(row[2], nativeOf(row[3], row[4], row[5], row[6]), row[7] == "YES")
		listing.AddField(sqlsource.NameOf(row), field)
	})
	if err == nil || len(names) < 2 || !strings.Contains(err.Error(), "too much data") {
		return err
	}
	for half := range slices.Chunk(names, (len(names)+1)/2) {
		between := fmt.Sprintf(" AND table_name BETWEEN %s AND %s", d.Text(half[0]), d.Text(half[len(half)-1]))
		if err := readFields(ctx, q, listing, half, between); err != nil {
			return err
		}
	}
	return nil
}

// readKeys reads the rows of SHOW, which come in no order. Snowflake does not enforce these keys.
func readKeys(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
	type part struct {
		place int
		row   []string
	}
	var parts []part
	own := func(kind sqlsource.KeyKind) func([]string) {
		// created_on, database_name, schema_name, table_name, column_name, key_sequence, constraint_name
		return func(r []string) {
			parts = append(parts, part{sqlsource.Int(r[5]), []string{r[2], r[3], r[6], string(kind), r[4], "", "", ""}})
		}
	}
	// created_on; the parent's database, schema, table and column; the child's; key_sequence, two rules, fk_name
	imported := func(r []string) {
		if r[1] == r[5] {
			row := []string{r[6], r[7], r[12], string(sqlsource.ForeignKey), r[8], r[2], r[3], r[4]}
			parts = append(parts, part{sqlsource.Int(r[9]), row})
		}
	}
	err := cmp.Or(
		sqlsource.Optional(q.Rows(ctx, "SHOW PRIMARY KEYS IN DATABASE", own(sqlsource.PrimaryKey))),
		sqlsource.Optional(q.Rows(ctx, "SHOW UNIQUE KEYS IN DATABASE", own(sqlsource.UniqueKey))),
		sqlsource.Optional(q.Rows(ctx, "SHOW IMPORTED KEYS IN DATABASE", imported)))
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.place, b.place) })
	for _, part := range parts {
		listing.AddKeyRow(part.row)
	}
	return err
}

func signal(ctx context.Context, q sqlsource.Querier, c schema.Container) (token string, err error) {
	d := dialect.Snowflake
	err = q.Rows(ctx, "SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME("+d.Text(d.Quote(c.Path...))+")", func(row []string) {
		token = row[0]
	})
	return token, err
}

func size(
	ctx context.Context, q sqlsource.Querier, c schema.Container, want source.SizeRequest,
) (size source.Size, err error) {
	if want.Bytes {
		query := fmt.Sprintf(bytesQuery, dialect.Snowflake.Text(c.Path[0]), dialect.Snowflake.Text(c.Path[1]))
		size.Bytes, err = sqlsource.ReadBytes(ctx, q, query)
	}
	return size, err
}
