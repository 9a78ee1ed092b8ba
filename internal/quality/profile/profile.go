// Package profile measures the fields of one container. It knows no store, and everything in a Profile has passed
// the masking gate.
package profile

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Profile is what a container held at one time. Its JSON form is for storage.
type Profile struct {
	Rows   int64   `json:"rows"`
	Fields []Field `json:"fields"`
}

// Field holds one field's figures. Those that its type lacks are NULL or empty.
type Field struct {
	Name string      `json:"name"`
	Type schema.Type `json:"type"`

	Nulls int64 `json:"nulls"`
	// Blanks counts text of nothing but white space, Misfits the values that are not of the field's type, and
	// NonFinite NaN and infinity, which the mean, the deviation, the quartiles and the histogram leave out.
	Blanks    int64 `json:"blanks"`
	Misfits   int64 `json:"misfits,omitempty"`
	NonFinite int64 `json:"non_finite,omitempty"`
	Distinct  int64 `json:"distinct"`

	Min       schema.Value `json:"min,omitzero"`
	Max       schema.Value `json:"max,omitzero"`
	Mean      schema.Value `json:"mean,omitzero"`
	Deviation schema.Value `json:"deviation,omitzero"`
	Q1        schema.Value `json:"q1,omitzero"`
	Median    schema.Value `json:"median,omitzero"`
	Q3        schema.Value `json:"q3,omitzero"`
	Lengths   *Lengths     `json:"lengths,omitempty"`

	// Common and Shapes hold the commonest values and text shapes, commonest first.
	Common    []Count `json:"common,omitempty"`
	Shapes    []Count `json:"shapes,omitempty"`
	Histogram []Bin   `json:"histogram,omitempty"`

	// Approximate names the figures that are estimates.
	Approximate []Figure `json:"approximate,omitempty"`
	// Personal is the kind of personal data that the field was found to hold.
	Personal mask.Kind `json:"personal,omitempty"`
	// Masked means that the values among the figures are shapes.
	Masked bool `json:"masked,omitempty"`
	// Error says why the field could not be measured; it then has no figures.
	Error string `json:"error,omitempty"`
}

// Figure names a figure that may be approximate.
type Figure string

// The figures that are estimated on a large container.
const (
	Distinct  Figure = "distinct"
	Quartiles Figure = "quartiles"
	Common    Figure = "common"
	Shapes    Figure = "shapes"
	Histogram Figure = "histogram"
)

// Lengths are those of a field's text, in characters.
type Lengths struct {
	Min  int64   `json:"min"`
	Max  int64   `json:"max"`
	Mean float64 `json:"mean"`
}

// Count is a value and the number of rows that hold it.
type Count struct {
	Value schema.Value `json:"value"`
	Rows  int64        `json:"rows"`
}

// Bin counts the rows from Low up to High. Only the last bin includes High.
type Bin struct {
	Low  schema.Value `json:"low"`
	High schema.Value `json:"high"`
	Rows int64        `json:"rows"`
}

// Field finds a field's figures by its exact name.
func (p Profile) Field(name string) (Field, bool) {
	if i := slices.IndexFunc(p.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return p.Fields[i], true
	}
	return Field{}, false
}

// PersonalFields names the fields that hold personal data.
func (p Profile) PersonalFields() []string {
	var names []string
	for _, f := range p.Fields {
		if f.Personal != "" {
			names = append(names, f.Name)
		}
	}
	return names
}

// IsApproximate reports whether a figure is an estimate.
func (f Field) IsApproximate(figure Figure) bool { return slices.Contains(f.Approximate, figure) }

// Masked returns a copy of p that has passed the gate.
// It serves to purge a stored profile when a field is masked later.
func (p Profile) Masked(gate *mask.Gate) Profile {
	p.Fields = slices.Clone(p.Fields)
	for i := range p.Fields {
		p.Fields[i].mask(gate)
	}
	return p
}

func (f *Field) mask(gate *mask.Gate) {
	if f.Type.IsNumeric() && (gate.Hides(f.Name, f.Min) || gate.Hides(f.Name, f.Max)) {
		// A few card numbers among small ones would show through whatever is computed from them.
		for _, v := range []*schema.Value{&f.Mean, &f.Deviation, &f.Q1, &f.Median, &f.Q3} {
			*v = mask.New(mask.Policy{All: true}).Value(f.Name, *v)
		}
		f.Histogram = nil
	}
	for _, v := range []*schema.Value{&f.Min, &f.Max, &f.Mean, &f.Deviation, &f.Q1, &f.Median, &f.Q3} {
		*v = gate.Value(f.Name, *v)
	}
	f.Error = gate.Message(nil, f.Error) // the field of a view may be computed from any other
	if gate.Masked(f.Name) {
		// A histogram's edges and the ranks of the commonest values would both tell of the values.
		f.Masked, f.Common, f.Histogram = true, nil, nil
		return
	}
	f.Common, f.Histogram = slices.Clone(f.Common), slices.Clone(f.Histogram)
	for i, count := range f.Common {
		f.Common[i].Value = gate.Value(f.Name, count.Value)
	}
	for i, bin := range f.Histogram {
		f.Histogram[i].Low, f.Histogram[i].High = gate.Value(f.Name, bin.Low), gate.Value(f.Name, bin.High)
	}
}
