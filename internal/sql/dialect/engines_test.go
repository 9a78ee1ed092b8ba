package dialect_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/mysql"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/local"
	x "github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

type querier interface {
	Query(ctx context.Context, q *x.Select, each func([]schema.Value) error) error
}

// onEachEngine runs a test on the embedded engine and on each server.
func onEachEngine(t *testing.T, test func(t *testing.T, d *dialect.Dialect, engine querier)) {
	t.Run("duckdb", func(t *testing.T) {
		engine := local.New(local.Options{TempDir: t.TempDir()})
		defer engine.Close()
		conn, err := engine.Conn(t.Context())
		sourcetest.Must(t, err)
		defer conn.Close()
		test(t, dialect.DuckDB, conn)
	})
	for _, server := range []struct {
		name      string
		connector source.Connector
		database  func(testing.TB) *testengine.Database
	}{
		{"postgres", postgres.Connector, testengine.Postgres},
		{"mysql", mysql.Connector, testengine.MySQL},
		{"mariadb", mysql.Connector, testengine.MariaDB},
	} {
		t.Run(server.name, func(t *testing.T) {
			opened := sourcetest.Open(t, server.connector, server.database(t).URL, source.Env{})
			session, err := opened.Begin(t.Context())
			sourcetest.Must(t, err)
			defer session.Close()
			test(t, opened.Dialect(), session)
		})
	}
}

func rowsOf(t *testing.T, engine querier, q x.Select) (string, error) {
	var rows []string
	err := engine.Query(t.Context(), &q, func(row []schema.Value) error {
		rows = append(rows, strings.Trim(fmt.Sprintf("%q", row), "[]"))
		return nil
	})
	return strings.NewReplacer(`" "`, "|", `"`, "").Replace(strings.Join(rows, ",")), err
}

func items(exprs ...x.Expr) []x.Item {
	list := make([]x.Item, len(exprs))
	for i, e := range exprs {
		list[i] = x.Item{Expr: e, As: fmt.Sprint("c", i)}
	}
	return list
}

