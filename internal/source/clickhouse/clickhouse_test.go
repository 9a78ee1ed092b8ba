package clickhouse

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

func TestOnTheEmbeddedEngine(t *testing.T) {
	server := testengine.StartClickHouse(t)
	server.Exec(t, `
		CREATE TABLE orders (id UInt64, total Decimal(10, 2), day Date, state AggregateFunction(sum, UInt8))
			ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(day) ORDER BY id;
		INSERT INTO orders (id, day) SELECT number, toDate('2026-01-30') + number FROM numbers(3);
		CREATE TABLE events (n UInt64) ENGINE = MergeTree ORDER BY n;
		INSERT INTO events SELECT 18446744073709551615; INSERT INTO events SELECT 18446744073709551615;
		CREATE VIEW sums AS SELECT total AS amount FROM orders;
		CREATE TABLE sink (n UInt8) ENGINE = Null;
		CREATE DATABASE other;
		CREATE TABLE other.kinds ENGINE = Memory AS SELECT toFloat32(0.1) AS single, toFixedString('ab', 4) AS fixed,
			toFixedString(unhex('FF01'), 2) AS hash, CAST('z', 'Enum8(\'z\' = 1)') AS mood, toLowCardinality(toNullable('a\tb\\')) AS label,
			toDateTime('2026-01-02 03:04:05', 'Asia/Tokyo') AS seen, toDecimal32('1.5', 2) AS price, [1, 2] AS list, map('a', 1) AS pairs,
			toIPv4('127.0.0.1') AS address, true AS flag`)
	opened := st.Open(t, Connector, server.URL, source.Env{})

	t.Run("catalog", func(t *testing.T) {
		listed := st.List(t, opened)
		st.Equal(t, st.Outlines(listed), map[string]string{
			"orders": "table: id integer!, total decimal(10,2)!, day date!", "events": "table: n integer!", "sums": "view: amount decimal(10,2)!",
		})
		st.Equal(t, st.Origins(listed, "sums"), "amount < orders.total")
	})
	t.Run("types", func(t *testing.T) {
		st.ReadContainer(t, opened, st.List(t, opened, "other")["kinds"]).WantFirstRow(t, opened, map[string]string{
			"single": "0.1", "fixed": "ab", "hash": "0xFF01", "mood": "z", "label": "a\tb\\", "seen": "2026-01-01 18:04:05Z",
			"price": "1.50", "list": "[1,2]", "pairs": `{"a":1}`, "address": "127.0.0.1", "flag": "true",
		})
	})
	t.Run("replaced rows do not count", func(t *testing.T) {
		server.Exec(t, "SYSTEM STOP MERGES orders; INSERT INTO orders (id, day) SELECT 0, '2026-01-30'")
		r := st.Read(t, opened, "orders")
		r.Want(t, "3", st.Count())
		st.Equal(t, r.PartitionCounts(t), map[string]string{"202601": "2", "202602": "1"})
	})
	t.Run("sums do not wrap", func(t *testing.T) {
		r := st.Read(t, opened, "events")
		r.Want(t, "36893488147419103230", sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: r.Operand("n").Typed})
	})
	t.Run("the signal moves with data and not with merges", func(t *testing.T) {
		for _, step := range []struct {
			statement string
			moves     bool
		}{
			{"OPTIMIZE TABLE events FINAL", false},
			{"INSERT INTO events SELECT 1", true},
			{"DELETE FROM events WHERE n = 1", true},
		} {
			before := st.List(t, opened)["events"].DataSignal
			server.Exec(t, step.statement)
			st.Equal(t, st.List(t, opened)["events"].DataSignal != before, step.moves)
		}
	})
	t.Run("computed containers", func(t *testing.T) {
		r := st.ReadContainer(t, opened, schema.Container{Name: "c", Kind: schema.Computed, Path: []string{"other"}, Query: "SELECT mood FROM kinds"})
		r.Want(t, "z", r.Operand("mood").Typed)
		_, err := r.Select(t.Context(), st.Native("misspelt"))
		st.WantProblem(t, err, problem.Rejected, "misspelt")
	})
}

func TestRefusals(t *testing.T) {
	settings := func(readonly int) string {
		var rows strings.Builder
		for name, value := range essential {
			if name == "final" {
				value = "0"
			}
			fmt.Fprintf(&rows, "%s\t%s\t%d\n", name, value, readonly)
		}
		return rows.String()
	}
	for _, c := range []struct {
		status      int
		code, body  string
		want        problem.Code
		wantMessage string
	}{
		{403, "516", "Code: 516. DB::Exception: ann: Authentication failed", problem.Unauthenticated, "ann: Authentication failed"},
		{200, "", settings(1), problem.Forbidden, "final = '1'"},
		{200, "", "final\t0\t0\n", problem.Invalid, "too old"},
		{400, "", "Port 9000 is for clickhouse-client program", problem.Unavailable, "8123"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			user, password, _ := r.BasicAuth()
			st.Equal(t, user+":"+password, "ann:secret")
			w.Header().Set(codeHeader, c.code)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		_, err := st.Connect(t.Context(), Connector, "clickhouse://ann:secret@"+server.Listener.Addr().String()+"?sslmode=disable", source.Env{})
		st.WantProblem(t, err, c.want, c.wantMessage)
		server.Close()
	}
	st.WantRefused(t, Connector, "clickhouse://%s")
}
