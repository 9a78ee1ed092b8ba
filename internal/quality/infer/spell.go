package infer

import (
	"math"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// quoteName writes a field's name for a portable expression, bare where it reads back as itself.
func quoteName(name string) string {
	if parsed, err := sqlexpr.Parse(name); err == nil && plainName().MatchString(name) {
		if fields := parsed.Fields(); len(fields) == 1 && fields[0] == name {
			return name
		}
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

var plainName = lazyPattern(`^[A-Za-z_]\w*$`)

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func quoteList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quoteText(text)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

func numberText(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func number(n float64) *rule.Scalar { return &rule.Scalar{Text: numberText(n), Kind: rule.Bare} }

// significant rounds to a number of significant digits.
func significant(n float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'e', digits-1, 64), 64)
	return rounded
}

// roundUp gives the least number of one significant digit that is not below a positive n.
func roundUp(n float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(n)))
	return significant(math.Ceil(significant(n/unit, 12))*unit, 1)
}

// roundDown gives the greatest number of one significant digit that is not above a positive n.
func roundDown(n float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(n)))
	return significant(math.Floor(significant(n/unit, 12))*unit, 1)
}

func joinNames(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