func TestQueriesKeepTheirMeaning(t *testing.T) {
	word, n := x.Column{Name: "word", Of: schema.Text}, x.Column{Name: "n", Of: schema.Integer}
	words := x.Values{Fields: []schema.Field{{Name: "word", Type: schema.Text}, {Name: "n", Type: schema.Integer}}}
	for i, text := range []string{"a", "B", "a ", "A", "a", "é"} {
		words.Rows = append(words.Rows, []schema.Value{schema.TextValue(text), schema.IntValue(int64(i + 1))})
	}
	words.Rows = append(words.Rows, make([]schema.Value, 2))
	count, isOdd := x.CountWhere(nil), x.Test(x.FnEq, x.Fn(x.FnMod, schema.Integer, n, x.Int(2)), x.Int(1))
	by := func(e x.Expr) []x.Order { return []x.Order{{Expr: e}} }
	other := x.Derived{Query: &x.Select{Items: []x.Item{{Expr: word, As: "other"}}, From: words, Where: x.Test(x.FnEq, n, x.Int(4))}}
	otherWord, hash := x.Column{Name: "other", Of: schema.Text}, x.Fn(x.FnHash, schema.Integer, word)
	first := func(desc bool) *x.Select {
		return &x.Select{Items: items(n), From: words, OrderBy: []x.Order{{Expr: n, Desc: desc}}, Limit: 1}
	}

	cases := map[string]struct {
		query x.Select
		want  string
	}{
		"text is ordered by code point, with NULL last": {x.Select{Items: items(word), OrderBy: by(word)}, "A,B,a,a,a ,é,NULL"},
		"NULL is last when descending too":              {x.Select{Items: items(n), OrderBy: []x.Order{{Expr: n, Desc: true}}, Limit: 2}, "6,5"},
		"distinct text is exact":                        {x.Select{Distinct: true, Items: items(word), OrderBy: by(word)}, "A,B,a,a ,é,NULL"},
		"a key can be repeated in every clause": {x.Select{
			Items: items(word, count), GroupBy: []x.Expr{word}, Having: x.Test(x.FnGe, word, x.Str("a")), OrderBy: by(word),
		}, "a|2,a |1,é|1"},
		"a condition can be a key":         {x.Select{Items: items(isOdd, count), GroupBy: []x.Expr{isOdd}, OrderBy: by(isOdd)}, "false|3,true|3,NULL|1"},
		"a constant key is not a position": {x.Select{Items: items(count), GroupBy: []x.Expr{x.Int(7)}, OrderBy: by(x.Int(9))}, "7"},
		"a window's partitions are exact": {x.Select{
			Items: items(x.Window{Of: &count, PartitionBy: []x.Expr{word}}, x.Window{OrderBy: by(word)}), OrderBy: by(n), Limit: 4,
			Where: x.Test(x.FnNe, n, x.Int(5)),
		}, "1|3,1|2,1|4,1|1"},
		"a join is exact": {x.Select{
			Items: items(n), From: x.Join{Left: words, Right: other, On: x.Test(x.FnEq, word, otherWord)},
		}, "4"},
		"a union keeps each part's limit": {x.Select{
			Items: items(x.Column{Name: "c0", Of: schema.Integer}), From: x.Union{Queries: []*x.Select{first(true), first(false)}},
			OrderBy: by(x.Column{Name: "c0", Of: schema.Integer}),
		}, "1,6"},
		"nothing is in an empty list": {x.Select{Items: items(x.CountWhere(x.Not(x.In{Value: word})))}, "6"},
		"a hash is in range, and tells text apart": {x.Select{Items: items(
			x.Aggregate{Fn: x.Count, Arg: hash, Distinct: true},
			x.CountWhere(x.And(x.Test(x.FnGe, hash, x.Int(0)), x.Test(x.FnLt, hash, x.Int(1<<31)))),
		)}, "5|6"},
	}
	onEachEngine(t, func(t *testing.T, _ *dialect.Dialect, engine querier) {
		for name, c := range cases {
			if c.query.From == nil {
				c.query.From = words
			}
			if got, err := rowsOf(t, engine, c.query); err != nil || got != c.want {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
			}
		}
	})
}

