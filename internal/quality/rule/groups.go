package rule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	count    int
	// hasNew means that one of the groups has only lately appeared.
	hasNew bool
}

// group is the one that a rule with group_by is being judged on.
type group struct {
	*grouping
	values []schema.Value
}

// among is the number of groups that are judged together, and 0 without group_by.
func (e *Env) among() int {
	if e.group == nil {
		return 0
	}
	return e.group.count
}

// groupTally adds up the verdicts of a check's groups.
type groupTally struct {
	*Env
	fields                  []sqlexpr.Operand
	judged, failed, skipped int64
	// whySkipped is the reason of the first group that was.
	whySkipped string
	examples   []schema.Row
	figures    []groupFigure
	// remembers means that the figures are kept for later scans.
	remembers bool
}

// judgeGroups runs a container rule once for each group. All groups share the rule's queries.
func (e *Env) judgeGroups(judge func(*Env) (Verdict, error)) (Verdict, error) {
	rows, err := e.groupedRows()
	if err != nil {
		return Verdict{}, err
	}
	tally := &groupTally{Env: e}
	if tally.fields, err = e.Data.operands("group_by", e.Spec.GroupBy); err != nil {
		return Verdict{}, err
	}
	shared := &grouping{rows: rows, measured: map[string]map[string][]schema.Value{}}
	listed, err := e.listGroups(shared, identities(tally.fields))
	if err != nil {
		return Verdict{}, err
	}
	tally.remembers = e.Spec.usesHistory() || e.canRemember(tally.fields, len(listed))
	pasts := e.groupHistories()
	if !tally.remembers {
		clear(pasts)
	}
	if e.History = nil; len(listed)+len(pasts) == 0 {
		verdict, err := judge(e) // as on no rows
		if e.Spec.usesHistory() {
			verdict.Measurement = nil
		}
		return verdict, err
	}
	e.buckets, shared.count = cmp.Or(e.buckets, &bucketCache{}), max(len(listed), len(pasts))
	for _, row := range listed {
		one, values := *e, row[:len(row)-1]
		one.group = &group{grouping: shared, values: values}
		key := keyOf(tally.fields, values)
		figure := groupFigure{Key: storedKey(key), Rows: count(row[len(values)])}
		past := pasts[figure.name()]
		if shared.hasNew = shared.hasNew || past == nil || past.isNew(); past != nil {
			one.History = past.points
			delete(pasts, figure.name())
		}
		verdict, err := judge(&one)
		if err != nil {
			return Verdict{}, err
		}
		tally.add(key, figure, verdict)
	}
	if err := tally.addAbsent(shared, pasts); err != nil {
		return Verdict{}, err
	}
	total := tally.verdict()
	if shared.timeline != nil {
		total.Message += shared.timeline.extent
	}
	return total, nil
}

// addAbsent judges the groups that only earlier scans saw.
func (t *groupTally) addAbsent(shared *grouping, pasts map[string]*groupPast) error {
	for _, name := range slices.Sorted(maps.Keys(pasts)) {
		one := *t.Env
		one.group, one.History = &group{grouping: shared}, pasts[name].points
		verdict, err := one.judgeAbsent(pasts[name])
		if err != nil {
			return err
		}
		// An absence that is no fault goes without saying.
		if figure := (groupFigure{Key: pasts[name].key, Absent: true}); verdict.Failed {
			t.add(figure.values(), figure, verdict)
		}
	}
	return nil
}

func (t *groupTally) add(key []schema.Value, figure groupFigure, verdict Verdict) {
	if figure.Failed = verdict.Failed && !verdict.Skipped; verdict.Measurement != nil {
		figure.Value = verdict.Measurement.Value.Text
	}
	t.judged, t.figures = t.judged+1, append(t.figures, figure)
	switch {
	case verdict.Skipped:
		t.skipped, t.whySkipped = t.skipped+1, cmp.Or(t.whySkipped, verdict.Message)
	case verdict.Failed:
		if t.failed++; len(t.examples) < t.Examples {
			t.examples = append(t.examples, t.example(key, verdict))
		}
	}
}

func (t *groupTally) verdict() Verdict {
	total := Verdict{
		Failed: t.failed > 0, Skipped: t.skipped == t.judged, Observed: schema.IntValue(t.failed), Examples: t.examples,
	}
	total.Message = "holds for " + console.Count(t.judged-t.skipped, "group")
	if total.Failed {
		total.Message = fmt.Sprintf("%s; fails for %s of %s",
			t.Spec.Describe(), console.Number(t.failed), console.Count(t.judged, "group"))
	}
	if t.remembers {
		total.Measurement = t.groupMeasurement(t.figures)
	}
	lacked := "no values to measure"
	if t.Spec.usesHistory() {
		lacked = "too little history"
	}
	switch {
	case total.Skipped && t.Spec.usesHistory():
		total.Message = cmp.Or(t.whySkipped, "there are no groups to measure")
	case t.skipped > 0:
		total.Message += fmt.Sprintf(", and %s had %s", console.Count(t.skipped, "group"), lacked)
	}
	return total
}

