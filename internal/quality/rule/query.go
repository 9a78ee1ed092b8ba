package rule

import (
	"cmp"
	"fmt"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// SQL names the rule whose query gives the failing rows.
const SQL = "sql"

// QueryGives begins the part of that rule's message that counts the rows.
const QueryGives = "the query gives "

// queryRules has the scope of the whole container, since a query's rows need not be the container's, and may depend
// on any table and on the clock. So it is never narrowed to new rows, and its failure is one anomaly.
func queryRules() []Type {
	return []Type{{
		Name: SQL, Scope: WholeContainer, wholeOnly: true,
		Summary: "A query in the source's own SQL gives no rows. Those that it gives are the failures.",
		Params: []Param{
			required("query", QueryKind, "a SELECT, which may have joins, WITH and ${variables}"),
			optional("max_failing", CountKind, "the number of rows that the query may give"),
		},
		Example: `query: "SELECT o.id FROM orders o JOIN refunds r ON r.order_id = o.id WHERE r.amount > o.amount"`,
		says:    queryWords,
		judge:   judgeQuery, judgesLevels: true,
	}}
}

func judgeQuery(e *Env) (Verdict, error) {
	rows, err := e.OpenQuery()
	if err != nil {
		return Verdict{}, err
	}
	counted, err := e.wholeAggregate(rows, []sqlexpr.Expr{sqlexpr.CountWhere(nil)})
	if err != nil {
		return Verdict{}, err
	}
	failing := count(counted[0])
	return e.Spec.atBothLevels(func(level Spec) Verdict { return level.queryVerdict(failing) }), nil
}

func (s Spec) queryVerdict(failing int64) Verdict {
	verdict := Verdict{Failed: failing > s.MaxFailing.whole(0), Failing: &failing, Message: QueryGives + "no rows"}
	if failing > 0 {
		verdict.Message = QueryGives + console.Count(failing, "failing row") + s.maxFailingWords(verdict.Failed)
	}
	return verdict
}

func queryWords(s Spec) string {
	if s.MaxFailing.whole(0) == 1 {
		return "the query must give at most 1 row"
	}
	if s.Tolerates() {
		return fmt.Sprintf("the query must give at most %s rows", s.MaxFailing)
	}
	return "the query must give no rows"
}

// HasNativeSQL reports whether the check sends a person's own SQL to the source.
func (s Spec) HasNativeSQL() bool { return s.Native || s.Query != "" }

// ReadsOtherContainers reports whether the verdict can change while the check's own container stays as it is.
func (s Spec) ReadsOtherContainers() bool { return s.Ref != nil || s.Query != "" }

// FilledQuery gives the check's query as it is sent, with constants for its variables. It refuses one that could write.
func (s Spec) FilledQuery(d *dialect.Dialect, vars map[string]schema.Value) (string, error) {
	query, err := d.CheckQuery(s.Query, func(name string) (string, error) { return valueOf(name, vars) })
	if err != nil {
		return "", &ParamError{Param: "query", Err: err}
	}
	return query, nil
}

// validateQuery refuses a query that the dialect would refuse whatever the values of its variables.
func validateQuery(query string, d *dialect.Dialect) error {
	if _, err := d.CheckQuery(query, func(string) (string, error) { return "0", nil }); err != nil {
		return &ParamError{Param: "query", Err: err}
	}
	return nil
}

// ValidateQuery refuses a query that no engine would be sent. These dialects cover all ways to quote and comment.
func ValidateQuery(query string) (refusal error) {
	dialects := []*dialect.Dialect{
		dialect.Postgres, dialect.MySQL, dialect.Databricks, dialect.SQLServer, dialect.ClickHouse, dialect.DuckDB,
	}
	for _, d := range dialects {
		err := validateQuery(query, d)
		if err == nil {
			return nil
		}
		refusal = cmp.Or(refusal, err)
	}
	return refusal
}
