package rule

import (
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// fieldSample is the values of one field in the rows of a scope.
type fieldSample struct {
	side *Side
	in   scope
	// pairing holds the field at index, and the one that it is compared with.
	pairing
	index int
	// byHour means that the field stands for the hour of the day of a timestamp.
	byHour bool
}

// isOrdered reports whether the values are counted in ranges, and not one by one.
func (s fieldSample) isOrdered() bool {
	for side := range s.operands {
		if of := s.expr(side).Type(); !of.IsNumeric() && !of.IsTemporal() && of != schema.Time {
			return false
		}
	}
	return true
}

// census is a field's distribution: the rows in each of some ranges, or with each of its commonest values.
type census struct {
	Rows float64 `json:"rows"`
	// Edges are the least value and then the upper ends of the ranges. Counts has the rows below the first, up to each
	// of the others, and above the last. Any other row has no usable value.
	Edges  []schema.Value `json:"edges,omitempty"`
	Counts []float64      `json:"counts,omitempty"`
	// Categories are the commonest values, if the field is not counted in ranges.
	Categories []category `json:"categories,omitempty"`
}

type category struct {
	// Name is the same for values that count as equal.
	Name  string       `json:"name"`
	Value schema.Value `json:"value"`
	Rows  float64      `json:"rows"`
}

const (
	// ranges is how many ranges of about equal size the values are cut into.
	ranges = 10
	// maxCategories bounds the values that are counted one by one, and maxCategoryLength the characters
	// that tell them apart.
	maxCategories, maxCategoryLength = 200, 100
)

// takeCensus counts a sample by ranges or categories of its own, in one query.
func (e *Env) takeCensus(s fieldSample) (census, error) {
	if s.isOrdered() {
		return e.countDeciles(s)
	}
	return e.countCategories(s)
}

// countLike counts a sample so that it can be compared with a reference, whose times are in the zone of refSide.
func (e *Env) countLike(s fieldSample, reference census, refSide *Side) (census, error) {
	if !s.isOrdered() {
		return e.countCategories(s)
	}
	value := s.expr(s.index)
	counts := []sqlexpr.Expr{sqlexpr.CountWhere(nil)}
	for i, edge := range reference.Edges {
		at, isTime := edge.Time(refSide.Zone)
		if isTime && edge.Type == schema.Timestamp && value.Type() != schema.Date {
			edge = schema.TimeValue(schema.TimestampTZ, at)
		}
		compared, upTo := value, sqlexpr.FnLe
		if edge.Type == schema.Date {
			compared = s.groupKey(s.index)
		}
		if i == 0 {
			upTo = sqlexpr.FnLt
		}
		within, err := e.relate("ref.field", compared, upTo, sqlexpr.Lit(edge))
		if err != nil {
			return census{}, err
		}
		counts = append(counts, sqlexpr.CountWhere(sqlexpr.And(s.usable(), within)))
	}
	values, err := e.aggregate(s.side, s.in, append(counts, sqlexpr.CountWhere(s.usable()))...)
	if err != nil {
		return census{}, err
	}
	found := census{Rows: float64(count(values[0])), Edges: reference.Edges}
	var below int64
	for _, upTo := range values[1:] {
		found.Counts, below = append(found.Counts, float64(count(upTo)-below)), count(upTo)
	}
	return found, nil
}

// usable holds where the value has a place among the ranges.
func (s fieldSample) usable() sqlexpr.Expr {
	value := s.expr(s.index)
	if isNaN(s.operands[s.index]) == nil {
		return sqlexpr.IsNotNull(value)
	}
	return sqlexpr.And(sqlexpr.IsNotNull(value), sqlexpr.Test(sqlexpr.FnIsFinite, value))
}

// countDeciles has the source count each value, and add those counts up into ranges. Only the ranges come out.
func (e *Env) countDeciles(s fieldSample) (census, error) {
	key := sqlexpr.If(s.usable(), s.expr(s.index), nil)
	value := sqlexpr.Item{Expr: key, As: "assay_value"}
	rows := sqlexpr.Item{Expr: sqlexpr.CountWhere(nil), As: "assay_rows"}
	usable := sqlexpr.Item{Expr: sqlexpr.CountWhere(s.usable()), As: "assay_usable"}
	sum := &sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: usable.Column()}
	running := sqlexpr.Item{
		Expr: sqlexpr.Window{Of: sum, OrderBy: metric.Ascending(value.Column())}, As: "assay_running",
	}
	total := sqlexpr.Item{Expr: sqlexpr.Window{Of: sum}, As: "assay_total"}
	scaled := sqlexpr.Calculate(sqlexpr.FnMul, sqlexpr.AsFloat(running.Column()), sqlexpr.Int(ranges))
	share := sqlexpr.Calculate(sqlexpr.FnDiv, scaled, sqlexpr.AsFloat(total.Column()))
	number := sqlexpr.Fn(sqlexpr.FnCeil, schema.Float, share)
	decile := sqlexpr.Item{Expr: sqlexpr.If(sqlexpr.IsNotNull(value.Column()), number, nil), As: "assay_decile"}
	results, err := e.measure(s.side, metric.Query{
		Base: sqlexpr.Select{
			Items: []sqlexpr.Item{value, rows, usable}, Where: s.in.rows, GroupBy: []sqlexpr.Expr{key},
		},
		Then: func(counted sqlexpr.From) *sqlexpr.Select {
			summed := &sqlexpr.Select{Items: append(metric.Passed(value, rows), running, total), From: counted}
			placed := &sqlexpr.Select{
				Items: append(metric.Passed(value, rows), decile), From: sqlexpr.Derived{Query: summed},
			}
			return &sqlexpr.Select{
				Items: metric.Items("assay_item", []sqlexpr.Expr{
					sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: value.Column()},
					sqlexpr.Aggregate{Fn: sqlexpr.Max, Arg: value.Column()},
					sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: rows.Column()},
				}),
				From:    sqlexpr.Derived{Query: placed},
				GroupBy: []sqlexpr.Expr{decile.Column()}, OrderBy: metric.Ascending(decile.Column()),
			}
		},
	})
	if err != nil {
		return census{}, err
	}
	var found census
	for _, row := range results[0].Rows {
		least, most, rows := row[0], row[1], float64(count(row[2]))
		if found.Rows += rows; least.IsNull() {
			continue
		}
		if found.Edges == nil {
			found.Edges, found.Counts = []schema.Value{least}, []float64{0}
		}
		found.Edges, found.Counts = append(found.Edges, most), append(found.Counts, rows)
	}
	found.Counts = append(found.Counts, 0)
	return found, nil
}

