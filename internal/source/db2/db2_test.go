package db2

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/odbc"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func TestCatalog(t *testing.T) {
	catalog := st.Catalog{
		{To: "syscat.tables", Rows: `
			SHOP|ORDERS|TABLE|2026-01-01-00.00.00.000000/2026-01-02-03.04.05.000006|-1|N
			SHOP|LOADED|TABLE|2026-01-01-00.00.00.000000/2026-01-01-00.00.00.000000|7|C`},
		{To: "syscat.columns", Rows: `
			SHOP|ORDERS|ID|INTEGER|4|0|0|N
			SHOP|ORDERS|COST|DECIMAL|9|2|0|Y
			SHOP|ORDERS|CODE|CHARACTER|3|0|1208|Y
			SHOP|ORDERS|HASH|VARCHAR|16|0|0|Y
			SHOP|ORDERS|AT|TIMESTAMP|10|6|0|Y
			SHOP|LOADED|ID|BIGINT|8|0|0|Y`},
		{To: "syscat.tabconst", Rows: "SHOP|ORDERS|PK|P|ID|||\nSHOP|LOADED|FK|F|ID|SHOP|ORDERS|ID"},
		{To: "MON_GET_TABLE", Rows: "SHOP|ORDERS|10|2|1|64|2026-01-05-08.00.00.000000"},
	}
	listed := catalog.List(t, readCatalog, "SHOP")
	st.Equal(t, st.Outlines(listed), map[string]string{
		"ORDERS": "table: ID integer!, COST decimal(9,2), CODE text, HASH binary, AT timestamp(0,6); key [ID]",
		"LOADED": "table: ID integer; [ID] -> ORDERS[ID]",
	})
	st.Equal(t, listed["ORDERS"].DataSignal, "10/2/1/64/2026-01-05-08.00.00.000000")
	st.Equal(t, listed["ORDERS"].EstimatedRows, nil)
	st.Equal(t, strings.Contains(listed["LOADED"].Unloadable, "SET INTEGRITY"), true)

	catalog[3] = st.Answer{To: "MON_GET_TABLE", Err: classify(&odbc.Error{State: "42501", Native: -551})}
	st.Equal(t, catalog.List(t, readCatalog, "SHOP")["ORDERS"].DataSignal, "")
}

func TestADecimalNaNDoesNotFit(t *testing.T) {
	read := reader{}.operand(fieldOf("N", "DECFLOAT", true))
	test := sqlexpr.And(read.Fits, sqlexpr.Test(sqlexpr.FnGt, read.Typed, sqlexpr.Int(0)))
	got, err := dialect.Db2.Expr(test)
	st.Must(t, err)
	for _, want := range []string{`COMPARE_DECFLOAT("N", "N") = 3 THEN 0 ELSE 1 END`, `= 3 THEN NULL ELSE "N" END`} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

func TestADatabasesQuirksAreTriedOut(t *testing.T) {
	text, number := sqlexpr.Column{Name: "S", Of: schema.Text}, sqlexpr.Column{Name: "N", Of: schema.Float}
	abilities := func(quirks string, fault st.Answer) string {
		var engine sqlsource.Engine
		st.Must(t, adapt(t.Context(), st.Catalog{{To: "HEX", Rows: quirks}, fault}, &engine))
		code, err := engine.Dialect.Expr(engine.Operand(fieldOf("S", "CHARACTER(3)", true)).Typed)
		st.Must(t, err)
		return fmt.Sprintln(code, engine.Dialect.Supports(sqlexpr.Str("é")), engine.Dialect.Supports(sqlexpr.Str("")),
			engine.Dialect.Supports(sqlexpr.Fn(sqlexpr.FnPosition, schema.Integer, text, text)),
			engine.Dialect.Supports(sqlexpr.Fn(sqlexpr.FnDiv, schema.Float, number, number)))
	}
	strict := st.Answer{Err: classify(&odbc.Error{State: "22012", Native: -801})}
	st.Equal(t, abilities("C3A9|0|0", strict), `RTRIM("S") true true true true`+"\n")
	st.Equal(t, abilities("E9|0|0", strict), `RTRIM("S") false true false true`+"\n")
	st.Equal(t, abilities("C3A9|1|1", st.Answer{Rows: "|"}), `COALESCE(RTRIM("S"), SUBSTR("S", 1, 1)) true false false false`+"\n")
}

func TestAValueCannotAddAnAttribute(t *testing.T) {
	settings, err := Connector.Parse("db2://ann:a%7D%3BDRIVER=x@db/shop?sslmode=verify-full")
	st.Must(t, err)
	text := configOf(settings, source.Env{}).ConnectionString()
	for _, want := range []string{"PWD={a}};DRIVER=x};", "SECURITY=SSL;", "PORT=50000;"} {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %s", text, want)
		}
	}
}

func TestSaysHowToGetTheDriver(t *testing.T) {
	t.Setenv(driverVariable, filepath.Join(t.TempDir(), "absent.so"))
	_, err := st.Connect(t.Context(), Connector, "db2://ann:secret@127.0.0.1/shop", source.Env{})
	st.WantProblem(t, err, problem.Unavailable, "ODBC", "install")
}

func TestErrors(t *testing.T) {
	for refusal, code := range map[odbc.Error]problem.Code{
		{State: "08001", Native: -30082}: problem.Unauthenticated, {State: "08001", Native: -30081}: problem.Unavailable,
		{State: "40003", Native: -30081}: problem.Transient, {State: "42S02", Native: -204}: problem.Unreadable,
		{State: "22012", Native: -801}: problem.Rejected,
	} {
		st.WantProblem(t, classify(&refusal), code)
	}
}
