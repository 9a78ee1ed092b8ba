package databricks

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/sparksql"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

func TestUnityCatalog(t *testing.T) {
	catalog := st.Catalog{
		{To: "last_altered", Rows: "shop|orders|MANAGED|1767323045000\nshop|totals|MATERIALIZED_VIEW|1767323046000"},
		{To: "full_data_type", Rows: `
			shop|orders|id|bigint|NO
			shop|orders|cost|decimal(10,2)|YES
			shop|orders|at|timestamp_ntz|YES
			shop|orders|address|struct<city:string,zip:decimal(5,0)>|YES
			shop|totals|id|bigint|YES`},
		{To: "view_definition", Rows: "shop|totals|SELECT cost AS id FROM main.shop.orders"},
		{To: "key_column_usage", Rows: "shop|orders|orders_pk|P|id|||\nshop|totals|fk|F|id|shop|orders|id"},
		{To: "DESCRIBE HISTORY `shop`.`orders`", Rows: "12|2026-01-02 03:04:05Z|100|ann|WRITE"},
		{To: "DESCRIBE DETAIL `shop`.`orders`", Rows: "delta|d31f|main.shop.orders||s3://b/t|2026-01-01|2026-01-02|[]|[]|10|12345|{}|1|2"},
	}
	listed := catalog.List(t, readCatalog, "shop")
	st.Equal(t, st.Outlines(listed), map[string]string{
		"orders": "table: id integer!, cost decimal(10,2), at timestamp(0,6), address json; key [id]",
		"totals": "materialized_view: id integer; [id] -> orders[id]",
	})
	st.Equal(t, st.Origins(listed, "totals"), "id < orders.cost")
	signal, err := sparksql.Signal(t.Context(), catalog, listed["orders"])
	st.Must(t, err)
	size, err := sparksql.Size(t.Context(), catalog, listed["orders"], source.SizeRequest{Bytes: true})
	st.Must(t, err)
	st.Equal(t, fmt.Sprintln(listed["orders"].SchemaTime, signal, *size.Bytes), "1767323045000 12/2026-01-02 03:04:05Z 12345\n")
}

func TestAWideDecimalLeavesRoomForAFraction(t *testing.T) {
	for native, want := range map[string]string{"decimal(38,0)": "CAST(`n` AS DECIMAL(26, 0))", "decimal(38,18)": "`n`"} {
		got, err := dialect.Databricks.Expr(operand(sparksql.Field("n", native, true)).Typed)
		st.Must(t, err)
		st.Equal(t, got, want)
	}
}

func TestHiveMetastore(t *testing.T) {
	catalog := st.Catalog{
		{To: "current_catalog()", Rows: "hive_metastore"},
		{To: "SHOW TABLE EXTENDED", Err: sparksql.Classify("[UNSUPPORTED_FEATURE] no")},
		{To: "SHOW TABLES", Rows: "default|orders|false\ndefault|closed|false\n|scratch|true"},
		{To: "`closed`", Err: sparksql.Classify("[INSUFFICIENT_PERMISSIONS] User does not have permission SELECT on table")},
		{To: "DESCRIBE TABLE", Rows: "id|int|\nday|date|\n# Partition Information||\n# col_name|data_type|comment\nday|date|"},
	}
	var engine sqlsource.Engine
	st.Must(t, adapt(t.Context(), catalog, &engine))
	listed := catalog.List(t, engine.Catalog, "default")
	st.Equal(t, st.Outlines(listed), map[string]string{"orders": "table: id integer, day date", "closed": "table: "})
	st.Equal(t, strings.Contains(listed["closed"].Unloadable, "permission SELECT"), true)
}

func TestSignIn(t *testing.T) {
	t.Setenv("DATABRICKS_TOKEN", "")
	workspace := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") == "Bearer dapi-other":
			w.Header().Set("X-Thriftserver-Error-Message", "PERMISSION_DENIED: You do not have permission to use the SQL Warehouse.")
			w.WriteHeader(http.StatusForbidden)
		case r.Header.Get("Authorization") != "Bearer dapi-right":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path != "/sql/1.0/warehouses/w":
			t.Errorf("the driver asked for %s", r.URL)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer workspace.Close()
	target := fmt.Sprintf("databricks://%s/main?http_path=/sql/1.0/warehouses/w&sslmode=disable", workspace.Listener.Addr())
	_, err := st.Connect(t.Context(), Connector, target, source.Env{})
	st.WantProblem(t, err, problem.Unauthenticated, "DATABRICKS_TOKEN")
	_, err = st.Connect(t.Context(), Connector, target+"&token=dapi-wrong", source.Env{})
	st.WantProblem(t, err, problem.Unauthenticated, "refused")
	_, err = st.Connect(t.Context(), Connector, target+"&token=dapi-other", source.Env{})
	st.WantProblem(t, err, problem.Forbidden, "CAN USE")
	_, err = st.Connect(t.Context(), Connector, target+"&token=dapi-right", source.Env{})
	st.WantProblem(t, err, problem.Unavailable, "http_path")
}

func TestOnlyAClusterGetsSparksSettings(t *testing.T) {
	for path, want := range map[string]bool{"/sql/1.0/warehouses/w": false, "sql/protocolv1/o/1/c": true} {
		var asked atomic.Bool
		workspace := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "spark.sql.ansi.enabled") {
				asked.Store(true)
			}
			w.WriteHeader(http.StatusNotFound)
		}))
		target := fmt.Sprintf("databricks://%s/main?http_path=%s&sslmode=disable&token=dapi", workspace.Listener.Addr(), path)
		_, err := st.Connect(t.Context(), Connector, target, source.Env{})
		workspace.Close()
		st.WantProblem(t, err, problem.Unavailable)
		st.Equal(t, asked.Load(), want)
	}
}

func TestBusyWorkspace(t *testing.T) {
	st.WantProblem(t, classify(errors.New("unexpected HTTP status 429 Too Many Requests")), problem.Transient, "limiting")
	starting := errors.New("unexpected HTTP status 503 Service Unavailable")
	st.WantProblem(t, classify(starting), problem.Transient, "starting")
	st.Equal(t, []bool{waking(starting), waking(errors.New("unexpected HTTP status 502 Bad Gateway"))}, []bool{true, false})
}
