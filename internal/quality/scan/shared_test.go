package scan_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/source/mysql"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/testengine"
)

// keyedRows describes a table of an id and a value, in the order of the id.
type keyedRows struct {
	name              string
	rows, first, step int
	// repeats, negatives and keyless are the shares of rows with the id of the row before, a value below 0, and no id.
	repeats, negatives, keyless float64
	// queries is what a database is sent.
	queries int
}

func (k keyedRows) generate() (rows []string) {
	random, id := rand.New(rand.NewPCG(7, uint64(k.rows))), k.first
	for i := range k.rows {
		key, value := "NULL", 1+i
		if random.Float64() >= k.repeats {
			id += k.step
		}
		if float64(k.rows-i) > k.keyless*float64(k.rows) {
			key = fmt.Sprint(id)
		}
		if random.Float64() < k.negatives || i == k.rows-1 {
			value = -value
		}
		rows = append(rows, fmt.Sprint(key, ",", value))
	}
	return rows
}

func TestCountsThatShareTheReadOfAKeyAreThoseOfAFile(t *testing.T) {
	checks := []string{
		"rule: unique, field: id", "rule: positive, field: v", "rule: not_null, field: id", "rule: max_value, field: v, value: 1000000",
		"rule: sum, field: v, min: 0", "rule: volumetric, min: 1",
	}
	for _, table := range []keyedRows{
		{name: "small", rows: 300, first: -100, step: 1, repeats: 0.003, negatives: 0.02, queries: 2},
		{name: "rows with no key", rows: 300, step: 1, keyless: 0.02, queries: 2},
		{name: "dense", rows: 30_000, first: -9000, step: 1, repeats: 0.0001, negatives: 0.001, queries: 3},
		{name: "sparse", rows: 30_000, step: 1000, repeats: 0.0001, negatives: 0.001, queries: 4},
		{name: "more failing blocks than are listed", rows: 6000, step: 64, negatives: 0.6, queries: 2},
	} {
		t.Run(table.name, func(t *testing.T) {
			rows := table.generate()
			file := onFile(t, "t.csv", strings.ReplaceAll("id,v\n"+strings.Join(rows, "\n")+"\n", "NULL", ""))
			expected := lists.Map(file.scan(nil, checks...).Checks, summary)
			for name, f := range onRowStores(t, "CREATE TABLE t (id bigint, v integer); INSERT INTO t VALUES ("+strings.Join(rows, "), (")+")") {
				want(t, f.scan(nil, checks...), expected...)
				if f.queries != table.queries {
					t.Errorf("%s was sent %d queries, want %d", name, f.queries, table.queries)
				}
			}
		})
	}
}

// onRowStores makes the table t on each server, and has it estimate its size.
func onRowStores(t *testing.T, setup string) map[string]*fixture {
	t.Helper()
	fixtures := map[string]*fixture{}
	for name, start := range map[string]func(testing.TB) *testengine.Database{
		"PostgreSQL": testengine.Postgres, "MySQL": testengine.MySQL, "MariaDB": testengine.MariaDB,
	} {
		db, connector, analyze := start(t), mysql.Connector, "; ANALYZE TABLE t"
		if name == "PostgreSQL" {
			connector, analyze = postgres.Connector, "; ANALYZE t"
		}
		db.Exec(t, setup+analyze)
		fixtures[name] = opened(t, connector, db.URL)
	}
	return fixtures
}

func TestSignedAndUnsignedKeysWithTheSameBitsDiffer(t *testing.T) {
	db := testengine.MariaDB(t)
	db.Exec(t, `CREATE TABLE t (id bigint unsigned); INSERT INTO t VALUES (5), (18446744073709551615), (18446744073709551615), (18446744073709551614);
		CREATE TABLE signed (id bigint); INSERT INTO signed VALUES (5), (-1), (-2)`)
	want(t, opened(t, mysql.Connector, db.URL).scan(nil, "rule: unique, field: id", "rule: exists_in, field: id, ref: {container: signed}"),
		"fail 4/2 [18446744073709551615 18446744073709551615]", "fail 4/3 [18446744073709551614 18446744073709551615 18446744073709551615]")
}

func TestNoQueryHasMorePatternsThanPostgresKeepsCompiled(t *testing.T) {
	f := onPostgres(t, "CREATE TABLE t AS SELECT 1 AS id, 'a' AS v")
	var checks, expected []string
	for range 2 {
		for i := range 40 {
			checks, expected = append(checks, fmt.Sprintf("rule: matches_pattern, field: v, pattern: 'b%d'", i)), append(expected, "fail 1/1 [1]")
		}
	}
	want(t, f.scan(nil, checks...), expected...)
	if f.queries != 4 {
		t.Errorf("got %d queries, want two for the counts and two for the examples", f.queries)
	}
}
