package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// How far a kind of rule is trusted before the data is counted.
const (
	declared = 1.0
	sure     = 0.95
	likely   = 0.8
	possible = 0.6
)

// verdict is what a rule makes of one sampled row.
type verdict int8

const (
	ignored verdict = iota
	obeys
	breaks
)

func holds(ok bool) verdict {
	if ok {
		return obeys
	}
	return breaks
}

// candidate is a rule on its way to becoming a proposal.
type candidate struct {
	spec  rule.Spec
	trust float64
	// name is set where the rule and its fields do not say what is watched.
	name string
	// certain means that a row which breaks the rule is wrong, even on first sight. suspect means that the rule was
	// graded as one whose rows are only unusual, and superseded that they are better reported otherwise, or not at all.
	certain, suspect, superseded bool
	// tentative means that the rows so far are too few, or too unsteady, to make a single later exception a fault.
	tentative bool
	// claim ends the sentence "All 412 ...", as in "values are 0 or more". A rule that counts no rows has its whole
	// evidence instead. Neither quotes a value.
	claim, evidence string
	// tolerance is the share of rows that may break the rule. Beyond it the rule is wrong, not the rows.
	tolerance float64
	// suspectUpTo is set where more than counting speaks for the rule, as a key's name does. Between tolerance and
	// this share the rule is doubtful: it is kept, and its rows are suspects.
	suspectUpTo float64
	// judge is nil where the sample cannot tell.
	judge func(row int) verdict
	// guard is a portable condition for the rows that obey, by which other rules leave the rest to this one.
	guard string
	// weaker marks a rule that a reference on its field makes needless or wrong.
	weaker  bool
	history []band.Point

	// broken lists the sampled rows that break it; asserted and failing are the source's counts.
	broken            []int
	asserted, failing int64
}

// maxBroken is the share of rows beyond which the rule is dropped.
func (c *candidate) maxBroken() float64 { return max(c.tolerance, c.suspectUpTo) }

// isDoubtful reports whether so many of the container's rows break the rule that they may be meant.
func (c *candidate) isDoubtful() bool { return share(c.failing, c.asserted) > c.tolerance }

// on makes a candidate of a rule that judges each value by itself.
func (c *column) on(spec rule.Spec, trust, tolerance float64, claim string, passes func(code int32) bool) *candidate {
	spec.Field = c.name
	verdicts := make([]verdict, len(c.texts))
	for code := range verdicts {
		verdicts[code] = holds(passes(int32(code)))
	}
	found := &candidate{spec: spec, trust: trust, tolerance: tolerance, claim: claim, judge: func(row int) verdict {
		if !c.has(row) {
			return ignored
		}
		return verdicts[c.codes[row]]
	}}
	obeysAnyway := func(marker string) bool { return verdicts[slices.Index(c.texts, marker)] == obeys }
	if c.typ == schema.Text && !c.masked {
		c.spare(found, slices.DeleteFunc(slices.Clone(c.convention), obeysAnyway))
	}
	return found
}

// onPoints is on for a rule about numbers or times.
func (t *table) onPoints(c *column, spec rule.Spec, trust float64, claim string, passes func(float64) bool) *candidate {
	found := c.on(spec, trust, t.tolerance(), claim, func(code int32) bool { return passes(c.points[code]) })
	t.spareMisfits(found, c)
	return found
}

// spareMisfits leaves values of the wrong type to is_type, since every typed rule would fail on them too. It does so
// for those that are yet to come as well.
func (t *table) spareMisfits(found *candidate, columns ...*column) {
	for _, c := range columns {
		condition, fits := c.fitting()
		switch {
		case strings.Contains(found.spec.Filter, condition):
		case t.reportsMisfits(c), c.stats.Misfits > 0 && len(c.convention) > 0:
			found.narrow(condition, fits)
		case c.stats.Misfits > 0:
			found.tolerance = max(found.tolerance, t.formatTolerance())
		}
	}
}

// fitting is the condition that a value is of its field's type, for the source and for the sample.
func (c *column) fitting() (condition string, holds func(row int) bool) {
	return "fits(" + quoteName(c.name) + ")", func(row int) bool { return !c.has(row) || !c.misfits[c.codes[row]] }
}

// narrow adds a condition to the rule's filter.
func (c *candidate) narrow(condition string, within func(row int) bool) {
	if c.spec.Filter != "" {
		c.spec.Filter += " AND "
	}
	c.spec.Filter += condition
	judge := c.judge
	if judge == nil {
		return
	}
	c.judge = func(row int) verdict {
		if !within(row) {
			return ignored
		}
		return judge(row)
	}
}

// tolerance is the share of rows that may break a rule about presence, size or order.
func (t *table) tolerance() float64 {
	switch {
	case t.rows < 100:
		return 0
	case t.level == Thorough:
		return 0.05
	}
	return 0.02
}

// formatTolerance is the share for a rule about how values are written, where a stray is less often meant.
func (t *table) formatTolerance() float64 {
	switch {
	case t.rows < 40:
		return 0
	case t.level == Thorough:
		return 0.1
	}
	return 0.05
}

// validate judges the sample, and reports whether the rule holds on it. A rule that rests on counting alone must also
// hold on the later part. For any other, rows that break it there are a bad load.
func (t *table) validate(c *candidate) bool {
	if c.judge == nil {
		return true
	}
	c.broken = nil
	var asserted, lateAsserted, lateBroken float64
	for row := range t.rows {
		v := c.judge(row)
		if v == ignored {
			continue
		}
		asserted++
		if v == breaks {
			c.broken = append(c.broken, row)
		}
		if row >= t.early {
			lateAsserted++
			if v == breaks {
				lateBroken++
			}
		}
	}
	lateAllowed := c.tolerance * lateAsserted
	holdsLate := lateAsserted > 0 && lateBroken <= lateAllowed+2*math.Sqrt(lateAllowed)
	holdsOverall := asserted > 0 && float64(len(c.broken)) <= c.maxBroken()*asserted
	return c.trust == declared || holdsOverall && (holdsLate || c.suspectUpTo > 0)
}

func (c *candidate) proposal() Proposal {
	p := Proposal{
		Spec:       c.spec,
		Name:       c.checkName(),
		Suspect:    c.suspect,
		Evidence:   c.evidence,
		Confidence: c.trust,
		History:    c.history,
	}
	if c.evidence != "" {
		return p
	}
	p.Evidence = fmt.Sprintf("All %s %s.", console.Number(c.asserted), c.claim)
	if c.failing > 0 {
		p.Evidence = fmt.Sprintf("%s of %s %s.",
			console.Number(c.asserted-c.failing), console.Number(c.asserted), c.claim)
	}
	// The rule of succession: many obedient rows and few others make a rule sure.
	p.Confidence = max(1, math.Round(1000*c.trust*share(c.asserted-c.failing+1, c.asserted+2))) / 1000
	return p
}