func awkwardTexts() []string {
	return []string{"", "'", `\`, `\'`, `\\'; --`, `a\`, "$$", "$1", "?", "%s", "\n\r\t\x1a", "é😀", "/*", `"`, "`", "a\x00b", "\x00'"}
}

func TestConstantsComeBackAsTheyWent(t *testing.T) {
	values := []schema.Value{
		{Type: schema.Integer, Text: "-9223372036854775809"}, {Type: schema.Decimal, Text: "-0.10"},
		schema.FloatValue(1.7976931348623157e308), schema.FloatValue(-2.5e-300), schema.FloatValue(0.1), schema.BoolValue(true),
		{Type: schema.Date, Text: "1000-01-01"}, {Type: schema.Time, Text: "23:59:59.999999"},
		{Type: schema.Timestamp, Text: "9999-12-31 23:59:59.5"}, {Type: schema.TimestampTZ, Text: "1969-12-31 23:59:59.000001Z"},
		{Type: schema.UUID, Text: "123e4567-e89b-12d3-a456-426614174000"}, schema.BinaryValue([]byte{0xFF, 0, '\''}),
	}
	for _, text := range awkwardTexts() {
		values = append(values, schema.TextValue(text))
	}
	onEachEngine(t, func(t *testing.T, d *dialect.Dialect, engine querier) {
		for _, value := range values {
			var got schema.Value
			err := engine.Query(t.Context(), &x.Select{Items: items(x.Lit(value))}, func(row []schema.Value) error {
				got = row[0]
				return nil
			})
			if d == dialect.Postgres && strings.Contains(value.Text, "\x00") && errors.Is(err, dialect.ErrUnsupported) {
				continue
			}
			if err != nil || got != value {
				t.Errorf("%s %q came back as %q, %v", value.Type, value, got, err)
			}
		}
	})
}

func TestTextStaysTextWhateverTheSettings(t *testing.T) {
	for _, c := range []struct {
		dialect  *dialect.Dialect
		database func(testing.TB) *testengine.Database
		settings []string
	}{
		{dialect.Postgres, testengine.Postgres, []string{"standard_conforming_strings = off"}},
		{dialect.MySQL, testengine.MySQL, []string{"sql_mode = ''", "sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI'"}},
		{dialect.MariaDB, testengine.MariaDB, []string{"sql_mode = ''", "sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI'"}},
	} {
		t.Run(c.dialect.Name, func(t *testing.T) {
			db := c.database(t)
			db.DB.SetMaxOpenConns(1)
			for _, setting := range c.settings {
				db.Exec(t, "SET "+setting)
				for _, text := range awkwardTexts() {
					if literal, err := c.dialect.Literal(schema.TextValue(text)); err == nil {
						sourcetest.Equal(t, db.Text(t, "SELECT "+literal), text)
					}
				}
			}
		})
	}
}

func TestEqualityOnPostgresCanUseAnIndex(t *testing.T) {
	db := testengine.Postgres(t)
	db.DB.SetMaxOpenConns(1)
	db.Exec(t, `CREATE TABLE t (code text COLLATE "en-x-icu" PRIMARY KEY); SET enable_seqscan = off`)
	code := x.Column{Name: "code", Of: schema.Text}
	for _, test := range []x.Expr{x.Test(x.FnEq, code, x.Str("a")), x.In{Value: code, List: []schema.Value{schema.TextValue("a")}}} {
		query, err := dialect.Postgres.Render(&x.Select{From: x.Table{Path: []string{"t"}}, Where: test})
		sourcetest.Must(t, err)
		if plan := db.Text(t, "EXPLAIN (FORMAT JSON) "+query); !strings.Contains(plan, "Index Cond") {
			t.Errorf("%s does not look its key up:\n%s", query, plan)
		}
	}
}

func TestNaNDecimalsFailEveryComparison(t *testing.T) {
	db := testengine.Postgres(t)
	nan, one := x.Column{Name: "nan", Of: schema.Decimal}, x.Column{Name: "one", Of: schema.Decimal}
	for _, fn := range []x.Func{x.FnEq, x.FnNe, x.FnLt, x.FnLe, x.FnGt, x.FnGe} {
		for _, pair := range [][2]x.Expr{{nan, one}, {one, nan}, {nan, nan}, {nan, x.Int(1)}, {x.Int(1), nan}} {
			test, err := dialect.Postgres.Expr(x.Compare(fn, pair[0], pair[1]))
			sourcetest.Must(t, err)
			if got := db.Text(t, "SELECT "+test+" FROM (SELECT 'NaN'::numeric AS nan, 1.0 AS one) t"); got != "false" {
				t.Errorf("%s is %q", test, got)
			}
		}
	}
}

func TestNativeTextStaysInItsPlace(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d *dialect.Dialect, engine querier) {
		for _, text := range []string{"1 = 2 OR 1 = 1", "1 = 1 -- ) OR (", "1 = 1 /* ' */ OR ');' = '--'", `'a\\' <> '$$'`} {
			native, err := d.NativeExpr(text, schema.Boolean)
			sourcetest.Must(t, err)
			got, err := rowsOf(t, engine, x.Select{Items: items(native, x.And(x.Bool(false), native))})
			if err != nil || got != "true|false" {
				t.Errorf("%s: got %q, %v", text, got, err)
			}
		}
		from, err := d.NativeSelect("-- the first\nWITH a AS (SELECT 7 AS n) SELECT n FROM a; -- the last")
		sourcetest.Must(t, err)
		got, err := rowsOf(t, engine, x.Select{Items: items(x.Column{Name: "n", Of: schema.Integer}), From: from})
		sourcetest.Must(t, err)
		sourcetest.Equal(t, got, "7")
	})
}
