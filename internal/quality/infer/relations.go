package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/stats"
)

const (
	// maxTerms bounds the numeric fields among which formulas are tried.
	maxTerms = 12
	// fittedRows is how many early rows a formula is fitted to.
	fittedRows = 150
	minRelated = 50
)

// orderings finds pairs of times, or of amounts, of which one is never the greater although their ranges overlap.
func (t *table) orderings(inFormulas map[*column]bool) []*candidate {
	times := t.where(maxTerms, func(c *column) bool { return c.typ.IsTemporal() })
	amounts := t.where(maxTerms, func(c *column) bool {
		return c.typ.IsNumeric() && !c.words.isLabel() && len(c.texts) >= 10 && !inFormulas[c]
	})
	below := map[[2]*column]*candidate{}
	var pairs [][2]*column
	for _, pair := range slices.Concat(subsets(times, 2), subsets(amounts, 2)) {
		for _, ordered := range [][2]*column{{pair[0], pair[1]}, {pair[1], pair[0]}} {
			if found := t.ordering(ordered[0], ordered[1]); found != nil && t.validate(found) {
				below[ordered], pairs = found, append(pairs, ordered)
				break
			}
		}
	}
	var found []*candidate
	for _, pair := range pairs {
		follows := slices.ContainsFunc(t.columns, func(middle *column) bool {
			return middle.present >= min(pair[0].present, pair[1].present) &&
				below[[2]*column{pair[0], middle}] != nil && below[[2]*column{middle, pair[1]}] != nil
		})
		if !follows {
			found = append(found, below[pair])
		}
	}
	return found
}

func (t *table) ordering(low, high *column) *candidate {
	if low.typ.IsTemporal() && low.typ != high.typ {
		return nil
	}
	var lows, highs []float64
	for row := range t.early {
		if a, b := low.point(row), high.point(row); !math.IsNaN(a + b) {
			lows, highs = append(lows, a), append(highs, b)
		}
	}
	// Paired with other rows' values, the order must often fail; else it says no more than the two ranges do.
	crossed := 0
	for i, a := range lows {
		if a > highs[(i+len(highs)/3)%len(highs)] {
			crossed++
		}
	}
	if len(lows) < minRelated || share(crossed, len(lows)) < 0.15 {
		return nil
	}
	inclusive, claim := true, "values are not less than their row's "
	if low.typ.IsTemporal() {
		claim = "values are not earlier than their row's "
	}
	found := &candidate{
		spec:  rule.Spec{Rule: "greater_than_field", Field: high.name, Other: low.name, Inclusive: &inclusive},
		trust: likely, tolerance: t.tolerance() / 2, claim: claim + low.name,
		judge: func(row int) verdict {
			if math.IsNaN(low.point(row) + high.point(row)) {
				return ignored
			}
			return holds(high.point(row) >= low.point(row))
		},
	}
	t.spareMisfits(found, low, high)
	return found.named(high, "at_least_"+low.name)
}

// formula is an expression over up to three fields.
type formula struct {
	layout string
	terms  []*column
	of     func(a, b, c float64) float64
}

func (f formula) at(row int) float64 {
	var values [3]float64
	for i, term := range f.terms {
		values[i] = term.point(row)
	}
	return f.of(values[0], values[1], values[2])
}

func (f formula) String() string {
	names := make([]any, len(f.terms))
	for i, term := range f.terms {
		names[i] = quoteName(term.name)
	}
	return fmt.Sprintf(f.layout, names...)
}

// formulasOver lists the sums and products that amounts are usually made of, simplest first.
func formulasOver(terms []*column) []formula {
	var all []formula
	add := func(layout string, of func(a, b, c float64) float64, terms ...*column) {
		all = append(all, formula{layout, terms, of})
	}
	for _, a := range terms {
		add("%s", func(a, _, _ float64) float64 { return a }, a)
	}
	for _, p := range subsets(terms, 2) {
		add("%s * %s", func(a, b, _ float64) float64 { return a * b }, p...)
		add("%s + %s", func(a, b, _ float64) float64 { return a + b }, p...)
		add("%s - %s", func(a, b, _ float64) float64 { return a - b }, p...)
		add("%s - %s", func(a, b, _ float64) float64 { return a - b }, p[1], p[0])
	}
	for _, p := range subsets(terms, 2) {
		for _, c := range terms {
			if !slices.Contains(p, c) {
				add("%s + %s + %s", func(a, b, c float64) float64 { return a + b + c }, p[0], p[1], c)
				add("%s + %s - %s", func(a, b, c float64) float64 { return a + b - c }, p[0], p[1], c)
				add("%s * %s + %s", func(a, b, c float64) float64 { return a*b + c }, p[0], p[1], c)
				add("%s * %s - %s", func(a, b, c float64) float64 { return a*b - c }, p[0], p[1], c)
				add("%s * %s * (1 - %s)", func(a, b, c float64) float64 { return a * b * (1 - c) }, p[0], p[1], c)
				add("%s * %s * (1 + %s)", func(a, b, c float64) float64 { return a * b * (1 + c) }, p[0], p[1], c)
			}
		}
	}
	return all
}

