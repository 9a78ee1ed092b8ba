package rule

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Describe puts a check into one plain clause, such as "amount must be between 0 and 100".
func (s Spec) Describe() string {
	t, ok := Lookup(s.Rule)
	if !ok || checkRequired(t, s) != nil {
		return s.Rule
	}
	words := t.says(s)
	if len(s.GroupBy) > 0 {
		words += " for each " + joinNames(s.GroupBy)
	}
	if s.Filter != "" {
		words += " where " + s.Filter
	}
	return words
}

func readable(v schema.Value) string {
	if n, ok := v.Int(); ok && v.Type == schema.Integer {
		return console.Number(n)
	}
	return v.String()
}

// rounded writes an estimate without digits that mean nothing.
func rounded(f float64) string {
	if size := math.Abs(f); size >= 1000 && size < 1e15 {
		return console.Number(int64(math.Round(f)))
	}
	return strconv.FormatFloat(f, 'g', 4, 64)
}

func listScalars(scalars []Scalar) string { return abridged(lists.Map(scalars, Scalar.String)) }

func abridged(items []string) string { return abridgedBy(items, ", ") }

func abridgedBy(items []string, separator string) string {
	const shown = 8
	if len(items) <= shown+1 {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], separator), len(items)-shown)
}
