package infer

import (
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// grade decides what a rule that some rows already break makes of them. Where they are certainly wrong, it fails
// the scan. Otherwise they are only unusual: the rule warns, and a second check fails once they become common.
// A tentative rule is treated so from the start.
func grade(candidates []*candidate) []*candidate {
	var graded []*candidate
	for _, c := range candidates {
		if c.failing == 0 && !c.tentative || c.certain && !c.isDoubtful() || c.trust == declared {
			graded = append(graded, c)
			continue
		}
		limit := c.rateLimit()
		c.spec.Severity, c.suspect = rule.Warn, true
		if c.superseded && c.failing > 0 && !c.isDoubtful() {
			c = nil
		}
		graded = append(graded, present(c, limit)...)
	}
	return graded
}

// markTentative marks a field's bounds and patterns where few rows back them, and its bounds where it comes in waves.
func (t *table) markTentative(c *column, found []*candidate) {
	const minForPattern, minForBound = 100, 200
	for _, candidate := range found {
		switch candidate.spec.Rule {
		case "matches_pattern", "min_length", "max_length":
			candidate.tentative = c.present < minForPattern
		case "min_value", "max_value", "between":
			candidate.tentative = c.present < minForBound || t.swings(c)
		}
	}
}

// rateLimit is the rule with a coverage that lets through several times the rows that break it now.
func (c *candidate) rateLimit() *candidate {
	const times, margin, maxAllowed = 3, 0.1, 0.5
	now := share(c.failing, c.asserted)
	allowed := significant(max(times*now, now+margin), 1)
	if allowed > maxAllowed || c.spec.Rule == "satisfies_expression" {
		return nil
	}
	spec := c.spec
	spec.Coverage = number(significant(1-allowed, 12))
	evidence := fmt.Sprintf("It was broken by %s of the rows when it was profiled, so far more would be a change.",
		percent(now))
	if c.failing == 0 {
		evidence = "No row broke it when it was profiled, so many that do would be a change."
	}
	return &candidate{spec: spec, name: c.checkName() + "_rate", trust: possible / 2, evidence: evidence}
}

// isCertainRepeat reports whether the rows that repeat a key of several fields must be a fault. They are where all
// its parts are named as keys, or where a whole record is there twice. Otherwise the key may just be no key.
func (t *table) isCertainRepeat(key []*column, broken []int) bool {
	if !slices.ContainsFunc(key, func(c *column) bool { return !c.words.isKey() && !c.words.has("line") }) {
		return true
	}
	content := t.where(len(t.columns), func(c *column) bool { return !c.isLoadStamp() })
	copies := map[string]int{}
	for _, row := range broken {
		codes := make([]int32, len(content))
		for i, c := range content {
			codes[i] = c.codes[row]
		}
		copies[fmt.Sprint(codes)]++
	}
	return len(broken) > 0 && 2*len(copies) <= len(broken)
}

// certain marks a rule whose rows are faults while they are within its tolerance, and suspects up to a larger share.
func certain(c *candidate, suspectUpTo float64) *candidate {
	c.certain, c.suspectUpTo = true, suspectUpTo
	return c
}

// named gives a candidate a name that says what it watches in a field.
func (c *candidate) named(field *column, concern string) *candidate {
	c.name = rule.Spec{Field: field.name, Rule: concern}.DefaultName()
	return c
}

// checkName is the candidate's own name, or else the one that its rule and fields make.
func (c *candidate) checkName() string {
	if c.name != "" {
		return c.name
	}
	return c.spec.DefaultName()
}