func (e *Env) countCategories(s fieldSample) (census, error) {
	key := s.expr(s.index)
	if key.Type() == schema.Text {
		key = sqlexpr.Fn(sqlexpr.FnSubstring, schema.Text, key, sqlexpr.Int(1), sqlexpr.Int(maxCategoryLength))
	}
	value := sqlexpr.Item{Expr: key, As: "assay_value"}
	rows := sqlexpr.Item{Expr: sqlexpr.CountWhere(nil), As: "assay_rows"}
	sum := &sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: rows.Column()}
	total := sqlexpr.Item{Expr: sqlexpr.Window{Of: sum}, As: "assay_total"}
	results, err := e.measure(s.side, metric.Query{
		Base: sqlexpr.Select{Items: []sqlexpr.Item{value, rows}, Where: s.in.rows, GroupBy: []sqlexpr.Expr{key}},
		Then: func(counted sqlexpr.From) *sqlexpr.Select {
			return &sqlexpr.Select{
				Items: append(metric.Passed(value, rows), total), From: counted,
				OrderBy: []sqlexpr.Order{{Expr: rows.Column(), Desc: true}, {Expr: value.Column()}},
				Limit:   maxCategories,
			}
		},
	})
	if err != nil {
		return census{}, err
	}
	var found census
	for _, row := range results[0].Rows {
		name := TupleName([]schema.Value{s.groupName(s.index, row[0])})
		found.Rows = float64(count(row[2]))
		found.Categories = append(found.Categories, category{Name: name, Value: row[0], Rows: float64(count(row[1]))})
	}
	return found, nil
}
