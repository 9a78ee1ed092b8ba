package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// run is the state of one container's scan.
type run struct {
	ctx context.Context
	Request
	// whole is what most checks judge. Row-local checks judge rowLocal, which may hold fewer files or rows.
	whole, rowLocal *reading
	refs            map[[2]string]*reading
	trials          []*trial
	rounds          rounds
	consistent      bool
	// records counts the rows that the row-local checks read.
	records int64
	// keys is the span of a table's integer key, where it was measured.
	keys *keySpan
}

// trial is one check on its way to a result.
type trial struct {
	Check
	// reads are its own container, then any that it compares with.
	reads  []*reading
	window sqlexpr.Expr
	// query is set for a sql check, and is among reads.
	query *reading

	verdict  rule.Verdict
	err      error
	examples []Example
	// alsoFailing are rows besides the examples that are known to fail.
	alsoFailing []Example
	mended      []string
	remaining   []string
}

// Run evaluates a container's checks. What goes wrong with one check is in that check's result. An error means that
// the container could not be read at all, or that the scan was cancelled.
func Run(ctx context.Context, request Request) (Result, error) {
	r := newRun(ctx, request)
	result, err := r.run()
	if err != nil && ctx.Err() == nil {
		err = problem.New(problem.CodeOf(err), "%s", masked(err, nil, r.whole))
	}
	return result, err
}

func newRun(ctx context.Context, request Request) *run {
	r := &run{ctx: ctx, Request: request, refs: map[[2]string]*reading{}, consistent: true}
	r.rounds.measureAll = r.measure
	r.whole = r.newReading(request.Target, request.Files)
	r.rowLocal = r.rowLocalReading()
	for _, check := range request.Checks {
		own := r.whole
		if check.narrowable() {
			own = r.rowLocal
		}
		r.trials = append(r.trials, &trial{Check: check, reads: []*reading{own}})
	}
	return r
}

func (r *run) run() (Result, error) {
	var result Result
	r.progress("checking")
	r.judgeAll(&result)
	if err := r.fatal(); err != nil {
		return Result{}, err
	}
	if !r.CountOnly {
		if err := r.fetchExamples(); err != nil {
			return Result{}, err
		}
	}
	if err := r.lookUpOpenRecords(); err != nil {
		return Result{}, err
	}
	if err := r.streamFailedRows(); err != nil {
		return Result{}, err
	}
	if err := r.finishQueries(); err != nil {
		return Result{}, err
	}
	for _, t := range r.trials {
		checkResult, err := r.resultOf(t)
		if err != nil {
			return Result{}, err
		}
		if t.query != nil && checkResult.Outcome == Fail {
			checkResult.SQL = t.query.target.Container.Query
		}
		result.Checks = append(result.Checks, checkResult)
	}
	if err := r.splitRows(result.Checks); err != nil {
		return Result{}, err
	}
	for _, own := range []*reading{r.rowLocal, r.whole} {
		damage, err := own.damage()
		if err != nil {
			return Result{}, err
		}
		if len(damage.Files) > 0 || damage.RowCount > 0 {
			result.Damage = damage
		}
	}
	result.Consistent = r.consistent && r.Target.Session.Consistent(r.ctx)
	return result, nil
}

func (r *run) progress(step string) {
	if r.Progress != nil {
		r.Progress(step)
	}
}

// judgeAll runs every rule side by side, so that the metrics they ask for at each step are measured together.
func (r *run) judgeAll(result *Result) {
	reading := r.readsRecords()
	for _, t := range r.trials {
		r.rounds.start(func(measure measurer) {
			var env rule.Env
			if env, t.err = r.envOf(t, measure); t.err == nil {
				env.Reading = reading && r.rowLocal == r.whole && t.Spec.Category() == rule.Metadata && !r.windowed()
				t.verdict, t.err = rule.Judge(env)
			}
			if t.err == nil && !t.verdict.Failed && t.Spec.ComparesRows() {
				t.err = requireComparable(t.reads, t.Spec.Fields)
			}
		})
	}
	if reading {
		r.rounds.start(func(measure measurer) { result.Records, result.Also = r.countRecords(measure) })
		r.rounds.start(r.measureKeys)
	}
	r.rounds.finish()
	r.records = result.Records
}

