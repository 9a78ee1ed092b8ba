package querycache

import (
	"cmp"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// isMergeable reports whether an aggregate over several files follows from its value in each.
func isMergeable(e sqlexpr.Expr) bool {
	aggregate, ok := e.(sqlexpr.Aggregate)
	if !ok || aggregate.Distinct || sqlexpr.Contains(e, spellsComputedDecimal) {
		return false
	}
	switch aggregate.Fn {
	case sqlexpr.Count, sqlexpr.Sum, sqlexpr.LeastFew:
		return true
	case sqlexpr.Min, sqlexpr.Max:
		return isOrdered(aggregate.Type())
	}
	return false
}

// spellsComputedDecimal finds text that depends on the files read beside a row's own: a computed decimal is spelled
// with as many places as any file of text has needed.
func spellsComputedDecimal(e sqlexpr.Expr) bool {
	cast, ok := e.(sqlexpr.Cast)
	return ok && cast.To == schema.Text && cast.Value.Type() == schema.Decimal &&
		!sqlexpr.Is[sqlexpr.Column](cast.Value)
}

// merge sets the total's value from those in the files. It is false where only the engine can tell.
func (t *total) merge() (ok bool) {
	if len(t.byFile) == 1 {
		t.value = decodeValue(t.byFile[0])
		return true
	}
	values := make([]schema.Value, 0, len(t.byFile))
	for _, text := range t.byFile {
		if value := decodeValue(text); !value.IsNull() {
			values = append(values, value)
		}
	}
	switch aggregate := t.expr.(sqlexpr.Aggregate); {
	case len(values) == 0:
		return aggregate.Fn != sqlexpr.Count
	case aggregate.Fn == sqlexpr.Min:
		t.value, ok = extreme(values, -1)
	case aggregate.Fn == sqlexpr.Max:
		t.value, ok = extreme(values, 1)
	case aggregate.Fn == sqlexpr.LeastFew:
		t.value, ok = leastFew(values, aggregate.Few)
	default:
		t.value, ok = sum(values)
	}
	return ok
}

// sum adds exactly. It is false for NaN, infinity, and a total that the engine could not hold.
func sum(values []schema.Value) (schema.Value, bool) {
	total, places, of := new(big.Rat), 0, values[0].Type
	for _, value := range values {
		if value.Text == "0" { // as most counts are
			continue
		}
		exact, ok := value.Rat()
		if !ok {
			return schema.Value{}, false
		}
		if f, _ := value.Float(); of == schema.Float {
			exact.SetFloat64(f) // its text is only the shortest that reads back
		}
		_, fraction, _ := strings.Cut(value.Text, ".")
		total, places = total.Add(total, exact), max(places, len(fraction))
	}
	if of == schema.Float {
		f, _ := total.Float64()
		return schema.FloatValue(f), !math.IsInf(f, 0)
	}
	text := total.FloatString(places)
	return schema.Value{Type: of, Text: text}, len(text) <= local.WideDigits
}

// extreme gives the least value for a sign of -1, and the greatest for 1.
func extreme(values []schema.Value, sign int) (schema.Value, bool) {
	best := values[0]
	for _, value := range values[1:] {
		order, ok := compare(value, best)
		if !ok {
			return best, false
		}
		if order == sign {
			best = value
		}
	}
	return best, true
}

func leastFew(lists []schema.Value, few int) (schema.Value, bool) {
	all := []string{}
	for _, list := range lists {
		var texts []string
		if json.Unmarshal([]byte(list.Text), &texts) != nil {
			return schema.Value{}, false
		}
		all = append(all, texts...)
	}
	slices.Sort(all)
	text, err := json.Marshal(all[:min(few, len(all))])
	return schema.Value{Type: lists[0].Type, Text: string(text)}, err == nil
}

func isOrdered(of schema.Type) bool {
	return of.IsNumeric() || of.IsTemporal() || of == schema.Text || of == schema.UUID
}

// compare orders two values of one type as the engine does. It is false for those that it cannot, such as NaN.
func compare(a, b schema.Value) (order int, ok bool) {
	switch {
	case a.Type.IsNumeric():
		x, okX := a.Rat()
		y, okY := b.Rat()
		if !okX || !okY {
			return 0, false
		}
		return x.Cmp(y), true
	case a.Type.IsTemporal():
		x, okX := a.Time(time.UTC)
		y, okY := b.Time(time.UTC)
		return x.Compare(y), okX && okY
	}
	return cmp.Compare(a.Text, b.Text), isOrdered(a.Type)
}
