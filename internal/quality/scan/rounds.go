package scan

import (
	"iter"

	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
)

// measurer is how a task asks for metrics. It returns once they have been measured.
type measurer = func(table *plan.Table, metrics []metric.Metric) ([]metric.Result, error)

// rounds runs tasks as coroutines, one at a time. When all are waiting for metrics, those of each table are
// measured together, and the tasks go on. So a rule reads as straight code, and still shares its reads.
type rounds struct {
	waiting []*task
	// measureAll measures what one round asks of a table.
	measureAll measurer
	// failed holds, for each table that could not be read, the reason. It is not tried again.
	failed map[*plan.Table]error
}

type task struct {
	resume func() (struct{}, bool)

	table   *plan.Table
	metrics []metric.Metric
	results []metric.Result
	err     error
}

// start runs work until it first asks for metrics.
func (r *rounds) start(work func(measurer)) {
	t := &task{}
	t.resume, _ = iter.Pull(func(pause func(struct{}) bool) {
		work(func(table *plan.Table, metrics []metric.Metric) ([]metric.Result, error) {
			t.table, t.metrics = table, metrics
			pause(struct{}{})
			return t.results, t.err
		})
	})
	r.advance(t)
}

func (r *rounds) advance(t *task) {
	if _, paused := t.resume(); paused {
		r.waiting = append(r.waiting, t)
	}
}

// finish runs every task to its end.
func (r *rounds) finish() {
	for len(r.waiting) > 0 {
		round := r.waiting
		r.waiting = nil
		var tables []*plan.Table
		byTable := map[*plan.Table][]*task{}
		for _, t := range round {
			if byTable[t.table] == nil {
				tables = append(tables, t.table)
			}
			byTable[t.table] = append(byTable[t.table], t)
		}
		for _, table := range tables {
			r.measure(table, byTable[table])
		}
		for _, t := range round {
			r.advance(t)
		}
	}
}

func (r *rounds) measure(table *plan.Table, tasks []*task) {
	var metrics []metric.Metric
	for _, t := range tasks {
		metrics = append(metrics, t.metrics...)
	}
	var results []metric.Result
	err := r.failed[table]
	if err == nil {
		results, err = r.measureAll(table, metrics)
	}
	if err != nil {
		if r.failed == nil {
			r.failed = map[*plan.Table]error{}
		}
		r.failed[table] = err
	}
	for _, t := range tasks {
		if t.results, t.err = nil, err; err == nil {
			t.results, results = results[:len(t.metrics)], results[len(t.metrics):]
		}
	}
}
