package infer

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// maxGuard bounds the length of a condition that is added to another rule's filter.
const maxGuard = 160

// preferReferences keeps the first reference that held for each field, or else the least doubtful. It drops the rules
// that one which held makes needless: which values such a field may hold is up to the other container.
func preferReferences(candidates []*candidate, taken ground) []*candidate {
	refers := map[string]*candidate{}
	for _, c := range candidates {
		if c.spec.Rule != "exists_in" || c.spec.Field == "" {
			continue
		}
		if best := refers[c.spec.Field]; best == nil || best.isDoubtful() && c.failing < best.failing {
			refers[c.spec.Field] = c
		}
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool {
		reference := refers[c.spec.Field]
		if c.weaker {
			return reference != nil && !reference.isDoubtful() || taken[aspect{"exists_in", c.spec.Field}]
		}
		return reference != nil && c.spec.Rule == "exists_in" && c != reference && c.trust != declared
	})
}

// reportOnce sees to it that one wrong cell fails one rule. A rule that trips over rows which an earlier one
// reports gets a filter that leaves those out; where no filter can, it goes if it finds nothing else.
func (t *table) reportOnce(candidates []*candidate) []*candidate {
	var kept []*candidate
	for _, c := range candidates {
		if !t.yields(c, kept) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (t *table) yields(c *candidate, earlier []*candidate) bool {
	if len(c.broken) == 0 || c.spec.Rule == "is_type" {
		return false
	}
	reported := map[int]bool{}
	for _, other := range earlier {
		breaksOther := func(row int) bool { return other.judge != nil && other.judge(row) == breaks }
		if !sameCells(c.spec, other.spec) || !slices.ContainsFunc(c.broken, breaksOther) {
			continue
		}
		if guard := other.guard; guard != "" && len(guard) <= maxGuard &&
			c.spec.Rule != "not_null" && !t.reveals(rule.Spec{Filter: guard}) {
			c.narrow(guard, func(row int) bool { return other.judge(row) != breaks })
			if guarded := t.column(other.spec.Field); guarded != nil && guarded.typ.IsNumeric() {
				t.spareMisfits(c, guarded) // a filter that cannot be decided fails its row
			}
			continue
		}
		for _, row := range other.broken {
			reported[row] = true
		}
	}
	before := len(c.broken)
	c.broken = slices.DeleteFunc(c.broken, func(row int) bool { return c.judge(row) != breaks })
	if len(c.broken) == 0 && before > 0 {
		// A list of wrong values has no more to find; any other rule still guards what is to come.
		return c.spec.Rule == "satisfies_expression"
	}
	return !slices.ContainsFunc(c.broken, func(row int) bool { return !reported[row] })
}

// sameCells reports whether a wrong cell that fails the earlier rule could fail the later one too.
func sameCells(later, earlier rule.Spec) bool {
	if later.Rule == "unique" && earlier.Rule == "unique" {
		return true // a repeated row repeats every key
	}
	read := later.Reads()
	if later.Rule == "determined_by" {
		read = later.Judged()
	}
	isRead := func(field string) bool { return slices.Contains(read, field) }
	return earlier.Rule != "unique" && slices.ContainsFunc(judgedBy(earlier), isRead)
}

func judgedBy(spec rule.Spec) []string {
	if judged := spec.Judged(); len(judged) > 0 {
		return judged
	}
	return spec.Reads()
}

// ground is what a container's checks already cover.
type ground map[aspect]bool

// aspect is one concern, such as an upper bound, of one field or set of fields.
type aspect struct{ concern, subject string }

func groundOf(specs []rule.Spec, container schema.Container) ground {
	taken := ground{}
	for _, spec := range specs {
		for _, a := range aspectsOf(spec, container) {
			taken[a] = true
		}
	}
	return taken
}

func (g ground) hasField(field string) bool { return g[aspect{"expected_schema", field}] }

func (g ground) covers(spec rule.Spec, container schema.Container) bool {
	return slices.ContainsFunc(aspectsOf(spec, container), func(a aspect) bool { return g[a] })
}

func aspectsOf(spec rule.Spec, container schema.Container) []aspect {
	subjects := judgedBy(spec)
	for i, name := range subjects {
		if field, ok := container.Field(name); ok {
			subjects[i] = field.Name
		}
	}
	if slices.Sort(subjects); spec.Rule != "not_null" && spec.Rule != "expected_schema" {
		subjects = []string{joinNames(subjects)}
	}
	var aspects []aspect
	for _, concern := range concernsOf(spec) {
		for _, subject := range subjects {
			aspects = append(aspects, aspect{concern, subject})
		}
	}
	return aspects
}

func concernsOf(spec rule.Spec) []string {
	switch spec.Rule {
	case "expected_values", "matches_pattern", "is_credit_card":
		return []string{"form"}
	case "positive", "not_negative":
		return []string{"sign"}
	case "min_value", "greater_than", "after_date_time":
		return []string{"lower"}
	case "max_value", "less_than", "before_date_time":
		return []string{"upper"}
	case "between":
		return []string{"sign", "lower", "upper"}
	case "greater_than_field", "less_than_field":
		return []string{"order " + spec.Other}
	case "metric", "volumetric":
		return []string{spec.Rule + " " + spec.Aggregate + " " + spec.Comparison}
	}
	return []string{spec.Rule}
}
