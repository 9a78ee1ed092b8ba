package report

import (
	"github.com/assay-dq/assay/internal/quality/profile"
)

// Statistics are a field's figures from a profile, with every value a bare JSON value.
type Statistics struct {
	Rows      int64 `json:"rows"`
	Nulls     int64 `json:"nulls"`
	Blanks    int64 `json:"blanks"`
	Misfits   int64 `json:"misfits"`
	NonFinite int64 `json:"non_finite"`
	Distinct  int64 `json:"distinct"`

	Min       Figure           `json:"min"`
	Max       Figure           `json:"max"`
	Mean      Figure           `json:"mean"`
	Deviation Figure           `json:"deviation"`
	Q1        Figure           `json:"q1"`
	Median    Figure           `json:"median"`
	Q3        Figure           `json:"q3"`
	Lengths   *profile.Lengths `json:"lengths"`

	Common    List[Frequency] `json:"common"`
	Shapes    List[Frequency] `json:"shapes"`
	Histogram List[Bin]       `json:"histogram"`

	// Approximate names the figures that are estimates.
	Approximate List[profile.Figure] `json:"approximate"`
	Personal    string               `json:"personal,omitempty"`
	// Error says why the field could not be measured.
	Error string `json:"error,omitempty"`
}

// Frequency is a value and the number of rows that hold it.
type Frequency struct {
	Value Figure `json:"value"`
	Rows  int64  `json:"rows"`
}

// Bin is one bar of a histogram.
type Bin struct {
	Low  Figure `json:"low"`
	High Figure `json:"high"`
	Rows int64  `json:"rows"`
}

// AddProfile puts a profile's figures on the fields that it measured.
func (c *Container) AddProfile(p profile.Profile) {
	for i, field := range c.Fields {
		if measured, found := p.Field(field.Name); found {
			c.Fields[i].Masked = field.Masked || measured.Masked
			c.Fields[i].Statistics = newStatistics(p.Rows, measured)
		}
	}
}

func newStatistics(rows int64, f profile.Field) *Statistics {
	statistics := &Statistics{
		Rows: rows, Nulls: f.Nulls, Blanks: f.Blanks, Misfits: f.Misfits, NonFinite: f.NonFinite, Distinct: f.Distinct,
		Min: Figure{f.Min}, Max: Figure{f.Max}, Mean: Figure{f.Mean}, Deviation: Figure{f.Deviation},
		Q1: Figure{f.Q1}, Median: Figure{f.Median}, Q3: Figure{f.Q3}, Lengths: f.Lengths,
		Common: frequencies(f.Common), Shapes: frequencies(f.Shapes),
		Approximate: f.Approximate, Personal: string(f.Personal), Error: f.Error,
	}
	for _, bin := range f.Histogram {
		statistics.Histogram = append(statistics.Histogram, Bin{Figure{bin.Low}, Figure{bin.High}, bin.Rows})
	}
	return statistics
}

func frequencies(counts []profile.Count) []Frequency {
	var list []Frequency
	for _, count := range counts {
		list = append(list, Frequency{Figure{count.Value}, count.Rows})
	}
	return list
}
