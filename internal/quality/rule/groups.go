package rule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// maxGroups bounds group_by, since each group's figures are held in memory.
const maxGroups = 10_000

// grouping is what the groups of one check share.
type grouping struct {
	// rows are those that the groups are listed from.
	rows scope
	// measured holds, for each grouped query of the check, the figures of every group by its values.
	measured map[string]map[string][]schema.Value
	// timeline is set by the first group that needs one.
	timeline *timeline
}

// group is the one that a rule with group_by is being judged on.
type group struct {
	*grouping
	values []schema.Value
}

// judgeGroups runs a container rule once for each group. All groups share the rule's queries.
func (e *Env) judgeGroups(judge func(*Env) (Verdict, error)) (Verdict, error) {
	rows, err := e.groupedRows()
	if err != nil {
		return Verdict{}, err
	}
	all, fields, err := e.listGroups(rows)
	if err != nil {
		return Verdict{}, err
	}
	if len(all) == 0 {
		return judge(e) // as on no rows
	}
	e.buckets = cmp.Or(e.buckets, &bucketCache{})
	var total Verdict
	var failed, skipped int64
	shared := &grouping{rows: rows, measured: map[string]map[string][]schema.Value{}}
	for _, values := range all {
		one := *e
		one.group = &group{grouping: shared, values: values}
		verdict, err := judge(&one)
		switch {
		case err != nil:
			return Verdict{}, err
		case verdict.Skipped:
			skipped++
		case verdict.Failed:
			if failed++; len(total.Examples) < e.Examples {
				total.Examples = append(total.Examples, e.groupExample(fields, values, verdict))
			}
		}
	}
	groups := int64(len(all))
	total.Failed, total.Skipped, total.Observed = failed > 0, skipped == groups, schema.IntValue(failed)
	total.Message = fmt.Sprintf("%s; fails for %s of %s", e.Spec.Describe(), console.Number(failed), console.Count(groups, "group"))
	if failed == 0 {
		total.Message = "holds for " + console.Count(groups-skipped, "group")
	}
	if skipped > 0 {
		total.Message += fmt.Sprintf(", and %s had no values to measure", console.Count(skipped, "group"))
	}
	if shared.timeline != nil {
		total.Message += shared.timeline.extent
	}
	return total, nil
}

// groupedRows gives the rows that tell which groups there are. A check that asks for rows looks beyond its
// filter's window of time, since a group that has fallen silent has none within it.
func (e *Env) groupedRows() (scope, error) {
	if !e.Spec.asksForRows() {
		return e.scope()
	}
	isGrouped := func(f schema.Field) bool { return schema.Match(f.Name, e.Spec.GroupBy) >= 0 }
	_, rest, err := e.splitFilter(func(c conjunct) bool { return c.isTimeWindow() && !slices.ContainsFunc(c.fields, isGrouped) })
	return rest, err
}

// asksForRows reports whether a check sets a floor for each group. One that pins a figure, such as shares that add
// up to 100 for each order, is about the groups that are there.
func (s Spec) asksForRows() bool {
	switch {
	case s.Rule == "freshness" || s.Rule == "required_values":
		return true
	case s.Rule == "volumetric" || s.Rule == "time_distribution_size" || s.Aggregate == "count":
		return s.Min != nil
	}
	return s.Min != nil && s.Max == nil
}

func (e *Env) groupExample(fields []sqlexpr.Operand, values []schema.Value, verdict Verdict) schema.Row {
	var row schema.Row
	misfits := values[len(fields):]
	for i, field := range fields {
		value := values[i]
		if fitting(field) != nil {
			if value.IsNull() {
				value = misfits[0]
			}
			misfits = misfits[1:]
		}
		row = append(row, schema.Cell{Field: field.Field.Name, Value: value})
	}
	if verdict.Observed.IsNull() {
		return append(e.Data.Mask.Row(row), schema.Cell{Field: "_message", Value: schema.TextValue(verdict.Message)})
	}
	return append(e.Data.Mask.Row(row), schema.Cell{Field: "_observed", Value: verdict.Observed})
}

func (e *Env) listGroups(in scope) ([][]schema.Value, []sqlexpr.Operand, error) {
	fields, err := e.Data.operands("group_by", e.Spec.GroupBy)
	if err != nil {
		return nil, nil, err
	}
	keys := identities(fields)
	results, err := e.measure(e.Data, metric.Query{Base: sqlexpr.Select{
		Items: metric.Items("assay_key", keys), Where: in.rows, GroupBy: keys, OrderBy: metric.Ascending(keys...), Limit: maxGroups + 1,
	}})
	if err != nil {
		return nil, nil, err
	}
	if len(results[0].Rows) > maxGroups {
		return nil, nil, problem.New(problem.Invalid, "group_by gives more than %s groups", console.Number(maxGroups)).
			WithCure("group by fewer or coarser fields, or add a filter")
	}
	return results[0].Rows, fields, nil
}

// groupAggregate measures aggregates for all groups at once, and gives those of the current one.
func (e *Env) groupAggregate(side *Side, exprs []sqlexpr.Expr) ([]schema.Value, error) {
	fields, err := side.operands("group_by", e.Spec.GroupBy)
	if err != nil {
		return nil, err
	}
	keys := identities(fields)
	query := metric.Query{Base: sqlexpr.Select{Items: metric.Items("assay_item", slices.Concat(keys, exprs)), Where: e.group.rows.rows, GroupBy: keys}}
	id := metric.Identity(query)
	if e.group.measured[id] == nil {
		results, err := e.measure(side, query)
		if err != nil {
			return nil, err
		}
		e.group.measured[id] = map[string][]schema.Value{}
		for _, row := range results[0].Rows {
			e.group.measured[id][TupleName(row[:len(keys)])] = row[len(keys):]
		}
	}
	values, ok := e.group.measured[id][TupleName(e.group.values)]
	if !ok {
		return nil, problem.New(problem.Rejected, "a group changed while it was being measured").WithCure("scan again")
	}
	return values, nil
}
