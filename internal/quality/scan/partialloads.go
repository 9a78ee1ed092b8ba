package scan

import (
	"math"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// keptExamples is examples through the query cache, so that a fault which stands does not have its files read again.
func (l *Loads) keptExamples(rows load.Rows) ([]Example, error) {
	if l.run.cache() == nil || l.run.Examples == 0 {
		return l.examples(rows)
	}
	const uncounted = math.MaxInt32
	picks := rule.Selector{Where: rows.Where}
	if picks.Where == nil {
		picks.Where = sqlexpr.Bool(true)
	}
	failures := rule.Failures{Examples: picks, Count: uncounted, Picked: uncounted}
	t := &trial{reads: []*reading{l.run.whole}, verdict: rule.Verdict{Failures: failures}}
	if err := l.run.gatherExamples(rows.Table, []*trial{t}); err != nil {
		return nil, err
	}
	if t.verdict.Message != "" { // the query was rejected, and the caller tells of that in its own words
		return l.examples(rows)
	}
	return lists.Map(t.examples, func(e Example) Example {
		return Example{Row: e.Row, File: e.File, Line: e.Line}
	}), nil
}
