package sqlserver

import (
	"fmt"
	"strings"
	"testing"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

func answers(first ...st.Answer) st.Catalog {
	return append(first, st.Catalog{
		{To: "sys.sql_modules"},
		{To: "o.modify_date", Rows: `
			dbo|Orders|U|2026-01-02T03:04:05.123
			dbo|Secrets|U|2026-01-01T00:00:00
			sales|Recent|V|2026-01-03T00:00:00`},
		{To: "c.max_length", Rows: `
			dbo|Orders|id|int|4|10|0|0|1
			dbo|Orders|parent|int|4|10|0|1|1
			dbo|Orders|name|nvarchar|100|0|0|1|1
			dbo|Orders|card|varchar|-1|0|0|1|0
			dbo|Orders|graph_id_5F|bigint|8|19|0|0|3
			dbo|Orders|ssn|char|11|0|0|1|2
			dbo|Orders|cost|money|8|19|4|1|1
			dbo|Orders|at|datetime|8|23|3|1|1
			dbo|Orders|seen|datetimeoffset|10|34|7|1|1
			dbo|Orders|version|timestamp|8|0|0|0|1
			dbo|Secrets|id|uniqueidentifier|16|0|0|0|0
			sales|Recent|total|numeric|9|18|2|1|1`},
		{To: "is_primary_key", Rows: "dbo|Orders|PK_Orders|P|id|||"},
		{To: "foreign_key_columns", Rows: "dbo|Orders|1253579504|F|parent|dbo|Orders|id"},
		{To: "SUM(p.row", Rows: "dbo|Orders|1200\ndbo|Secrets|0"},
		{To: "last_user_update", Rows: "dbo|Orders|2026-02-01T10:00:00.003\ndbo|Secrets|"},
	}...)
}

func TestCatalog(t *testing.T) {
	listed := answers().List(t, server().read, "dbo", "sales")
	st.Equal(t, st.Outlines(listed), map[string]string{
		"Orders": "table: id integer!, parent integer, name text, cost decimal(19,4), at timestamp(0,3), seen timestamptz(0,7), version binary!" +
			"; key [id]; [parent] -> Orders[id]",
		"Secrets": "table: id uuid!", "sales.Recent": "view: total decimal(18,2)",
	})
	orders := listed["Orders"]
	st.Equal(t, strings.Contains(string(orders.Memo), `"ssn":"it is under Always Encrypted`), true)
	st.Equal(t, []string{orders.SchemaTime, orders.DataSignal, orders.Fields[2].Native, listed["Secrets"].DataSignal},
		[]string{"2026-01-02T03:04:05.123", "2026-02-01T10:00:00.003/1200", "nvarchar(50)", ""})
	st.Equal(t, []bool{orders.KeysEnforced, orders.Unloadable == "", listed["Secrets"].Unloadable == ""}, []bool{true, true, false})

	denied := answers(st.Answer{To: "last_user_update", Err: classify(mssql.Error{Number: 300})}).List(t, server().read, "dbo")["Orders"]
	st.Equal(t, denied.DataSignal, "")
	st.Equal(t, denied.EstimatedRows, new(int64(1200)))
}

func TestEditions(t *testing.T) {
	for edition, want := range map[string]string{
		"3|150": "sqlserver true true", "5|170": "sqlserver2025 true true", "6|130": "synapse false true", "11|160": "synapse false false",
	} {
		catalog, engine := answers(st.Answer{To: "EngineEdition", Rows: edition}), sqlsource.Engine{}
		st.Must(t, adapt(t.Context(), catalog, &engine))
		orders := catalog.List(t, engine.Catalog, "dbo")["Orders"]
		st.Equal(t, fmt.Sprint(engine.Dialect.Name, " ", orders.KeysEnforced, " ", orders.DataSignal != ""), want)
	}
}

func TestTheDriverReadsTheSettings(t *testing.T) {
	parse := func(c source.Connector, target string) msdsn.Config {
		settings, err := c.Parse(target)
		st.Must(t, err)
		config, err := msdsn.Parse(connectionURL(settings, source.Env{Tag: "assay scan 7"}))
		st.Must(t, err)
		return config
	}
	named := parse(Connector, "mssql://CORP%5Cann:p%40%3B%23+@db/my%20shop?instance=SQLEXPRESS")
	st.Equal(t, []string{named.User, named.Password, named.Database, named.Instance, named.AppName}, []string{`CORP\ann`, "p@;#+", "my shop", "SQLEXPRESS", "assay scan 7"})
	if named.Port != 0 || named.Encryption != msdsn.EncryptionRequired || named.TLSConfig.InsecureSkipVerify {
		t.Errorf("port %d, encryption %v", named.Port, named.Encryption)
	}
	entra := parse(AzureSQL, "azuresql://app:secret@db/shop?auth=service-principal&tenant=corp")
	st.Equal(t, []string{entra.User, entra.Parameters["fedauth"]}, []string{"app@corp", "ActiveDirectoryServicePrincipal"})
	t.Setenv("KRB5CCNAME", "FILE:/run/tickets")
	st.Equal(t, parse(Connector, "sqlserver://db/shop?auth=kerberos").Parameters["krb5-credcachefile"], "/run/tickets")
	st.WantRefused(t, Synapse, "synapse://ann:secret@%s/pool")
}

func TestErrors(t *testing.T) {
	for number, code := range map[int32]problem.Code{
		18456: problem.Unauthenticated, 229: problem.Forbidden, 208: problem.Unreadable, 8134: problem.Rejected,
		40892: problem.Unavailable, 40501: problem.Transient, 1222: problem.Timeout,
		42108: problem.Unavailable, 42109: problem.Transient, 40613: problem.Transient, 47073: problem.Unavailable,
	} {
		st.WantProblem(t, classify(fmt.Errorf("login error: %w", mssql.Error{Number: number, Message: "Why."})), code, "Why;")
	}
	st.Equal(t, []bool{waking(mssql.Error{Number: 42109}), waking(mssql.Error{Number: 42108}), notInSnapshot(mssql.Error{Number: 41368})}, []bool{true, false, true})
	both := mssql.Error{Number: 18456, All: []mssql.Error{{Number: 4060, Message: "Cannot open database"}, {Number: 18456}}}
	st.WantProblem(t, classify(both), problem.NotFound, "Cannot open database")
}

func TestAQueryMayStartWithWITH(t *testing.T) {
	for _, d := range []*dialect.Dialect{dialect.SQLServer, dialect.SQLServer2025, dialect.Synapse} {
		_, err := d.NativeSelect("/* recent */ with r AS (SELECT 1 AS n) SELECT n FROM r")
		st.Must(t, err)
		_, err = d.NativeSelect("SELECT n FROM dbo.t WITH (NOLOCK)")
		st.Must(t, err)
	}
}
