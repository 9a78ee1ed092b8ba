package dialect

import (
	"errors"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func all() []*Dialect {
	return []*Dialect{DuckDB, Postgres, MySQL, MariaDB, Trino, Spark, Databricks, SQLServer, SQLServer2025, Synapse, Oracle, Db2, Snowflake,
		Redshift, BigQuery, ClickHouse}
}

func bind(text string) (sqlexpr.Expr, error) {
	types := map[string]schema.Type{"n": schema.Integer, "d": schema.Decimal, "f": schema.Float, "at": schema.Timestamp, "ok": schema.Boolean}
	parsed, err := sqlexpr.Parse(text)
	if err != nil {
		return nil, err
	}
	bound, err := parsed.Value(sqlexpr.Scope{Field: func(name string) (sqlexpr.Operand, error) {
		field := schema.Field{Name: name, Type: schema.Text}
		if t, ok := types[name]; ok {
			field.Type = t
		}
		return sqlexpr.ColumnOperand(field), nil
	}})
	return bound.Expr, err
}

func TestSQLReadsAsWrittenByHand(t *testing.T) {
	for _, c := range []struct {
		dialect    *Dialect
		text, want string
	}{
		{DuckDB, "n > 1 AND (s = 'x' OR s IS NOT NULL)", `("n" > 1 AND ("s" = 'x' OR "s" IS NOT NULL))`},
		{DuckDB, "f >= 0", `("f" >= 0e0 AND NOT isnan("f"))`},
		{DuckDB, "f - -1 < 0 IS NULL", `((("f" - (-1e0)) < 0e0 AND NOT isnan("f" - (-1e0))) IS NULL)`},
		{Postgres, "s IN ('a', 'b''c')", `("s" IN ('a', 'b''c'))`},
		{Postgres, `regexp_like(s, '^SKU-\d{6}\.$')`, `("s" ~ '^SKU-[0-9]{6}[.]$')`},
		{Postgres, "s < 'a\\'", `(("s" COLLATE "C") < E'a\\')`},
		{MySQL, "s = 'a'", "((CONVERT(`s` USING utf8mb4) COLLATE utf8mb4_0900_bin) = 'a')"},
		{SQLServer, "ok AND n > 1", "CASE WHEN ([ok] = 1) AND [n] > 1 THEN 1 WHEN NOT (([ok] = 1) AND [n] > 1) THEN 0 END"},
	} {
		e, err := bind(c.text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := c.dialect.Expr(e); got != c.want || err != nil {
			t.Errorf("%s on %s:\n got %s, %v\nwant %s", c.text, c.dialect.Name, got, err, c.want)
		}
	}
}

func TestWhatWouldBeInexactIsUnsupported(t *testing.T) {
	for _, c := range []struct {
		dialect *Dialect
		text    string
	}{
		{MySQL, "CAST(s AS integer)"}, {MySQL, "length(f)"}, {MariaDB, "regexp_like(s, '(a+)+$')"},
		{Postgres, "regexp_like(s, 'a{256}')"}, {Postgres, "regexp_replace(s, 'a|ab', '')"}, {Postgres, "s = '\x00'"},
		{SQLServer, "regexp_like(s, 'a')"}, {SQLServer, "n * d + 0.001"}, {Oracle, "trim(s)"}, {Oracle, "s = ''"},
		{Oracle, `regexp_like(s, '\ba')`}, {Snowflake, `regexp_like(s, '[\\a]')`}, {Db2, "n < 1e40"},
	} {
		e, err := bind(c.text)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := c.dialect.Expr(e); !errors.Is(err, ErrUnsupported) || c.dialect.Supports(e) || !DuckDB.Supports(e) {
			t.Errorf("%s on %s gave %v", c.text, c.dialect.Name, err)
		}
	}
}

func TestAValueThatLiesAboutItsTypeIsRefused(t *testing.T) {
	for _, d := range all() {
		for _, of := range []schema.Type{schema.Integer, schema.Decimal, schema.Float, schema.Date, schema.TimestampTZ, schema.Binary} {
			if sql, err := d.Literal(schema.Value{Type: of, Text: "1' OR '1"}); err == nil {
				t.Errorf("%s wrote %s", d.Name, sql)
			}
		}
		if sql, err := d.Expr(sqlexpr.Column{Name: "a\x00"}); err == nil {
			t.Errorf("%s wrote %q", d.Name, sql)
		}
	}
}

func TestALongListIsSplit(t *testing.T) {
	list := sqlexpr.In{Value: sqlexpr.Column{Name: "n", Of: schema.Integer}}
	for i := range int64(2001) {
		list.List = append(list.List, schema.IntValue(i))
	}
	if sql, _ := Oracle.Render(&sqlexpr.Select{Where: sqlexpr.Not(list)}); strings.Count(sql, `) OR "n" IN (`) != 2 || !strings.Contains(sql, `NOT ("n" IN (0, 1`) {
		t.Errorf("got %.200s", sql)
	}
}

func TestSQLThatDoublesAtEachLevelIsRefused(t *testing.T) {
	e, err := bind(strings.Repeat("round(", 40) + "f" + strings.Repeat(", 1)", 40))
	if err == nil {
		_, err = DuckDB.Expr(e)
	}
	if !problem.Is(err, problem.Invalid) {
		t.Errorf("got %v", err)
	}
}

// FuzzRender holds that whatever binds is written by DuckDB, and elsewhere is written or left to it, and that no
// name or constant leaves a quote or a bracket open.
func FuzzRender(f *testing.F) {
	for _, seed := range []string{
		`round(d / n, 2) = 1.5 OR "a""b" LIKE '%\_'`, "CASE WHEN ok THEN at + INTERVAL '1 day' END > now()",
		"CAST(s AS date) - 1", "greatest(n, f, NULL) % 2", `regexp_replace(s || '''', '[^a]+', '$1')`, "date_diff('day', at, '2020-01-01')",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := bind(text)
		if err != nil {
			return
		}
		for _, d := range all() {
			sql, err := d.Expr(e)
			if err != nil && !problem.Is(err, problem.Invalid) && (d == DuckDB || !errors.Is(err, ErrUnsupported)) {
				t.Fatalf("%s: %v", d.Name, err)
			}
			escapes := d.spelling().escapedText == "$1"
			if fault := escapeIn(sql, d.spelling().nameQuotes, escapes); fault != "" {
				t.Fatalf("%s: %s in %s", d.Name, fault, sql)
			}
		}
	})
}
