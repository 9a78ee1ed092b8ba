package dialect_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/dialect"
	x "github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func TestWithBeginsTheStatementOnSQLServer(t *testing.T) {
	from, err := dialect.SQLServer.NativeSelect("/* recent */ with r (n) AS (SELECT 1), [select] AS (SELECT n FROM r)\nselect n FROM [select];")
	sourcetest.Must(t, err)
	got, err := dialect.SQLServer.Render(&x.Select{From: x.Derived{Query: &x.Select{From: from}}})
	sourcetest.Must(t, err)
	sourcetest.Equal(t, got, "with r (n) AS (SELECT 1), [select] AS (SELECT n FROM r)\n"+
		"SELECT 1 AS one FROM (SELECT 1 AS one FROM (select n FROM [select]) assay_query) assay_1")

	other, err := dialect.SQLServer.NativeSelect("SELECT n FROM r")
	sourcetest.Must(t, err)
	if got, err := dialect.SQLServer.Render(&x.Select{From: x.Join{Left: other, Right: from}}); err == nil {
		t.Errorf("one query's name stands for another's table in %s", got)
	}
}

func TestNothingButNamedQueriesLeavesTheBrackets(t *testing.T) {
	for _, text := range []string{
		"WITH a AS (SELECT 1 AS n) (SELECT n FROM a) DROP TABLE t SELECT 1",
		"WITH a AS (SELECT 1 AS n) (SELECT n FROM a) EXEC ('DROP TABLE t') SELECT 1",
		"WITH a AS (SELECT 1 AS n) (SELECT n FROM a) UNION SELECT 2",
		"(WITH a AS (SELECT 1 AS n) SELECT n FROM a) a AS (SELECT 1) SELECT 1",
		"WITH a AS (SELECT 1 AS n)",
		"WITH SELECT 1",
	} {
		if from, err := dialect.SQLServer.NativeSelect(text); err == nil {
			t.Errorf("%s was admitted as %v", text, from)
		}
	}
}
