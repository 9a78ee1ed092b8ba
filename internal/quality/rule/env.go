package rule

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Env is everything that one check is judged with.
type Env struct {
	Ctx  context.Context
	Spec Spec
	Data *Side
	Now  time.Time
	Vars map[string]schema.Value

	// Window narrows a row-local rule to some rows; nil means all.
	Window sqlexpr.Expr
	// Examples is how many failing rows will be shown.
	Examples int
	// ListAll asks for what it takes to find every failing row.
	ListAll bool
	// Watch, if set, holds for the rows whose fate the caller wants to learn through Failures.Watched.
	Watch sqlexpr.Expr

	History []band.Point
	// MeasuredAt is set where the rows are one load among several, such as a dated file, and is that load's time.
	MeasuredAt time.Time
	// Identifier and SignalMoved are what freshness falls back on when it names no field.
	Identifier  string
	SignalMoved *time.Time
	// EstimateAbove is the size from which a check that allows it follows the engine's estimate; 0 means never.
	EstimateAbove int64
	// Reading says that other checks read the records anyway, so that a count costs nothing.
	Reading bool

	// Measure waits until the metrics, fused with those of other checks, have been measured.
	Measure func(t *plan.Table, metrics []metric.Metric) ([]metric.Result, error)
	// Resolve finds the other side of a rule that compares containers.
	Resolve func(datastore, container string) (*Side, error)
	// OpenQuery opens the rows of the check's query.
	OpenQuery func() (*Side, error)
	Local     *local.Engine

	group *group
	// buckets is set where a check is judged more than once: for each group, or at two levels.
	buckets *bucketCache
	// isWarnLevel means that the check is being judged at its warn level, whose measurement is not kept.
	isWarnLevel bool
}

// Verdict is what a rule made of its numbers.
type Verdict struct {
	Failed bool
	// Warned means that only the check's warn level is broken. Failed is then set too.
	Warned bool
	// Skipped means that there was nothing to judge; Message says why.
	Skipped bool
	Message string

	// Asserted and Failing are set by the rules that judge rows.
	Asserted, Failing *int64
	// Failures finds the failing rows of a failed row rule.
	Failures Failures

	// Observed, Measurement and Examples have been masked.
	Observed    schema.Value
	Measurement *band.Point
	Band        *band.Range
	Origin      string
	Examples    []schema.Row
}

// Judge evaluates env's check. An error means that it could not be evaluated.
func Judge(env Env) (Verdict, error) {
	spec, err := env.Spec.withVars(env.Vars)
	if err != nil {
		return Verdict{}, err
	}
	if err := Validate(spec); err != nil {
		return Verdict{}, err
	}
	env.Spec = spec
	if t, _ := Lookup(spec.Rule); spec.Warn != nil && !t.judgesLevels {
		return env.judgeLevels()
	}
	return env.judge()
}

// judge gives the verdict at the check's own level.
func (e Env) judge() (Verdict, error) {
	t, _ := Lookup(e.Spec.Rule)
	if len(e.Spec.GroupBy) > 0 && !t.judgesGroups {
		return e.judgeGroups(t.judge)
	}
	return t.judge(&e)
}

// measure gives the results of metrics of one side, or the first error among them.
func (e *Env) measure(side *Side, metrics ...metric.Metric) ([]metric.Result, error) {
	table, err := side.Table()
	if err != nil {
		return nil, err
	}
	results, err := e.Measure(table, metrics)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if result.Err != nil {
			return nil, result.Err
		}
	}
	return results, nil
}

// measureNow is a Measure that does not wait for the metrics of other checks.
func (e *Env) measureNow(table *plan.Table, metrics []metric.Metric) ([]metric.Result, error) {
	return table.Measure(e.Ctx, metrics...)
}

// aggregate gives the values of aggregate expressions over the rows in scope, and in the current group if any.
// A nil expression gives NULL.
func (e *Env) aggregate(side *Side, in scope, exprs ...sqlexpr.Expr) ([]schema.Value, error) {
	asked := lists.Map(withoutNil(exprs), func(expr sqlexpr.Expr) sqlexpr.Expr { return metric.Narrow(expr, in.rows) })
	measure := e.wholeAggregate
	if e.group != nil {
		measure = e.groupAggregate
	}
	answers, err := measure(side, asked)
	if err != nil {
		return nil, err
	}
	return spreadOver(exprs, answers), nil
}

func withoutNil(exprs []sqlexpr.Expr) []sqlexpr.Expr {
	return slices.DeleteFunc(slices.Clone(exprs), func(expr sqlexpr.Expr) bool { return expr == nil })
}

// spreadOver gives each expression its answer, and NULL to those that withoutNil left out.
func spreadOver(exprs []sqlexpr.Expr, answers []schema.Value) []schema.Value {
	values := make([]schema.Value, len(exprs))
	for i, expr := range exprs {
		if expr != nil {
			values[i], answers = answers[0], answers[1:]
		}
	}
	return values
}

func (e *Env) wholeAggregate(side *Side, exprs []sqlexpr.Expr) ([]schema.Value, error) {
	metrics := make([]metric.Metric, len(exprs))
	for i, expr := range exprs {
		metrics[i] = metric.Aggregate{Expr: expr}
	}
	results, err := e.measure(side, metrics...)
	values := make([]schema.Value, len(results))
	for i, result := range results {
		values[i] = result.Value()
	}
	return values, err
}

// ref resolves the check's other side, and the rows of it that count.
func (e *Env) ref() (*Side, scope, error) {
	side, err := e.Resolve(e.Spec.Ref.Datastore, cmp.Or(e.Spec.Ref.Container, e.Data.Container.Name))
	if err != nil {
		return nil, scope{}, err
	}
	in, err := e.scopeOf(side, "ref.filter", e.Spec.Ref.Filter)
	return side, in, err
}

func count(v schema.Value) int64 {
	n, _ := v.Int()
	return n
}
