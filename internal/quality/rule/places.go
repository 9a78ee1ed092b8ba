package rule

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	// placeSeparator sorts before any character of a path, and positionBase gives all positions one length.
	placeSeparator = "\x01"
	positionBase   = 1e15
	maxPlaces      = 1000
)

// firstPlaces has the counting pass note where the first failing rows of files are, when a join finds them. A
// join gives rows in no order, so without their places the examples would cost another whole read.
func (e *Env) firstPlaces(relation *source.Relation, failing Selector) []metric.Metric {
	few := e.Examples
	if e.ListAll {
		few = max(few, maxPlaces)
	}
	if relation.Place == nil || relation.Copier.SharesLines || len(failing.Lookups) == 0 ||
		few == 0 || few > maxPlaces {
		return nil
	}
	position := sqlexpr.Fn(sqlexpr.FnAdd, schema.Integer, relation.Place.Position, sqlexpr.Int(positionBase))
	place := sqlexpr.Fn(sqlexpr.FnConcat, schema.Text,
		relation.Place.File, sqlexpr.Str(placeSeparator), sqlexpr.AsText(position))
	first := sqlexpr.Aggregate{Fn: sqlexpr.LeastFew, Arg: sqlexpr.If(failing.Where, place, nil), Few: few}
	return []metric.Metric{metric.Aggregate{Expr: first, Window: e.Window, Lookups: failing.Lookups}}
}

// at picks so many examples by the places that firstPlaces measured, if it did.
func (f Failures) at(place *source.Place, examples int, measured []metric.Result) Failures {
	var places []string
	if len(measured) == 0 || json.Unmarshal([]byte(measured[0].Value().Text), &places) != nil || len(places) == 0 {
		return f
	}
	tuples := make([][]schema.Value, len(places))
	for i, text := range places {
		cut := strings.LastIndex(text, placeSeparator)
		position, _ := strconv.ParseInt(text[cut+1:], 10, 64)
		tuples[i] = []schema.Value{schema.TextValue(text[:cut]), schema.IntValue(position - positionBase)}
	}
	keys := []sqlexpr.Expr{place.File, place.Position}
	if inOneFile := tuples[0][0] == tuples[len(tuples)-1][0]; inOneFile && int64(len(tuples)) == f.Count {
		// Rows are listed only within one file: a test for each of many files would be slower than the join.
		f.Listed = metric.AmongTuples(keys, tuples)
	}
	tuples = tuples[:min(len(tuples), examples)]
	f.Examples, f.Picked = Selector{Where: metric.AmongTuples(keys, tuples)}, int64(len(tuples))
	return f
}
