package oracle

import (
	"testing"
	"time"

	"github.com/sijms/go-ora/v2/configurations"
	"github.com/sijms/go-ora/v2/network"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func TestCatalog(t *testing.T) {
	listed := st.Catalog{
		{To: "last_ddl_time", Rows: `
			HR|STAFF|TABLE|2026-01-02 03:04:05|107
			HR|LOADED|TABLE|2026-01-01 00:00:00|
			HR|BROKEN|VIEW|2026-01-01 00:00:00|
			SH|TOTALS|MATERIALIZED VIEW|2026-01-03 00:00:00|`},
		{To: "all_tab_columns", Rows: `
			HR|STAFF|ID|NUMBER||0|0|N|
			HR|STAFF|BOSS|NUMBER|6|0|0|Y|
			HR|STAFF|PAY|NUMBER|8|2|0|Y|
			HR|STAFF|CODE|NCHAR|||3|Y|BINARY_CI
			HR|STAFF|HIRED|DATE|||0|Y|
			HR|STAFF|SEEN|TIMESTAMP(6) WITH LOCAL TIME ZONE||6|0|Y|
			HR|STAFF|LEAVE|INTERVAL DAY(2) TO SECOND(6)|2|6|0|Y|
			HR|LOADED|ID|NUMBER||0|0|N|
			SH|TOTALS|AMOUNT|NUMBER|||0|Y|
			SH|TOTALS|RATE|BINARY_DOUBLE|||0|Y|
			HR|BIN$x==$0|ID|NUMBER|||0|Y|`},
		{To: "all_constraints", Rows: "HR|STAFF|STAFF_PK|P|ID|||\nHR|LOADED|LOADED_PK|P|ID|||\nHR|STAFF|BOSS_FK|F|BOSS|HR|STAFF|ID"},
		{To: "all_dependencies", Rows: "SH|TOTALS|HR|LOADED"},
		{To: "all_views"},
		{To: "UNUSABLE", Rows: "HR|LOADED"},
		{To: "all_tab_modifications", Rows: "HR|STAFF|2026-01-05 22:00:00|3|0|1|NO|2026-01-06 09:00:00"},
	}.List(t, readCatalog, "HR", "SH")
	st.Equal(t, st.Outlines(listed), map[string]string{
		"STAFF": "table: ID integer!, BOSS integer, PAY decimal(8,2), CODE text, HIRED timestamp, SEEN timestamptz(0,6), LEAVE other" +
			"; key [ID]; [BOSS] -> STAFF[ID]",
		"BROKEN": "view: ", "LOADED": "table: ID integer!; key [ID]", "SH.TOTALS": "materialized_view: AMOUNT decimal, RATE float",
	})
	st.Equal(t, st.Origins(listed, "SH.TOTALS"), "AMOUNT < LOADED.ID; RATE < LOADED.ID")
	staff := listed["STAFF"]
	code, err := dialect.Oracle.Expr(reader{unicode: true}.operand(staff.Fields[3]).Typed)
	st.Must(t, err)
	st.Equal(t, []string{staff.SchemaTime, staff.DataSignal, code},
		[]string{"2026-01-02 03:04:05", "2026-01-05 22:00:00/3/0/1/NO/2026-01-06 09:00:00",
			`TO_CHAR(COALESCE(RTRIM("CODE" COLLATE BINARY), SUBSTR("CODE" COLLATE BINARY, 1, 1)))`})
	st.Equal(t, []bool{staff.KeysEnforced, listed["LOADED"].KeysEnforced}, []bool{true, false})
	if listed["BROKEN"].Unloadable == "" || listed["SH.TOTALS"].EstimatedRows != nil {
		t.Errorf("got %+v", listed)
	}
}

func TestAClobIsShownWithoutBeingConverted(t *testing.T) {
	notes := reader{}.operand(schema.Field{Name: "NOTES", Type: schema.Text, Native: "CLOB"})
	shown, err := dialect.Oracle.Expr(notes.Presence())
	st.Must(t, err)
	st.Equal(t, shown, `"NOTES"`)
}

func TestLOBsAndObjectsAreReadAsOracleAllows(t *testing.T) {
	operandOf := func(native string) sqlexpr.Operand { return reader{}.operand(fieldOf("C", native, true)) }
	clob, blob, shape := operandOf("CLOB"), operandOf("BLOB"), operandOf("SDO_GEOMETRY")
	for _, c := range []struct {
		face sqlexpr.Expr
		want string
	}{
		{clob.Prefix, `DBMS_LOB.SUBSTR("C", 1000, 1)`}, {blob.Length, `DBMS_LOB.GETLENGTH("C")`}, {blob.Presence(), `"C"`},
		{shape.Presence(), `CASE WHEN "C" IS NOT NULL THEN '(object)' END`}, {shape.Typed, `TO_CHAR("C")`}, {shape.Comparable(), `TO_CHAR("C")`},
	} {
		got, err := dialect.Oracle.Render(&sqlexpr.Select{Items: []sqlexpr.Item{{Expr: c.face}}})
		st.Must(t, err)
		st.Equal(t, got, "SELECT "+c.want+" FROM DUAL")
	}
	st.Equal(t, blob.Large, true)
}

func TestTheDriverReadsTheSettings(t *testing.T) {
	settings, err := Connector.Parse("oracle://ann:p%40%2F%23+@db/shop.example?sslmode=verify-full")
	st.Must(t, err)
	config, err := configurations.ParseConfig(connectionURL(settings, source.Env{Tag: "assay scan 7", QueryTimeout: time.Minute}))
	st.Must(t, err)
	st.Equal(t, []string{config.UserID, config.Password, config.ServiceName, config.ProgramName, config.Location},
		[]string{"ann", "p@/#+", "shop.example", "assay scan 7", "UTC"})
	if !config.SSL || !config.SSLVerify || config.Timeout <= time.Minute {
		t.Errorf("got %+v", config.SessionInfo)
	}
	st.WantRefused(t, Connector, "oracle://ann:secret@%s/shop")
	_, err = st.Connect(t.Context(), Connector, "oracle://ann:secret@127.0.0.1", source.Env{})
	st.WantProblem(t, err, problem.Invalid, "service")
}

func TestOtherWaysOfSigningInSendNoPassword(t *testing.T) {
	for auth, service := range map[string]string{"kerberos": "KERBEROS5", "certificate": "TCPS"} {
		settings, err := Connector.Parse("oracle://ann:stale@db/shop?auth=" + auth)
		st.Must(t, err)
		config, err := configurations.ParseConfig(connectionURL(settings, source.Env{}))
		st.Must(t, err)
		st.Equal(t, append(config.AuthService, config.Password), []string{service, ""})
	}
	_, err := st.Connect(t.Context(), Connector, "oracle://127.0.0.1/shop?auth=certificate", source.Env{})
	st.WantProblem(t, err, problem.Invalid, "wallet")
}

func TestTheCharacterSetPicksTheDialect(t *testing.T) {
	for set, want := range map[string]*dialect.Dialect{"AL32UTF8": dialect.Oracle, "WE8MSWIN1252": dialect.OracleWithoutUnicode} {
		engine := sqlsource.Engine{Dialect: dialect.Oracle}
		st.Must(t, adapt(t.Context(), st.Catalog{{To: "NLS_CHARACTERSET", Rows: set}}, &engine))
		st.Equal(t, engine.Dialect == want, true)
	}
}

func TestErrors(t *testing.T) {
	for number, code := range map[int]problem.Code{
		1017: problem.Unauthenticated, 12514: problem.NotFound, 1031: problem.Forbidden, 942: problem.Unreadable,
		1476: problem.Rejected, 1555: problem.Transient, 12516: problem.Transient,
	} {
		st.WantProblem(t, classify(network.NewOracleError(number)), code, "ORA-")
	}
	st.WantProblem(t, classify(network.NewOracleError(942)), problem.Unreadable, "has READ")
}
