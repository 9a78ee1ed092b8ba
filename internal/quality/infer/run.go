package infer

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// inference is the work on one container.
type inference struct {
	*table
	request Request
	// others holds the containers that references may lead to, this one included.
	others []relative
	own    relative
}

// Run infers the checks of a profiled container.
func Run(ctx context.Context, request Request) (Result, error) {
	if request.Level == Off {
		return Result{}, nil
	}
	in := &inference{table: newTable(request), request: request}
	in.own = relativeOf(in.container)
	for _, other := range request.Others {
		if other.Name != in.container.Name && other.Unloadable == "" {
			in.others = append(in.others, relativeOf(other))
		}
	}
	in.others = append(in.others, in.own)

	candidates, err := in.propose(ctx)
	if err != nil {
		return Result{}, err
	}
	for _, c := range candidates {
		in.spareSubgroups(c)
	}
	if candidates, err = in.confirm(ctx, in.valid(candidates)); err != nil {
		return Result{}, err
	}
	taken := groundOf(request.Existing, in.container)
	candidates = in.reportOnce(preferReferences(candidates, taken))

	result := Result{Key: in.soundKey(candidates)}
	candidates, result.Loads = in.withLoadDrift(candidates)
	suspects := in.suspects(candidates)
	candidates = slices.Concat(grade(candidates), suspects,
		present(in.nullMarkers(), in.expectedSchema(taken.hasField)))
	for _, c := range candidates {
		if !taken.covers(c.spec, in.container) {
			result.Proposals = append(result.Proposals, c.proposal())
		}
	}
	slices.SortStableFunc(result.Proposals, func(a, b Proposal) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return result, nil
}

// propose lists the candidates of the level. Where two find the same fault, the earlier one reports it.
func (in *inference) propose(ctx context.Context) ([]*candidate, error) {
	found := in.keys()
	for _, c := range in.columns {
		rules := in.fieldRules(c)
		in.markTentative(c, rules)
		found = append(found, rules...)
	}
	if in.level.includes(Standard) {
		references, err := in.references(ctx)
		if err != nil {
			return nil, err
		}
		if found = append(found, references...); in.needsPace() {
			found = append(found, present(in.pace(steady))...)
		}
	}
	if in.level.includes(Thorough) && in.rows >= MinRows {
		found = in.valid(append(found, in.relations()...))
		for _, c := range in.columns {
			found = append(found, present(in.misspellings(c, found))...)
		}
	}
	rhythms, err := in.rhythms(ctx)
	return in.valid(append(append(found, in.shrinkage()), rhythms...)), err
}

// valid keeps the candidates that hold on the sample and give no masked value away.
func (t *table) valid(candidates []*candidate) []*candidate {
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return t.reveals(c.spec) || !t.validate(c) })
}

func (t *table) fieldRules(c *column) []*candidate {
	found := present(t.presence(c))
	if t.rows < MinRows {
		return found
	}
	standard := t.level.includes(Standard)
	if standard {
		found = append(found, t.ownType(c), t.ownWords(c), t.fillRate(c))
		if c.typ != schema.Text {
			found = append(found, t.disguisedNulls(c))
		}
	}
	if set := t.valueSet(c); set != nil && !t.reveals(set.spec) && t.validate(set) {
		return present(append(found, set)...)
	}
	switch {
	case c.typ.IsNumeric():
		sign := t.sign(c)
		if sign != nil && !t.validate(sign) {
			sign = nil
		}
		if found = append(found, sign); standard {
			found = append(found, t.ranges(c, sign)...)
		}
	case c.typ.IsTemporal():
		if found = append(found, t.notFuture(c)); standard {
			found = append(found, t.earliest(c), t.dateLayout(c))
		}
	case c.typ == schema.Text && standard:
		found = append(found, t.textRules(c)...)
	}
	return present(found...)
}

// relations lists what only the thorough level looks for.
func (t *table) relations() []*candidate {
	predictions, involved := t.predictions()
	found := slices.Concat(predictions, t.orderings(involved), t.dependencies())
	for _, c := range t.columns {
		found = append(found, t.conditionalPresence(c))
	}
	return present(found...)
}

func present(candidates ...*candidate) []*candidate {
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return c == nil })
}

// confirm runs the candidates over the whole container, just as a scan will, and keeps those that hold there.
func (in *inference) confirm(ctx context.Context, candidates []*candidate) ([]*candidate, error) {
	var tried []*candidate
	var specs []rule.Spec
	for _, c := range candidates {
		if c.history == nil {
			tried, specs = append(tried, c), append(specs, c.spec)
		}
	}
	for _, c := range candidates {
		// It is measured along with the rest, so that the first scan needs no read for it.
		if c.spec.Rule == "freshness" && c.history != nil {
			specs = append(specs, c.spec)
		}
	}
	results, err := evaluate(ctx, in.request, specs)
	if err != nil {
		return nil, err
	}
	refuted := map[*candidate]bool{}
	for i, result := range results[:len(tried)] {
		c := tried[i]
		if result.Asserted == nil || result.Failing == nil {
			refuted[c] = result.Outcome != scan.Pass
			continue
		}
		c.asserted, c.failing = *result.Asserted, *result.Failing
		refuted[c] = result.Outcome == scan.Error || c.asserted == 0 && c.trust != declared ||
			share(c.failing, c.asserted) > c.maxBroken()
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return refuted[c] }), nil
}

// evaluate scans the request's container with some rules, fetching no rows.
func evaluate(ctx context.Context, request Request, specs []rule.Spec) ([]scan.CheckResult, error) {
	return runChecks(ctx, request, lists.Map(specs, func(spec rule.Spec) scan.Check { return scan.Check{Spec: spec} }))
}

// runChecks is evaluate for checks that need more than a rule. It names them itself.
func runChecks(ctx context.Context, request Request, checks []scan.Check) ([]scan.CheckResult, error) {
	if len(checks) == 0 {
		return nil, nil
	}
	for i := range checks {
		checks[i].Name = strconv.Itoa(i)
	}
	read := request.Profiled.Request
	resolve := func(ctx context.Context, datastore, container string) (scan.Target, error) {
		if request.Resolve == nil || datastore == "" && container == read.Target.Container.Name {
			return read.Target, nil
		}
		return request.Resolve(ctx, datastore, container)
	}
	result, err := scan.Run(ctx, scan.Request{
		Target: read.Target, Checks: checks, Files: read.Files, Now: request.Now, Resolve: resolve, Local: read.Local,
		Examples: request.Examples, Also: request.Also, CountOnly: true,
	})
	return result.Checks, err
}
