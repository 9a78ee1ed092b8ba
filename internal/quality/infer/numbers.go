package infer

import (
	"math"
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/stats"
)

// minForRange is the number of early values that a bound needs.
const minForRange = 30

// sign asks for 0 or more, unless negative numbers are just the far tail of the others.
func (t *table) sign(c *column) *candidate {
	early := c.pointsOf(0, t.early)
	if len(early) < MinRows/2 || c.words.isSigned() || c.stats.NonFinite > 0 && t.tolerance() == 0 {
		return nil
	}
	if tailsOffBelowZero(early) && c.distinctShare() > 0.1 && !c.words.isQuantity() && !c.words.isLabel() {
		return nil
	}
	isNotNegative := func(n float64) bool { return n >= 0 }
	found := t.onPoints(c, rule.Spec{Rule: "not_negative"}, likely, "values are 0 or more", isNotNegative)
	if c.stats.Misfits == 0 {
		found.guard = quoteName(c.name) + " >= 0"
	}
	// Many different negative numbers are corrections or changes, unless the name rules those out.
	negatives := slices.DeleteFunc(slices.Clone(c.points), func(n float64) bool { return !(n < 0) })
	found.weaker, found.superseded = true, len(negatives) >= established && !c.words.isQuantity()
	return found
}

// tailsOffBelowZero reports whether values form an even bell with zero inside its lower tail.
func tailsOffBelowZero(sorted []float64) bool {
	const deviationsTo5th = 1.645
	middle := stats.Quantile(sorted, 0.5)
	below := func(fraction float64) float64 { return middle - stats.Quantile(sorted, fraction) }
	isBell := below(0.05) > 2.15*below(0.25) && -below(0.95) < 1.4*below(0.05)
	return isBell && middle < 4*below(0.05)/deviationsTo5th
}

// isMeasure reports whether a field holds amounts that stay in one range, rather than labels or a running count.
func (t *table) isMeasure(c *column) bool {
	if !c.typ.IsNumeric() || c.words.isLabel() {
		return false
	}
	early, late := c.pointsOf(0, t.early), c.pointsOf(t.early, t.rows)
	if len(early) < minForRange || len(late) == 0 {
		return false
	}
	middle := stats.Quantile(late, 0.5)
	numbered := c.typ == schema.Integer && c.distinctShare() > 0.95 && early[len(early)-1]-early[0] < 2*float64(t.total)
	return !numbered && !t.climbs(c) && stats.Quantile(early, 0.1) <= middle && middle <= stats.Quantile(early, 0.9)
}

// climbs reports whether a field's size rises from each stretch of rows to the next, as the readings of several
// meters do. Chance gives that order to one field in 720.
func (t *table) climbs(c *column) bool {
	const minRise = 1.25
	sizes := t.sizesByStretch(c)
	for i, size := range sizes {
		if math.IsNaN(size) || i > 0 && size <= sizes[i-1] {
			return false
		}
	}
	return sizes[len(sizes)-1] > minRise*sizes[0]
}

// swings reports whether a field's usual size differs several times over between stretches of rows.
func (t *table) swings(c *column) bool {
	const minSwing = 3
	sizes := t.sizesByStretch(c)
	return slices.Max(sizes) > minSwing*slices.Min(sizes)
}

// sizesByStretch gives a field's median size in each sixth of the rows.
func (t *table) sizesByStretch(c *column) []float64 {
	const parts = 6
	sizes := make([]float64, parts)
	for part := range sizes {
		sizes[part] = stats.Median(stats.Sizes(c.pointsOf(part*t.rows/parts, (part+1)*t.rows/parts)))
	}
	return sizes
}

// ranges bounds a measure so widely that only another unit, a sentinel or a slip of the keyboard gets outside.
func (t *table) ranges(c *column, sign *candidate) []*candidate {
	if c.masked || !t.isMeasure(c) {
		return nil
	}
	early := c.pointsOf(0, t.early)
	least, _ := profile.Position(c.stats.Min)
	most, _ := profile.Position(c.stats.Max)
	high, ok := t.tailBound(stats.Sizes(early), max(most, -least))
	if !ok {
		return nil
	}
	if c.typ == schema.Integer {
		high = max(high, 20)
	}
	high = roundUp(high)
	const claim = "values lie within a bound set well beyond the usual ones"
	if sign == nil {
		spec := rule.Spec{Rule: "between", Min: number(-high), Max: number(high)}
		return weaker(t.onPoints(c, spec, possible, claim, func(n float64) bool { return math.Abs(n) <= high }))
	}
	isWithin := func(n float64) bool { return n <= high }
	upper := t.onPoints(c, rule.Spec{Rule: "max_value", Value: number(high)}, possible, claim, isWithin)
	if c.stats.Misfits == 0 {
		upper.guard = quoteName(c.name) + " <= " + numberText(high)
	}
	if lower := t.lowerBound(c, early, least, claim); lower != nil {
		return weaker(upper, lower)
	}
	return weaker(upper, t.meanFloor(c, early))
}

