package icebergrest_test

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/trinodb/trino-go-client/trino"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/icebergrest"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

// serve answers as the REST specification says a catalog does, with the tables shop.t and shop.eu.t, and gives its
// URL. Its listing of tables has two pages.
func serve(t *testing.T, metadata func() string) string {
	answers := map[string]string{
		"/api/v1/config?warehouse=w":                   `{"defaults": {}, "overrides": {"prefix": "p"}}`,
		"/api/v1/p/namespaces":                         `{"namespaces": [["shop"]]}`,
		"/api/v1/p/namespaces?parent=shop":             `{"namespaces": [["shop", "eu"]]}`,
		"/api/v1/p/namespaces/shop/tables":             `{"identifiers": [], "next-page-token": "2"}`,
		"/api/v1/p/namespaces/shop/tables?pageToken=2": `{"identifiers": [{"namespace": ["shop"], "name": "t"}], "next-page-token": null}`,
		"/api/v1/p/namespaces/shop%1Feu/tables":        `{"identifiers": [{"namespace": ["shop", "eu"], "name": "t"}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, secret, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/api/v1/oauth/tokens" && secret == "sesame":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token": "issued", "token_type": "bearer", "expires_in": 3600}`)
		case r.Header.Get("Authorization") != "Bearer issued":
			w.WriteHeader(http.StatusUnauthorized)
		case r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/tables/t"):
			fmt.Fprintf(w, `{"metadata": %s}`, metadata())
		case r.Method == http.MethodGet && answers[r.RequestURI] != "":
			fmt.Fprint(w, answers[r.RequestURI])
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return "iceberg://" + server.Listener.Addr().String() + "/api?sslmode=disable&warehouse=w"
}

func TestListingAndSigningIn(t *testing.T) {
	folder := t.TempDir()
	target := serve(t, func() string {
		return `{"format-version": 2, "location": "file:` + folder + `/t", "schemas": [{"type": "struct", "fields": [{"id": 1, "name": "n", "type": "long"}]}]}`
	})
	connect := func(more string) error {
		_, err := st.Connect(t.Context(), icebergrest.Connector, target+more, source.Env{})
		return err
	}
	st.WantProblem(t, connect(""), problem.Unauthenticated, "token")
	st.WantProblem(t, connect("&client_id=ann&client_secret=wrong"), problem.Unauthenticated, "client_secret")
	st.WantProblem(t, connect("&token=issued"), problem.Invalid, "storage")
	st.WantProblem(t, connect("&storage="+url.QueryEscape("s3://ann:sesame@lake")), problem.Invalid, "holds a secret")

	s := st.Open(t, icebergrest.Connector, target+"&client_id=ann&client_secret=sesame&storage="+url.QueryEscape(folder), source.Env{})
	st.Equal(t, st.Outlines(st.List(t, s)), map[string]string{"shop.t": "file: ", "shop.eu.t": "file: "})
	st.Equal(t, st.Outlines(st.List(t, s, "shop.eu", "shop")), map[string]string{"t": "file: ", "shop.t": "file: "})
	empty := st.Read(t, s, "shop.eu.t")
	st.Equal(t, st.Outline(empty.Container), "file: n integer")
	empty.Want(t, "0", st.Count())

	s = st.Open(t, icebergrest.Connector, target+"&token=issued&storage="+url.QueryEscape(t.TempDir()), source.Env{})
	_, err := s.Inspect(t.Context(), st.List(t, s)["shop.t"])
	st.WantProblem(t, err, problem.Unreadable, "outside the datastore's storage")
}

