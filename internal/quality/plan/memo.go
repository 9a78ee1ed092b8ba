package plan

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/metric"
)

// Memo remembers what was measured in one session, for the tables that are opened there later. Inference confirms
// each check with the metrics that the scan then asks for, so that scan need not read the container again.
// A nil Memo remembers nothing.
type Memo map[memoKey]metric.Result

type memoKey struct{ rows, metric string }

// Measure is Table.Measure for the metrics that are not known yet. It gives the aggregates only if it knows them all,
// so that none is set against another from a later read.
func (m Memo) Measure(ctx context.Context, t *Table, metrics ...metric.Metric) ([]metric.Result, error) {
	if m == nil {
		return t.Measure(ctx, metrics...)
	}
	rows := t.SQL(metric.Query{})
	keys, results := make([]memoKey, len(metrics)), make([]metric.Result, len(metrics))
	known, lacksAggregate := make([]bool, len(metrics)), false
	for i, each := range metrics {
		keys[i] = memoKey{rows, metric.Identity(each)}
		results[i], known[i] = m[keys[i]]
		lacksAggregate = lacksAggregate || !known[i] && isAggregate(each)
	}
	var places []int
	var asked []metric.Metric
	for i, each := range metrics {
		if !known[i] || lacksAggregate && isAggregate(each) {
			places, asked = append(places, i), append(asked, each)
		}
	}
	measured, err := t.Measure(ctx, asked...)
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		if results[place] = measured[i]; measured[i].Err == nil && rows != "" {
			m[keys[place]] = measured[i]
		}
	}
	return results, nil
}

func isAggregate(m metric.Metric) bool {
	_, ok := m.(metric.Aggregate)
	return ok
}
