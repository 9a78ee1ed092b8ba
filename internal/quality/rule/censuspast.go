package rule

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/histogram"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// baselineScans is how many of the latest scans that passed make up a distribution's past.
const baselineScans = 14

// pastCensus is a census as a measurement's Detail holds it, not masked.
type pastCensus struct {
	census
	// Type is that of the field. CutAt is when its ranges were cut, and is the same in all that share them.
	Type  schema.Type `json:"type"`
	CutAt time.Time   `json:"cut_at"`
}

// judgeAgainstPast holds a sample against the mean of the latest scans, counted in the same ranges.
func (e *Env) judgeAgainstPast(s fieldSample) (Verdict, error) {
	kept := pastCensus{Type: s.expr(0).Type(), CutAt: e.measuredAt()}
	s, err := e.withoutDate(s)
	if err != nil {
		return Verdict{}, err
	}
	past := e.baselineCensuses(kept.Type)
	if len(past) == 0 {
		return e.keepFirstCensus(s, kept)
	}
	reference := meanCensus(past)
	current, err := e.countLike(s, reference, e.Data)
	if err != nil {
		return Verdict{}, err
	}
	verdict := e.distributionVerdict(current, reference, func(v schema.Value) schema.Value {
		if v = s.masked([2]*Side{s.side, s.side}, v); s.byHour {
			return schema.TextValue("hour " + v.Text)
		}
		return v
	})
	if verdict.Measurement == nil || e.isWarnLevel {
		return verdict, nil
	}
	// Ranges that no longer suit the values are cut anew, which a failure needs in case it is accepted.
	if s.isOrdered() && (verdict.Failed || hasOutgrown(current, past[len(past)-1].census)) {
		if kept.census, err = e.takeCensus(s); err != nil {
			return Verdict{}, err
		}
	} else {
		kept.census, kept.CutAt = current, past[0].CutAt
	}
	verdict.Measurement.Detail = encoded(kept)
	return verdict, nil
}

func hasOutgrown(current, oldest census) bool {
	drift := histogram.CompareRanges(rangeBins(current, oldest))
	return drift.Significant && drift.Index > usualThreshold
}

func (e *Env) keepFirstCensus(s fieldSample, kept pastCensus) (verdict Verdict, err error) {
	if kept.census, err = e.takeCensus(s); err != nil {
		return verdict, err
	}
	if kept.Rows < histogram.MinRows {
		return e.distributionVerdict(kept.census, kept.census, nil), nil
	}
	return Verdict{
		Skipped: true, Message: "too little history: this scan's distribution is the first to compare with",
		Measurement: &band.Point{At: e.Now, Value: schema.IntValue(0), Detail: encoded(kept)},
	}, nil
}

// baselineCensuses gives the latest ones that passed and share their ranges, newest first, back to an accepted one.
func (e *Env) baselineCensuses(of schema.Type) (past []pastCensus) {
	for _, point := range slices.Backward(e.History) {
		var one pastCensus
		if point.Rejected && !point.Accepted || json.Unmarshal(point.Detail, &one) != nil {
			continue
		}
		isComparable := one.Type == of || one.Type.IsNumeric() && of.IsNumeric()
		isCutOtherwise := len(past) > 0 && (!one.CutAt.Equal(past[0].CutAt) || len(one.Counts) != len(past[0].Counts))
		if !isComparable || isCutOtherwise {
			break
		}
		if past = append(past, one); point.Accepted || len(past) == baselineScans {
			break
		}
	}
	return past
}

// meanCensus is a mean and not a sum, since scans may count the same rows again.
func meanCensus(past []pastCensus) census {
	if slices.ContainsFunc(past, func(one pastCensus) bool { return one.mostUnlisted() > 0 }) {
		return past[0].census // lists that were cut at different values cannot be added up
	}
	mean, scans := census{Edges: past[0].Edges, Counts: make([]float64, len(past[0].Counts))}, float64(len(past))
	places := map[string]int{}
	for _, one := range past {
		mean.Rows += one.Rows / scans
		for i, rows := range one.Counts {
			mean.Counts[i] += rows / scans
		}
		for _, c := range one.Categories {
			if _, listed := places[c.Name]; !listed {
				places[c.Name] = len(mean.Categories)
				mean.Categories = append(mean.Categories, category{Name: c.Name, Value: c.Value})
			}
			mean.Categories[places[c.Name]].Rows += c.Rows / scans
		}
	}
	if len(mean.Categories) >= maxCategories {
		return past[0].census
	}
	return mean
}

// withoutDate replaces a timestamp with its hour of the day, since new rows always have later times than old ones.
// The dates of one load have nothing that could stay the same.
func (e *Env) withoutDate(s fieldSample) (fieldSample, error) {
	field := s.operands[0]
	switch of := s.expr(0).Type(); {
	case of == schema.Date && e.Spec.FiltersByClock() &&
		schema.Match(field.Field.Name, expressionFields(e.Spec.Filter)) >= 0:
		return s, refuse("field", "the filter picks other dates of %q each day, "+
			"so they cannot stay as in earlier scans; use time_distribution_size, or give a ref", field.Field.Name)
	case of == schema.Timestamp || of == schema.TimestampTZ:
		hour := sqlexpr.Fn(sqlexpr.FnHour, schema.Integer, sqlexpr.ToClock(field.Typed, s.side.Zone))
		field = sqlexpr.Operand{
			Field: schema.Field{Name: field.Field.Name, Type: schema.Integer},
			Typed: hour, Written: sqlexpr.AsText(hour),
		}
		s.operands, s.byHour = [2]sqlexpr.Operand{field, field}, true
	}
	return s, nil
}