func (t *groupTally) example(key []schema.Value, verdict Verdict) schema.Row {
	var row schema.Row
	for i, field := range t.fields {
		row = append(row, schema.Cell{Field: field.Field.Name, Value: key[i]})
	}
	if row = t.Data.Mask.Row(row); !verdict.Observed.IsNull() {
		row = append(row, schema.Cell{Field: "_observed", Value: verdict.Observed})
	}
	switch {
	case t.Spec.usesHistory(): // each group is held against something else, which only its message tells
		detail := strings.TrimPrefix(verdict.Message, t.Spec.Describe()+"; ")
		row = append(row, schema.Cell{Field: "_message", Value: schema.TextValue(detail)})
	case verdict.Observed.IsNull():
		row = append(row, schema.Cell{Field: "_message", Value: schema.TextValue(verdict.Message)})
	}
	return row
}

// groupedRows gives the rows that tell which groups there are. A check that asks for rows looks beyond its
// filter's window of time, since a group that has fallen silent has none within it.
func (e *Env) groupedRows() (scope, error) {
	if !e.Spec.asksForRows() {
		return e.scope()
	}
	isGrouped := func(f schema.Field) bool { return schema.Match(f.Name, e.Spec.GroupBy) >= 0 }
	isSharedWindow := func(c conjunct) bool { return c.isTimeWindow() && !slices.ContainsFunc(c.fields, isGrouped) }
	_, rest, err := e.splitFilter(isSharedWindow)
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

// keyOf gives one value for each field from a group's identities: the value, or its text where it does not fit.
func keyOf(fields []sqlexpr.Operand, identities []schema.Value) []schema.Value {
	key, misfits := slices.Clone(identities[:len(fields)]), identities[len(fields):]
	for i, field := range fields {
		if fitting(field) != nil {
			if key[i].IsNull() {
				key[i] = misfits[0]
			}
			misfits = misfits[1:]
		}
	}
	return key
}

func tooManyGroups(limit int) error {
	return problem.New(problem.Invalid, "group_by gives more than %s groups", console.Number(int64(limit))).
		WithCure("group by fewer or coarser fields, or add a filter")
}

// listGroups gives each group's keys and its number of rows. A rule that needs only that number sends no other query.
func (e *Env) listGroups(shared *grouping, keys []sqlexpr.Expr) ([][]schema.Value, error) {
	in, err := e.scope()
	if err != nil {
		return nil, err
	}
	limit := maxGroups
	if e.Spec.usesHistory() {
		limit = maxLearnedGroups
	}
	query := shared.query(keys, []sqlexpr.Expr{metric.Narrow(sqlexpr.CountWhere(nil), in.rows)})
	id := metric.Identity(query)
	query.Base.OrderBy, query.Base.Limit = metric.Ascending(keys...), limit+1
	results, err := e.measure(e.Data, query)
	if err != nil {
		return nil, err
	}
	if len(results[0].Rows) > limit {
		return nil, tooManyGroups(limit)
	}
	shared.keep(id, len(keys), results[0].Rows)
	return results[0].Rows, nil
}

func (g *grouping) query(keys, exprs []sqlexpr.Expr) metric.Query {
	items := metric.Items("assay_item", slices.Concat(keys, exprs))
	return metric.Query{Base: sqlexpr.Select{Items: items, Where: g.rows.rows, GroupBy: keys}}
}

func (g *grouping) keep(id string, keys int, rows [][]schema.Value) {
	g.measured[id] = map[string][]schema.Value{}
	for _, row := range rows {
		g.measured[id][TupleName(row[:keys])] = row[keys:]
	}
}

// groupAggregate measures aggregates for all groups at once, and gives those of the current one.
func (e *Env) groupAggregate(side *Side, exprs []sqlexpr.Expr) ([]schema.Value, error) {
	if len(exprs) == 0 {
		return nil, nil
	}
	fields, err := side.operands("group_by", e.Spec.GroupBy)
	if err != nil {
		return nil, err
	}
	keys := identities(fields)
	query := e.group.query(keys, exprs)
	id := metric.Identity(query)
	if e.group.measured[id] == nil {
		results, err := e.measure(side, query)
		if err != nil {
			return nil, err
		}
		e.group.keep(id, len(keys), results[0].Rows)
	}
	values, ok := e.group.measured[id][TupleName(e.group.values)]
	if !ok {
		return nil, problem.New(problem.Rejected, "a group changed while it was being measured").WithCure("scan again")
	}
	return values, nil
}
