package bigquery

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

func standIn(t *testing.T) *testengine.BigQuery {
	api := testengine.StartBigQuery(t)
	api.Bytes = 40e9
	api.Answer = func(string) ([]string, [][]any, error) { return []string{"INTEGER"}, [][]any{{"7"}}, nil }
	api.Tables = map[string]string{
		"customers": `{"numRows": "12", "numBytes": "900", "lastModifiedTime": "1767225600000", "tableConstraints": {"primaryKey": {"columns": ["id"]}},
			"schema": {"fields": [{"name": "id", "type": "INTEGER", "mode": "REQUIRED"}, {"name": "email", "type": "STRING"},
				{"name": "tags", "type": "STRING", "mode": "REPEATED"}, {"name": "address", "type": "RECORD"}]}}`,
		"orders": `{"numRows": "5", "lastModifiedTime": "1767225600000", "streamingBuffer": {"estimatedRows": "3"},
			"schema": {"fields": [{"name": "customer", "type": "INTEGER"}, {"name": "total", "type": "NUMERIC", "precision": "10", "scale": "2"},
				{"name": "placed", "type": "DATETIME"}]},
			"tableConstraints": {"foreignKeys": [{"referencedTable": {"projectId": "acme", "datasetId": "shop", "tableId": "customers"},
				"columnReferences": [{"referencingColumn": "customer", "referencedColumn": "id"}]}]}}`,
		"mails": `{"type": "VIEW", "numRows": "0", "schema": {"fields": [{"name": "address", "type": "STRING"}]},
			"view": {"query": "SELECT email AS address FROM ` + "`acme.shop.customers`" + `"}}`,
		"closed": "",
	}
	return api
}

func TestTheCatalogAndRowCountsCostNothing(t *testing.T) {
	api := standIn(t)
	opened := st.Open(t, Connector, api.URL, source.Env{})
	listed := st.List(t, opened)
	st.Equal(t, st.Outlines(listed), map[string]string{
		"customers": "table: id integer!, email text, tags array, address json; key [id]",
		"orders":    "table: customer integer, total decimal(10,2), placed timestamp(0,6); [customer] -> customers[id]",
		"mails":     "view: address text",
		"closed":    "table: ",
	})
	st.Equal(t, listed["closed"].Unloadable != "", true)
	st.Equal(t, st.Origins(listed, "mails"), "address < customers.email")
	for name, rows := range map[string]*int64{"customers": new(int64(12)), "orders": nil, "mails": nil} {
		size, err := st.ReadContainer(t, opened, listed[name]).Size(t.Context(), listed[name], source.SizeRequest{})
		st.Must(t, err)
		st.Equal(t, size.Rows, rows)
		st.Equal(t, listed[name].DataSignal != "", rows != nil)
	}
	st.Equal(t, len(api.Jobs()), 0)
}

func TestValuesComeFromEveryPage(t *testing.T) {
	api := standIn(t)
	api.Answer = func(string) ([]string, [][]any, error) {
		return []string{"TIMESTAMP", "DATETIME", "BYTES", "FLOAT"},
			[][]any{{"1767225600000001", "2026-01-02T03:04:05.120000", "/wE=", "1.0E21"}, {nil, nil, "", "NaN"}}, nil
	}
	st.Read(t, st.Open(t, Connector, api.URL, source.Env{}), "orders").Want(t,
		"2026-01-01 00:00:00.000001Z|2026-01-02 03:04:05.12|0xFF01|1e+21\nNULL|NULL|0x|NaN",
		sqlexpr.Null{Of: schema.TimestampTZ}, sqlexpr.Null{Of: schema.Timestamp}, sqlexpr.Null{Of: schema.Binary}, sqlexpr.Null{Of: schema.Float})
}

func TestAllQueriesShareTheDefaultCap(t *testing.T) {
	api := standIn(t)
	r := st.Read(t, st.Open(t, Connector, api.URL, source.Env{}), "orders")
	var billed atomic.Int64
	ctx := source.WithBill(t.Context(), &billed)
	for range 2 {
		_, err := r.Select(ctx, st.Count())
		st.Must(t, err)
	}
	_, err := r.Select(ctx, st.Count())
	st.WantProblem(t, err, problem.Forbidden, "up to 40 GB", "20 GB is left", maxBytesSetting)
	jobs := api.Jobs()
	st.Equal(t, len(jobs), 2)
	st.Equal(t, []string{jobs[0].MaximumBytesBilled, jobs[1].MaximumBytesBilled, jobs[1].Dataset}, []string{"100000000000", "60000000000", "shop"})
	st.Equal(t, billed.Load(), 80e9)
}

func TestARefusedQueryCostsNothing(t *testing.T) {
	for refusal, want := range map[string]problem.Code{
		"invalidQuery: Unrecognized name: x": problem.Rejected,
		"invalidQuery: Cannot query over table 'acme.shop.orders' without a filter over column(s) 'placed' that can be used": problem.Unreadable,
		"accessDenied: Access Denied":  problem.Forbidden,
		"backendError: Error occurred": problem.Transient,
	} {
		api := standIn(t)
		api.Answer = func(string) ([]string, [][]any, error) { return nil, nil, errors.New(refusal) }
		_, err := st.Read(t, st.Open(t, Connector, api.URL, source.Env{}), "orders").Select(t.Context(), st.Count())
		_, message, _ := strings.Cut(refusal, ": ")
		st.WantProblem(t, err, want, message)
		st.Equal(t, len(api.Jobs()), 0)
	}
}

func TestStoppingCancelsTheJob(t *testing.T) {
	api := standIn(t)
	api.Hangs = true
	r := st.Read(t, st.Open(t, Connector, api.URL, source.Env{}), "orders")
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := r.Select(ctx, st.Count())
		ended <- err
	}()
	st.Eventually(t, "the job runs", func() bool { return len(api.Jobs()) > 0 })
	stop()
	st.Equal(t, errors.Is(<-ended, context.Canceled), true)
	st.Equal(t, api.Jobs()[0].Cancelled, true)
}

func TestSigningIn(t *testing.T) {
	t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "")
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(t.TempDir(), "absent.json"))
	withoutToken, _, _ := strings.Cut(standIn(t).URL, "&token=")
	_, err := st.Connect(t.Context(), Connector, withoutToken, source.Env{})
	st.WantProblem(t, err, problem.Unauthenticated, "no credentials", "auth=instance")
	_, err = st.Connect(t.Context(), Connector, withoutToken+"&token=expired-one", source.Env{})
	st.WantProblem(t, err, problem.Unauthenticated, "refused")
	_, err = st.Connect(t.Context(), Connector, withoutToken+"&max_bytes_billed=lots", source.Env{})
	st.WantProblem(t, err, problem.Invalid, "not a size")
}