func weaker(candidates ...*candidate) []*candidate {
	candidates = present(candidates...)
	for _, c := range candidates {
		c.weaker = true
	}
	return candidates
}

// lowerBound keeps a positive measure away from zero, where its values have always kept their distance.
func (t *table) lowerBound(c *column, early []float64, least float64, claim string) *candidate {
	var inverses []float64
	for _, n := range slices.Backward(early) {
		if n > 0 {
			inverses = append(inverses, 1/n)
		}
	}
	largest := math.Inf(1)
	if least > 0 {
		largest = 1 / least
	}
	inverse, ok := t.tailBound(inverses, largest)
	if !ok || len(early) < 2*minForRange || least < 0 && c.stats.Misfits > 0 {
		return nil
	}
	low := roundDown(1 / inverse)
	// Values on both sides of the bound and close to it are a tail that runs on down to zero.
	tailsOff := slices.ContainsFunc(c.points, func(n float64) bool { return low/2 <= n && n < low }) &&
		slices.ContainsFunc(c.points, func(n float64) bool { return low <= n && n < 2*low })
	if tailsOff || low < stats.Quantile(early, 0.5)/200 || c.typ == schema.Integer && low < 1 {
		return nil
	}
	isWithin := func(n float64) bool { return n >= low }
	found := t.onPoints(c, rule.Spec{Rule: "min_value", Value: number(low)}, possible, claim, isWithin)
	if c.stats.Misfits == 0 {
		// The rule on the sign judges the negative values.
		found.narrow(quoteName(c.name)+" >= 0", func(row int) bool { return c.point(row) >= 0 })
	}
	if !t.validate(found) {
		return nil
	}
	return found
}

// meanFloor notices a smaller unit in a measure that reaches down to zero, where no single value can show it.
func (t *table) meanFloor(c *column, early []float64) *candidate {
	mean, hasMean := c.stats.Mean.Float()
	deviation, hasDeviation := c.stats.Deviation.Float()
	floor := mean - max(0.2*mean, 5*deviation/math.Sqrt(float64(len(early))))
	if !hasMean || !hasDeviation || floor < mean/2 || floor <= 0 ||
		c.stats.Misfits+c.stats.NonFinite > 0 || len(c.texts) < 50 {
		return nil
	}
	before, after := stats.Quantile(early, 0.5), stats.Quantile(c.pointsOf(t.early, t.rows), 0.5)
	if after < 0.8*before || t.swings(c) {
		return nil
	}
	found := &candidate{
		spec:     rule.Spec{Rule: "metric", Field: c.name, Aggregate: "avg", Min: number(significant(floor, 2))},
		trust:    possible,
		evidence: "Its mean lies well above this bound, and is much the same in earlier and later rows.",
	}
	t.spareMisfits(found, c)
	return found
}

// tailBound gives a size that values like the sorted ones will not reach. It leaves out the largest few, which may
// be faults, reads how heavy the tail is from those just below (Hill's estimator), and extends that tail to far more
// rows than the container has. largest is the greatest in the whole container.
func (t *table) tailBound(sorted []float64, largest float64) (float64, bool) {
	const minMargin, rarity = 3.0, 5.0 // a bound is passed about once in e^rarity containers of this size
	zeros, _ := slices.BinarySearch(sorted, math.SmallestNonzeroFloat64)
	sorted = sorted[zeros:]
	n := len(sorted)
	if n < minForRange {
		return 0, false
	}
	suspects := int(t.tolerance() * float64(n))
	tail := suspects + max(15, n/12)
	anchor, base := sorted[n-1-suspects], sorted[n-1-tail]
	heaviness := 0.0
	for _, size := range sorted[n-tail:] {
		heaviness += math.Log(min(size, anchor)/base) / float64(tail-suspects)
	}
	beyond := float64(suspects+1) * share(t.total, int64(t.early))
	bound := anchor * max(minMargin, math.Exp(heaviness*(math.Log(beyond)+rarity)))
	if largest <= bound {
		bound = max(min(bound, largest*math.Exp(heaviness*rarity)), largest*minMargin)
	}
	return bound, bound < 1e30
}