// fit is a line through a formula's values that comes close to a field's.
type fit struct {
	formula
	intercept, slope float64
	// spread is the deviation of what is left over.
	spread float64
}

// predictions finds fields that follow from others. Each equation is reported once, on the last of its fields,
// since a total usually stands after its parts.
func (t *table) predictions() (found []*candidate, involved map[*column]bool) {
	terms := t.where(maxTerms, func(c *column) bool {
		return c.typ.IsNumeric() && !c.words.isLabel() && len(c.texts) > 1 && c.stats.NonFinite == 0
	})
	involved = map[*column]bool{}
	targets := slices.Clone(terms)
	for _, target := range slices.Backward(targets) {
		others := slices.DeleteFunc(slices.Clone(terms), func(c *column) bool { return c == target })
		best, ok := t.bestFit(target, others)
		if !ok {
			continue
		}
		if prediction := t.prediction(target, best); t.validate(prediction) {
			found, terms = append(found, prediction), others
			for _, c := range append(best.terms, target) {
				involved[c] = true
			}
		}
	}
	return found, involved
}

func (t *table) bestFit(target *column, terms []*column) (best fit, ok bool) {
	const explained = 0.03 // what is left over, as a share of the field's own spread
	points := target.pointsOf(0, t.early)
	if len(points) < minRelated || len(target.texts) < 10 {
		return fit{}, false
	}
	limit := explained * (stats.Quantile(points, 0.75) - stats.Quantile(points, 0.25))
	for _, f := range formulasOver(terms) {
		// A longer formula must do much better than a shorter one.
		if found, fitted := t.fitTo(target, f, limit); fitted && found.spread < limit {
			best, ok, limit = found, true, found.spread/3-1e-9*limit
		}
	}
	return best, ok
}

// fitTo tries the formula as it stands and, where that leaves too much over, a robust line through a short one.
func (t *table) fitTo(target *column, f formula, limit float64) (fit, bool) {
	var x, y []float64
	for row := 0; row < t.early; row += max(1, t.early/fittedRows) {
		if a, b := f.at(row), target.point(row); !math.IsNaN(a + b) {
			x, y = append(x, a), append(y, b)
		}
	}
	if len(x) < minRelated {
		return fit{}, false
	}
	along := func(intercept, slope float64) fit {
		left := make([]float64, len(x))
		for i := range x {
			left[i] = y[i] - intercept - slope*x[i]
		}
		return fit{f, intercept, slope, stats.Spread(left)}
	}
	plain := along(0, 1)
	if len(f.terms) > 2 || len(f.terms) == 2 && !strings.Contains(f.layout, "*") {
		return plain, true
	}
	intercept, slope := stats.Line(x, y)
	slope = significant(slope, 6)
	for _, line := range []fit{along(0, significant(slope, 3)), along(significant(intercept, 6), slope)} {
		if line.spread < plain.spread/2 && line.spread < limit && line.slope != 0 {
			plain = line
		}
	}
	return plain, true
}

func (t *table) prediction(target *column, best fit) *candidate {
	expression := best.String()
	if best.slope != 1 {
		expression = numberText(best.slope) + " * " + expression
	}
	if best.intercept > 0 {
		expression += " + " + numberText(best.intercept)
	} else if best.intercept < 0 {
		expression += " - " + numberText(-best.intercept)
	}
	// Exact formulas still differ by rounding: to the cent, or in a float's last digits.
	points := target.pointsOf(0, t.early)
	rounding := max(1e-6*stats.Quantile(stats.Sizes(points), 0.99), 1e-9)
	if target.typ != schema.Integer {
		rounding = max(rounding, min(0.01, 0.001*(stats.Quantile(points, 0.75)-stats.Quantile(points, 0.25))))
	}
	tolerance := roundUp(max(6*best.spread, rounding))
	var names []string
	for _, term := range best.terms {
		names = append(names, term.name)
	}
	found := &candidate{
		spec: rule.Spec{
			Rule:       "predicted_by",
			Field:      target.name,
			Expression: expression,
			Tolerance:  number(tolerance),
		},
		trust: likely, tolerance: t.tolerance(), claim: "values follow from their row's " + joinNames(names),
		judge: func(row int) verdict {
			left := target.point(row) - best.intercept - best.slope*best.at(row)
			if math.IsNaN(left) {
				return ignored
			}
			return holds(math.Abs(left) <= tolerance)
		},
	}
	t.spareMisfits(found, append(slices.Clone(best.terms), target)...)
	return found
}