// trinoTable makes the table t in a new schema, and gives a function that runs statements there, and the table's folder.
func trinoTable(t *testing.T, catalog, properties string) (run func(...string), folder string) {
	address, err := url.Parse(testengine.Trino(t))
	st.Must(t, err)
	name := "s" + strings.ToLower(rand.Text())
	db, err := sql.Open("trino", fmt.Sprintf("http://admin@%s?catalog=%s&schema=%s", address.Host, catalog, name))
	st.Must(t, err)
	t.Cleanup(func() { db.Close() })
	run = func(statements ...string) {
		for _, statement := range statements {
			_, err := db.Exec(statement)
			st.Must(t, err)
		}
	}
	run("CREATE SCHEMA "+name, `CREATE TABLE t WITH (`+properties+`) AS SELECT n, IF(n > 2, 's/e', 'n') AS zone, 'old' AS note,
		CAST(ROW(n * 1.5) AS ROW(kg decimal(12, 1))) AS parcel, TIMESTAMP '2026-01-31 13:05:09.500 +01:00' AS at FROM UNNEST(sequence(1, 5)) v (n)`)
	st.Must(t, db.QueryRow(`SELECT "$path" FROM t LIMIT 1`).Scan(&folder))
	// The file lies below the folder of the table, which lies in that of the schema.
	for folder = strings.TrimPrefix(folder, "file:"); filepath.Base(filepath.Dir(folder)) != name; {
		folder = filepath.Dir(folder)
	}
	return run, filepath.Clean(folder)
}

func wantRows(t *testing.T, r *st.Reader, want string, names ...string) {
	t.Helper()
	var columns []sqlexpr.Expr
	for _, name := range names {
		columns = append(columns, r.Operand(name).Typed)
	}
	rows, err := r.Select(t.Context(), columns...)
	st.Must(t, err)
	slices.Sort(rows)
	st.Equal(t, strings.Join(rows, "; "), want)
	size, err := r.Size(t.Context(), r.Container, source.SizeRequest{})
	st.Must(t, err)
	st.Equal(t, *size.Rows, int64(len(rows)))
}

func TestIcebergWrittenByTrino(t *testing.T) {
	run, folder := trinoTable(t, "iceberg", "partitioning = ARRAY['zone', 'day(at)']")
	target := serve(t, func() string {
		written, _ := filepath.Glob(filepath.Join(folder, "metadata", "*.metadata.json"))
		content, _ := os.ReadFile(slices.Max(written)) // without it, the answer is no JSON
		return string(content)
	})
	s := st.Open(t, icebergrest.Connector, target+"&token=issued&namespace=shop&storage="+url.QueryEscape(filepath.Dir(folder)), source.Env{})
	before := st.Read(t, s, "t")
	st.Equal(t, st.Read(t, s, "t").Container.DataSignal, before.Container.DataSignal)

	run("DELETE FROM t WHERE n = 4", "UPDATE t SET n = 10 WHERE n = 1", "ALTER TABLE t DROP COLUMN note",
		"ALTER TABLE t ADD COLUMN note varchar", "ALTER TABLE t RENAME COLUMN n TO id", "INSERT INTO t (id, note) VALUES (6, 'new')")
	after := st.Read(t, s, "t")
	wantRows(t, after, "10|n|NULL|1.5; 2|n|NULL|3.0; 3|s/e|NULL|4.5; 5|s/e|NULL|7.5; 6|NULL|new|NULL", "id", "zone", "note", "parcel.kg")
	wantRows(t, before, "1|old; 2|old; 3|old; 4|old; 5|old", "n", "note")
	if after.Container.DataSignal == before.Container.DataSignal {
		t.Error("the signal did not move")
	}

	run("ALTER TABLE t SET PROPERTIES format = 'ORC'", "INSERT INTO t (id) VALUES (7)")
	_, err := s.Inspect(t.Context(), after.Container)
	st.WantProblem(t, err, problem.Unreadable, "data files in ORC")
}

func TestDeltaWrittenByTrino(t *testing.T) {
	for _, mode := range []string{"NONE", "ID"} {
		_, folder := trinoTable(t, "delta_lake", "partitioned_by = ARRAY['zone'], column_mapping_mode = '"+mode+"'")
		r := st.Read(t, st.Open(t, files.Connector, folder, source.Env{}), filepath.Base(folder))
		wantRows(t, r, "1|n|1.5; 2|n|3.0; 3|s/e|4.5; 4|s/e|6.0; 5|s/e|7.5", "n", "zone", "parcel.kg")
		wantRows(t, r, strings.Repeat("; 2026-01-31 12:05:09.5Z", 5)[2:], "at")
	}
}
