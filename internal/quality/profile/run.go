package profile

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Run profiles a container in two reads: one for every count and total, and one for a bounded sample. A container
// larger than the sample takes a third for its distinct values, unless its catalog tells its size. A field that
// cannot be read costs only itself, and so does a file.
func Run(ctx context.Context, request Request) (Result, error) {
	result, err := run(ctx, request)
	for broken, ok := errors.AsType[brokenFiles](err); ok; broken, ok = errors.AsType[brokenFiles](err) {
		if request, err = request.without(broken); err == nil {
			result, err = run(ctx, request)
		}
	}
	if err != nil {
		return Result{}, masked(request, err)
	}
	gate := request.Target.Mask.With(result.Unmasked.PersonalFields()...)
	request.Target.Mask = gate
	result.Request, result.Profile = request, result.Unmasked.Masked(gate)
	for i := range result.Profile.Fields {
		result.Profile.Fields[i].clip()
	}
	return result, nil
}

func run(ctx context.Context, request Request) (Result, error) {
	table, err := request.Open(ctx)
	if err != nil {
		return Result{}, err
	}
	operands, err := chosen(table, request)
	if err != nil {
		return Result{}, err
	}
	p := &profiler{table: table, operands: operands, container: request.Target.Container, memo: request.Target.Memo}
	if err := p.drawPreview(ctx); err != nil {
		return Result{}, err
	}
	if err := p.measureTotals(ctx); err != nil {
		return Result{}, err
	}
	if err := findBrokenFiles(ctx, table); err != nil {
		return Result{}, err
	}
	sample, err := p.drawSample(ctx)
	if err != nil {
		return Result{}, err
	}
	for _, column := range sample.Columns {
		p.profile.Fields[column.index].describe(column, p.profile.Rows, sample.Whole)
	}
	if !sample.Whole {
		err = p.countDistinct(ctx, sample)
	}
	return Result{Unmasked: p.profile, Sample: sample}, err
}

// profiler gathers one profile. Its operands and the profile's fields go in step.
type profiler struct {
	table     *plan.Table
	container schema.Container
	operands  []sqlexpr.Operand
	profile   Profile
	// scattered is a field with a different value in most rows, whose hash therefore picks a fair sample.
	scattered sqlexpr.Expr
	memo      plan.Memo
	preview   *preview
	// distinct holds what was learned of distinct values along with the totals, by the field's place.
	distinct map[int]distinctCount
}

func chosen(table *plan.Table, request Request) ([]sqlexpr.Operand, error) {
	if len(request.Fields) == 0 {
		return table.Relation.Operands, nil
	}
	container := request.Target.Container
	var names []string
	for _, name := range request.Fields {
		field, ok := container.Field(name)
		if !ok {
			return nil, problem.New(problem.NotFound, "%s has no field %q", container.Name, name).
				WithCure("profile the whole container to see its fields")
		}
		names = append(names, field.Name)
	}
	return slices.DeleteFunc(slices.Clone(table.Relation.Operands), func(o sqlexpr.Operand) bool {
		return !slices.Contains(names, o.Field.Name)
	}), nil
}

// masked passes an error that may quote the data through the gate.
func masked(request Request, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if !problem.Is(err, problem.Rejected) && !problem.Is(err, problem.Internal) {
		return err
	}
	return request.Target.Mask.Problem(err)
}

// clip shortens long text. It follows masking, which must see whole values.
func (f *Field) clip() {
	const shown = 200
	short := func(v schema.Value) schema.Value {
		if runes := []rune(v.Text); len(runes) > shown {
			return schema.TextValue(string(runes[:shown]) + "…")
		}
		return v
	}
	f.Min, f.Max = short(f.Min), short(f.Max)
	f.Shapes = slices.Clone(f.Shapes)
	for _, counts := range [][]Count{f.Common, f.Shapes} {
		for i := range counts {
			counts[i].Value = short(counts[i].Value)
		}
	}
}
