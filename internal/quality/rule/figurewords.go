package rule

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
)

// estimateDigits is how many significant digits of an estimate mean something, and exactDigits how many a float has.
const estimateDigits, exactDigits = 4, 17

// readable writes a figure exactly. Only a count is sure to be no year, so any other of four digits gets no comma.
func readable(v schema.Value, isCount bool) string {
	if n, ok := v.Int(); ok && v.Type == schema.Integer && (isCount || n > 9999 || n < -9999) {
		return console.Number(n)
	}
	return v.String()
}

// rounded writes an estimate to some significant digits, but with all of its whole part and no exponent.
func rounded(f float64, digits int) string {
	if f == 0 || math.IsInf(f, 0) || math.IsNaN(f) || math.Abs(f) >= 1e15 {
		return strconv.FormatFloat(f, 'g', digits, 64)
	}
	decimals := max(0, digits-1-int(math.Floor(math.Log10(math.Abs(f)))))
	text := strconv.FormatFloat(f, 'f', decimals, 64)
	if decimals > 0 {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return readable(schema.IntValue(int64(math.Round(f))), false)
}

// roundedApart is rounded with as many digits as it takes for f to stay on its side of each of the others.
func roundedApart(f float64, others ...float64) string {
	for digits := estimateDigits; ; digits++ {
		text := rounded(f, digits)
		shown, _ := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
		crosses := func(other float64) bool { return cmp.Compare(shown, other) != cmp.Compare(f, other) }
		if digits == exactDigits || !slices.ContainsFunc(others, crosses) {
			return text
		}
	}
}

func aggregateWords(aggregate, field string) string {
	words, known := map[string]string{
		"min": "minimum of", "max": "maximum of", "avg": "average of", "stddev": "standard deviation of",
		"count": "number of values in", "distinct_count": "number of distinct values in",
		"null_count": "number of NULLs in", "null_percent": "percentage of NULLs in",
	}[aggregate]
	if percentile, isPercentile := strings.CutPrefix(aggregate, "p"); isPercentile {
		words = percentile + "th percentile of"
	} else if !known {
		words = aggregate + " of"
	}
	return "the " + words + " " + field
}

func (s Spec) limitWords() string {
	switch {
	case s.Min != nil && s.Max != nil && s.Min.Text == s.Max.Text:
		return s.Min.String()
	case s.Min != nil && s.Max != nil:
		return fmt.Sprintf("between %s and %s", s.Min, s.Max)
	case s.Min != nil:
		return "at least " + s.Min.String()
	}
	return "at most " + s.Max.String()
}

func (s Spec) boundsWords(figure string) string {
	switch s.Comparison {
	case Learned:
		return figure + " must be in line with its history"
	case byChange, byPercentChange:
		return s.changeWords(figure)
	}
	return figure + " must be " + s.limitWords()
}

// changeWords speaks of a fall and a rise where no change at all would pass.
func (s Spec) changeWords(figure string) string {
	unit, span := "", " between scans"
	if s.Comparison == byPercentChange {
		unit = "%"
	}
	if s.Window != "" {
		span = " in " + s.Window
	}
	var moves []string
	for _, side := range []struct {
		limit *Scalar
		verb  string
		sign  int
	}{{s.Min, "fall", -1}, {s.Max, "rise", 1}} {
		switch number := side.limit.number(); {
		case side.limit == nil:
		case number == nil || number.Sign() == -side.sign:
			return fmt.Sprintf("%s must change by %s%s%s", figure, s.limitWords(), unit, span)
		case number.Sign() == 0:
			moves = append(moves, side.verb)
		default:
			amount := strings.TrimLeft(side.limit.Text, "+-")
			moves = append(moves, fmt.Sprintf("%s by more than %s%s", side.verb, amount, unit))
		}
	}
	return figure + " must not " + strings.Join(moves, " or ") + span
}

// changeDetail says how a figure has moved, as in ", down 90% from 100".
func (s Spec) changeDetail(f figure, change schema.Value, before *big.Rat) string {
	amount, _ := change.Float()
	if amount == 0 {
		return ", as before"
	}
	direction, size := "up", strings.TrimPrefix(readable(change, f.isCount()), "-")
	if amount < 0 {
		direction = "down"
	}
	from := readable(schema.RatValue(before), f.isCount())
	if s.Comparison == byPercentChange {
		if before.Sign() == 0 {
			return ", " + direction + " from 0"
		}
		limits := []float64{-100}
		for _, limit := range []*float64{s.Min.float(), s.Max.float()} {
			if limit != nil {
				limits = append(limits, *limit)
			}
		}
		size = strings.TrimPrefix(roundedApart(amount, limits...), "-") + "%"
	}
	return fmt.Sprintf(", %s %s from %s", direction, size, from)
}

// bandWords gives a learned band. That of a count is in the whole numbers that pass.
func bandWords(expected band.Range, found float64, isCount bool) string {
	if low, high := math.Ceil(*expected.Low), math.Floor(*expected.High); isCount && low <= high && high < 1e15 {
		if low == high {
			return console.Number(int64(low))
		}
		return console.Number(int64(low)) + " to " + console.Number(int64(high))
	}
	return roundedApart(*expected.Low, found) + " to " + roundedApart(*expected.High, found)
}

// growthMessage words a count that has only ever grown by what was added to it, since a running total hides a thin
// or doubled load. It is empty for any other figure.
func (e *Env) growthMessage(f figure, expected band.Range) string {
	total, isWhole := f.value.Int()
	sound := slices.DeleteFunc(slices.Clone(e.History), func(p band.Point) bool { return p.Rejected })
	if !isWhole || !f.isCount() || len(sound) < 2 || !e.MeasuredAt.IsZero() || e.Spec.FiltersByClock() {
		return ""
	}
	counts := make([]int64, len(sound))
	for i, point := range sound {
		counts[i], _ = point.Value.Int()
	}
	before := counts[len(counts)-1]
	if !slices.IsSorted(counts) || counts[0] == before || *expected.High < float64(before) {
		return ""
	}
	added := band.Range{Low: new(max(0, *expected.Low-float64(before))), High: new(*expected.High - float64(before))}
	moved := console.Number(total-before) + " more"
	if total < before {
		moved = console.Number(before-total) + " fewer"
	}
	since := sound[len(sound)-1].At.In(e.Data.Zone).Format("2006-01-02 15:04")
	return fmt.Sprintf("%s; found %s than on %s, expected %s more (%s in all)",
		e.Spec.Describe(), moved, since, bandWords(added, float64(total-before), true), console.Number(total))
}
