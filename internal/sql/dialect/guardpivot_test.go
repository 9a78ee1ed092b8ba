package dialect

import (
	"strings"
	"testing"
)

func TestAPivotIsAQueryWhereItListsItsValues(t *testing.T) {
	const unlisted = "does not list its values"
	for query, want := range map[string]string{
		"PIVOT t ON y IN (1, 2) USING sum(n), max(n) GROUP BY a, b":             "",
		"pivot_wider (SELECT * FROM t) ON y IN (1), lower(z) IN ('a', 'b')":     "",
		"WITH u AS (FROM t) PIVOT u JOIN v ON u.a = v.a ON y IN (1) ORDER BY 1": "",
		"FROM t PIVOT (sum(n) FOR y IN (1, 2)) p JOIN u ON p.a = u.a":           "",
		"UNPIVOT t ON a, b INTO NAME k VALUE v":                                 "",
		"SELECT t.pivot, 'PIVOT t ON y' FROM t JOIN u ON true":                  "",
		"PIVOT t ON y": unlisted,
		"PIVOT (FROM t) ON y IN (1), z USING sum(n)":             unlisted,
		"FROM (PIVOT t ON y USING sum(n)) WHERE a IN (1)":        unlisted,
		"PIVOT t ON y IN (SELECT y FROM u)":                      unlisted,
		"UNPIVOT t ON a INTO copy":                               "holds INTO",
		"SELECT a INTO name FROM t":                              "holds INTO",
		"WITH u AS (UNPIVOT t ON a) INSERT INTO name FROM u":     "holds INSERT",
		"PIVOT t ON y IN (1); DROP TABLE t":                      "second statement",
		"PIVOT read_csv('other.csv') ON y IN (1) USING count(*)": "calls read_csv",
	} {
		_, err := DuckDB.CheckQuery(query, nil)
		if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
	if _, err := Postgres.CheckQuery("SELECT 1 AS unpivot INTO name", nil); err == nil {
		t.Error("PostgreSQL was given a SELECT INTO")
	}
}