// readsRecords reports whether the scan looks at rows, and not only at what the catalog knows. One of Metadata
// checks alone does not, even where it has to ask the source for a count.
func (r *run) readsRecords() bool {
	if !slices.ContainsFunc(r.Checks, func(c Check) bool { return !c.Spec.IsSettledByDefinition(r.Target.Container) }) {
		return false
	}
	var integrity, onRows bool
	for _, check := range r.Checks {
		t, _ := rule.Lookup(check.Spec.Rule)
		_, filterable := t.Param("filter")
		integrity, onRows = integrity || t.Category == rule.DataIntegrity, onRows || filterable
	}
	return integrity && onRows
}

func (r *run) windowed() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return c.narrowable() && c.Within != nil })
}

func (r *run) envOf(t *trial, measure measurer) (rule.Env, error) {
	own := t.reads[0]
	env := rule.Env{
		Ctx: r.ctx, Spec: t.Spec, Data: own.side, Vars: r.Vars, Examples: r.Examples,
		ListAll: r.FailedRows != nil, History: t.History,
		Identifier: r.Identifier, SignalMoved: r.SignalMoved, EstimateAbove: r.EstimateAbove,
		Measure: measure, Local: r.Local,
		Resolve: func(datastore, container string) (*rule.Side, error) {
			ref, err := r.resolve(datastore, container)
			if err != nil {
				return nil, err
			}
			t.reads = append(t.reads, ref)
			return ref.side, nil
		},
	}
	env.OpenQuery = func() (*rule.Side, error) { return r.openQuery(t) }
	env.Now, env.MeasuredAt = cmp.Or(t.AsOf, r.Now), t.MeasuredAt
	if !t.Spec.Scope().JudgesRows() {
		return env, nil
	}
	table, err := own.table()
	if err != nil {
		return env, err
	}
	t.window = r.windowOf(t.Check, table.Relation)
	env.Window = t.window
	if r.cache() == nil { // else see watchedFailures
		env.Watch = matchingAny(r.openRecords(t, t.Open, table))
	}
	return env, nil
}

// countRecords counts the rows that the row-local checks read, or else all, in the read that those checks share.
func (r *run) countRecords(measure measurer) (int64, []schema.Value) {
	table, err := r.rowLocal.table()
	if err != nil {
		return 0, nil
	}
	window := r.maxWindow()
	metrics := []metric.Metric{metric.Aggregate{Expr: sqlexpr.CountWhere(nil), Window: window}}
	if r.Also != nil {
		for _, aggregate := range r.Also(table.Relation.Operands) {
			metrics = append(metrics, metric.Aggregate{Expr: aggregate, Window: window})
		}
	}
	results, err := measure(table, metrics)
	if err != nil || results[0].Err != nil {
		return 0, nil
	}
	var also []schema.Value
	for _, result := range results[1:] {
		if result.Err != nil {
			return results[0].Count(), nil
		}
		also = append(also, result.Value())
	}
	return results[0].Count(), also
}

// fatal is the error, if any, that is the container's and not one check's.
func (r *run) fatal() error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	for _, own := range []*reading{r.whole, r.rowLocal} {
		if own.openErr != nil {
			return own.openErr
		}
		if err := r.rounds.failed[own.opened]; err != nil {
			return err
		}
	}
	for _, t := range r.trials {
		elsewhere := t.Spec.Ref != nil && t.Spec.Ref.Datastore != ""
		if !elsewhere && problem.Is(t.err, problem.Transient) {
			return t.err
		}
	}
	return nil
}
