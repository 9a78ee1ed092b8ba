package rule

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
)

// pace is an inferred aggregation_comparison that asks for a least number of rows a day. Its formula tells a reader
// nothing, so it is worded by its meaning.
type pace struct {
	field, since string
	perDay       float64
}

var (
	paceFilter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(.+) > '([^']+)' AND .+ <= now\(\)$`)
	})
	paceFormula = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^coalesce\((\S+) \* \(epoch\(max\(.+\)\) - epoch\(min\(.+\)\)\) / 86400, 0\) - \S+$`)
	})
)

func (s Spec) pace() (pace, bool) {
	if len(s.GroupBy) > 0 || s.Rule != "aggregation_comparison" || s.Ref == nil ||
		s.Expression != CountRows || s.Comparison != "gte" || s.Filter != s.Ref.Filter {
		return pace{}, false
	}
	filter, formula := paceFilter().FindStringSubmatch(s.Filter), paceFormula().FindStringSubmatch(s.Ref.Expression)
	if filter == nil || formula == nil {
		return pace{}, false
	}
	perDay, err := strconv.ParseFloat(formula[1], 64)
	return pace{field: strings.Trim(filter[1], `"`), since: filter[2], perDay: perDay}, err == nil
}

func (p pace) words() string {
	return fmt.Sprintf("new rows must keep coming at about %s a day or more, going by %s",
		rounded(p.perDay, estimateDigits), p.field)
}

// message gives the rows that came, and the fewest that would have passed.
func (p pace) message(found, least schema.Value) string {
	rows, _ := found.Int()
	message := fmt.Sprintf("%s; found %s after %s", p.words(), console.Count(rows, "row"), p.since)
	if fewest, ok := least.Float(); ok && fewest > 0 {
		message += ", expected at least " + console.Number(int64(math.Ceil(fewest)))
	}
	return message
}
