package dialect_test

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/dialect"
	x "github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func TestArithmeticThatWouldRoundIsLeftToAssay(t *testing.T) {
	decimal := func(precision, scale int) x.Expr {
		return x.ColumnOf(schema.Field{Name: "d", Type: schema.Decimal, Precision: precision, Scale: scale})
	}
	of := func(fn x.Func, a, b x.Expr) x.Expr { return x.Fn(fn, schema.Decimal, a, b) }
	count, half := x.Column{Name: "n", Of: schema.Integer}, x.Lit(schema.Value{Type: schema.Decimal, Text: "0.5"})
	for name, c := range map[string]struct {
		expr    x.Expr
		exactOn string
	}{
		"money times a count":        {of(x.FnMul, decimal(19, 4), count), "sqlserver databricks snowflake"},
		"money times money":          {of(x.FnMul, decimal(19, 4), decimal(19, 4)), "snowflake"},
		"18 places times a count":    {of(x.FnMul, decimal(38, 18), count), "snowflake"},
		"8 places times 8":           {of(x.FnMul, decimal(10, 8), decimal(10, 8)), "sqlserver databricks"},
		"10 places times 10":         {of(x.FnMul, decimal(30, 10), decimal(30, 10)), ""},
		"38 whole digits and a half": {of(x.FnAdd, decimal(38, 0), half), "databricks snowflake"},
		"two of one full type":       {of(x.FnSub, decimal(38, 10), decimal(38, 10)), "sqlserver snowflake"},
		"a product times a half":     {of(x.FnMul, of(x.FnMul, decimal(9, 6), decimal(9, 6)), half), ""},
		"unknown digits":             {of(x.FnMul, decimal(0, 0), half), ""},
	} {
		var exactOn []string
		for _, d := range []*dialect.Dialect{dialect.SQLServer, dialect.Databricks, dialect.Snowflake} {
			if d.Supports(c.expr) {
				exactOn = append(exactOn, d.Name)
			}
		}
		if got := strings.Join(exactOn, " "); got != c.exactOn {
			t.Errorf("%s runs on %q, want %q", name, got, c.exactOn)
		}
	}
}

func TestAKeyThatIsTrustedButNotEnforcedIsNeverGroupedBare(t *testing.T) {
	id, table := x.Column{Name: "id", Of: schema.Integer}, x.Table{Path: []string{"t"}}
	for d, key := range map[*dialect.Dialect]string{
		dialect.Synapse:    "CASE WHEN datalength([id]) >= 0 THEN [id] END",
		dialect.Snowflake:  `CASE WHEN hash("id") % 2 < 2 THEN "id" END`,
		dialect.Databricks: "CASE WHEN hash(`id`) % 2 < 2 THEN `id` END",
		dialect.Db2:        `greatest("id", "id")`,
		dialect.SQLServer:  "[id]",
	} {
		for clause, q := range map[string]x.Select{
			"GROUP BY ":     {Items: items(id, x.CountWhere(nil)), GroupBy: []x.Expr{id}},
			"(DISTINCT ":    {Items: items(x.Aggregate{Fn: x.Count, Arg: id, Distinct: true})},
			"PARTITION BY ": {Items: items(x.Window{PartitionBy: []x.Expr{id}})},
			" ":             {Items: items(id), Distinct: true},
		} {
			q.From = table
			got, err := d.Render(&q)
			sourcetest.Must(t, err)
			if !strings.Contains(got, clause+key) {
				t.Errorf("%s lacks %s", got, clause+key)
			}
		}
	}
}

func TestCaseNestedBeyondSQLServersLimitIsLeftToAssay(t *testing.T) {
	nested := x.Str("CASE CASE")
	for depth := 1; depth <= 11; depth++ {
		nested = x.If(x.IsNull(x.Column{Name: "] CASE", Of: schema.Text}), nested, nil)
		if got := dialect.SQLServer.Supports(nested); got != (depth <= 8) || !dialect.Oracle.Supports(nested) {
			t.Errorf("at depth %d, supported is %t", depth, got)
		}
	}
}

func TestWhatADatabasesSetUpWouldSwayIsLeftToAssay(t *testing.T) {
	text, n := x.Column{Name: "s", Of: schema.Text}, x.Column{Name: "n", Of: schema.Decimal}
	beyondASCII := x.Test(x.FnEq, text, x.Str("日本"))
	for _, c := range []struct {
		usual, quirky *dialect.Dialect
		expr          x.Expr
	}{
		{dialect.Oracle, dialect.OracleWithoutUnicode, beyondASCII},
		{dialect.Oracle, dialect.OracleWithoutUnicode, x.Matches(text, "(?i)k")}, // the Kelvin sign is a k
		{dialect.Db2, dialect.Db2With(dialect.Db2Quirks{NoUnicode: true}), beyondASCII},
		{dialect.Db2, dialect.Db2With(dialect.Db2Quirks{EmptyIsNull: true}), x.Fn(x.FnTrim, schema.Text, text)},
		{dialect.Db2, dialect.Db2With(dialect.Db2Quirks{LooseSearch: true}), x.Fn(x.FnPosition, schema.Integer, text, x.Str("a"))},
		{dialect.Db2, dialect.Db2With(dialect.Db2Quirks{SilentFaults: true}), x.Fn(x.FnDiv, schema.Float, n, n)},
		{dialect.Db2, dialect.Db2With(dialect.Db2Quirks{SilentFaults: true}), x.Aggregate{Fn: x.Sum, Arg: n}},
	} {
		if !c.usual.Supports(c.expr) || c.quirky.Supports(c.expr) || !c.quirky.Supports(x.Test(x.FnEq, text, x.Str("a"))) {
			t.Errorf("%s is wrong about %+v", c.usual.Name, c.expr)
		}
	}
}

func TestBigQueryHasItsOwnQuotes(t *testing.T) {
	d := dialect.BigQuery
	if got, want := d.Quote("a`b\\")+d.Text("it's\n"), "`a\\x60b\\\\`concat(concat('it', chr(39)), concat('s', chr(10)))"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := d.NativeSelect("SELECT '''a'b''' || 'c"); err == nil {
		t.Error("a triple-quoted string hid an open quote")
	}
}
