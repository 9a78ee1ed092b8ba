package rule

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	measureRows       = "rows"
	measurePartitions = "partitions"
	measureBytes      = "bytes"
)

func volumeRules() []Type {
	return []Type{{
		Name: "volumetric", Scope: ContainerFacts, Summary: "The container's size is within bounds.",
		Params: slices.Concat(
			[]Param{{
				Name: "measure", Kind: ChoiceKind, Hint: "what to measure", Default: measureRows,
				Choices: []string{measureRows, measurePartitions, measureBytes},
			}},
			boundsParams(),
			[]Param{
				booleanParam("estimate", "false",
					"on a very large table follow the engine's estimate, and count only to confirm an alarm"),
				groupByParam(),
			}),
		Example: "min: -10, max: 50, comparison: percent_change",
		says:    func(s Spec) string { return s.boundsWords("the number of " + s.measure()) },
		check: func(s Spec) error {
			if s.measure() != measureRows && (s.Filter != "" || len(s.GroupBy) > 0) {
				return refuse("measure", "only rows can be filtered or grouped")
			}
			return checkBounds(s)
		},
		judge: volumetric,
	}}
}

func (s Spec) measure() string {
	if s.Measure == "" {
		return measureRows
	}
	return s.Measure
}

func volumetric(e *Env) (Verdict, error) {
	if _, _, err := e.limits(schema.Integer); err != nil {
		return Verdict{}, err
	}
	if e.Spec.measure() != measureRows {
		return e.judgeStorage()
	}
	if e.Spec.Filter == "" && e.group == nil && !e.Reading {
		if verdict, settled, err := e.judgeKnownRows(); err != nil || settled {
			return verdict, err
		}
	}
	in, err := e.scope()
	if err != nil {
		return Verdict{}, err
	}
	values, err := e.aggregate(e.Data, in, sqlexpr.CountWhere(nil), in.unusable(nil))
	if err != nil {
		return Verdict{}, err
	}
	if misfits := count(values[1]); misfits > 0 {
		return e.misfitVerdict(misfits), nil
	}
	return e.judgeFigure(figure{value: schema.IntValue(count(values[0])), origin: "a count in the source"})
}

// judgeKnownRows tries to settle the check without a count.
func (e *Env) judgeKnownRows() (verdict Verdict, settled bool, err error) {
	size, err := e.Data.Size(source.SizeRequest{})
	if err != nil {
		return Verdict{}, false, err
	}
	if size.Rows != nil {
		verdict, err = e.judgeFigure(figure{value: schema.IntValue(*size.Rows), origin: size.Origin})
		return verdict, true, err
	}
	estimate := e.Data.Container.EstimatedRows
	if !e.Spec.Estimate || e.EstimateAbove <= 0 || estimate == nil || *estimate <= e.EstimateAbove {
		return Verdict{}, false, nil
	}
	if empty, err := e.isEmpty(); err != nil || empty {
		return Verdict{}, false, err
	}
	verdict, err = e.judgeFigure(figure{value: schema.IntValue(*estimate), origin: "the engine's estimate"})
	return verdict, !verdict.Failed, err
}

// isEmpty probes for one row, unless the rows are counted anyway.
func (e *Env) isEmpty() (bool, error) {
	if e.Reading {
		results, err := e.measure(e.Data, metric.Aggregate{Expr: sqlexpr.CountWhere(nil)})
		return err == nil && results[0].Count() == 0, err
	}
	anyRow := sqlexpr.Select{Items: []sqlexpr.Item{{Expr: sqlexpr.Int(1)}}, Limit: 1}
	results, err := e.measure(e.Data, metric.Query{Base: anyRow})
	return err == nil && len(results[0].Rows) == 0, err
}

func (e *Env) judgeStorage() (Verdict, error) {
	bytes := e.Spec.measure() == measureBytes
	size, err := e.Data.Size(source.SizeRequest{Bytes: bytes, Partitions: !bytes})
	switch {
	case err != nil:
		return Verdict{}, err
	case !bytes:
		partitions := schema.IntValue(int64(len(size.Partitions)))
		return e.judgeFigure(figure{value: partitions, origin: "the source's listing"})
	case size.Bytes == nil:
		return Verdict{}, problem.New(problem.Rejected, "the source keeps no size in bytes for %s",
			e.Data.Container.Name).WithCure("measure rows instead")
	}
	return e.judgeFigure(figure{value: schema.IntValue(*size.Bytes), origin: "the source's listing"})
}
