package rule

import (
	"errors"
	"iter"
	"slices"

	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/source"
)

// judgeLevels judges a check at its own level and at its warn level, in the reads that the first alone would take.
func (e Env) judgeLevels() (Verdict, error) {
	e.Data, e.buckets = e.Data.memoized(), &bucketCache{}
	warn := e
	warn.Spec, warn.isWarnLevel = e.Spec.AtWarnLevel(), true
	allowances := &Level{Coverage: e.Spec.Warn.Coverage, MaxFailing: e.Spec.Warn.MaxFailing}
	if len(e.Spec.Warn.scalars()) == len(allowances.scalars()) {
		// The same rows fail at both levels, so one count serves both.
		verdict, err := e.judge()
		if err != nil || verdict.Failed || verdict.Skipped || verdict.Failing == nil {
			return verdict, err
		}
		warning := verdict
		var asserted int64
		if verdict.Asserted != nil {
			asserted = *verdict.Asserted
		}
		recounted := warn.rowVerdict(asserted, Failures{Count: *verdict.Failing})
		warning.Failed, warning.Message = recounted.Failed, recounted.Message
		return verdict.orWarning(warning), nil
	}
	second := follow(warn)
	defer second.stop()
	e.Measure = second.alongWith(e.Measure)
	verdict, err := e.judge()
	if err != nil {
		return verdict, err
	}
	if verdict.Failed {
		return verdict, second.paramError()
	}
	second.finish(warn.Measure)
	return verdict.orWarning(second.verdict), inWarnLevel(second.err)
}

// atBothLevels gives the verdict at a check's own level or, if that holds, at its warn level.
func (s Spec) atBothLevels(judge func(level Spec) Verdict) Verdict {
	verdict := judge(s)
	if verdict.Failed || s.Warn == nil {
		return verdict
	}
	return verdict.orWarning(judge(s.AtWarnLevel()))
}

// orWarning gives the verdict at the warn level if that is broken. The figure stays a baseline, so that a warn level
// never changes when the check fails.
func (v Verdict) orWarning(warning Verdict) Verdict {
	if !warning.Failed {
		return v
	}
	warning.Warned, warning.Measurement = true, v.Measurement
	warning.Message += " (warn level)"
	return warning
}

// memoized is the side with each size asked of the source once, and each partition opened once.
func (s *Side) memoized() *Side {
	side := *s
	sizes, partitions := map[[2]bool]source.Size{}, map[string]*plan.Table{}
	side.Size = func(want source.SizeRequest) (source.Size, error) {
		return memoize(sizes, [2]bool{want.Bytes, want.Partitions}, func() (source.Size, error) { return s.Size(want) })
	}
	side.Partition = func(p source.Partition) (*plan.Table, error) {
		return memoize(partitions, p.Name, func() (*plan.Table, error) { return s.Partition(p) })
	}
	return &side
}

func memoize[K comparable, V any](known map[K]V, key K, compute func() (V, error)) (V, error) {
	if value, ok := known[key]; ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		known[key] = value
	}
	return value, err
}

type measureFunc = func(*plan.Table, []metric.Metric) ([]metric.Result, error)

var errAbandoned = errors.New("the verdict at the warn level is not needed")

// follower judges a check as a coroutine, whose metrics are measured along with those of another.
type follower struct {
	resume func() (struct{}, bool)
	stop   func()

	// waiting means that it has asked for metrics of table. results or failure answers it.
	waiting bool
	table   *plan.Table
	metrics []metric.Metric
	results []metric.Result
	failure error

	verdict Verdict
	err     error
}

// follow judges env until it first asks for metrics.
func follow(env Env) *follower {
	f := &follower{}
	f.resume, f.stop = iter.Pull(func(pause func(struct{}) bool) {
		env.Measure = func(table *plan.Table, metrics []metric.Metric) ([]metric.Result, error) {
			if f.table, f.metrics = table, metrics; !pause(struct{}{}) {
				return nil, errAbandoned
			}
			return f.results, f.failure
		}
		f.verdict, f.err = env.judge()
	})
	f.answer(nil, nil)
	return f
}

func (f *follower) answer(results []metric.Result, err error) {
	f.results, f.failure = results, err
	_, f.waiting = f.resume()
}

// alongWith gives a measure that also measures what the follower is waiting for.
func (f *follower) alongWith(measure measureFunc) measureFunc {
	return func(table *plan.Table, metrics []metric.Metric) ([]metric.Result, error) {
		if err := f.paramError(); err != nil {
			return nil, err
		}
		if !f.waiting || f.table != table {
			return measure(table, metrics)
		}
		results, err := measure(table, slices.Concat(metrics, f.metrics))
		if err != nil {
			return nil, err
		}
		f.answer(results[len(metrics):], nil)
		return results[:len(metrics)], nil
	}
}

func (f *follower) finish(measure measureFunc) {
	for f.waiting {
		f.answer(measure(f.table, f.metrics))
	}
}

// paramError is the follower's error if that is a mistake in the warn level, which is reported whatever the data.
func (f *follower) paramError() error {
	if _, wrong := errors.AsType[*ParamError](f.err); wrong {
		return inWarnLevel(f.err)
	}
	return nil
}
