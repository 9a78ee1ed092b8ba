package load

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// The bounds of what is measured and kept.
const (
	// MinHistory is how many earlier loads a load needs before it is judged.
	MinHistory = 10
	// MaxSegmentFields and MaxSegments bound the fields that divide a load, and the values of each.
	MaxSegmentFields, MaxSegments = 5, 300
	// MinKept is how many loads retention leaves to a check, however old they are.
	MinKept = 3 * MinHistory
	// LateLoads is how many of a table's newest loads are measured again, for rows that come late.
	LateLoads = 3

	maxFields = 500
	// maxDetailedFields bounds the fields whose values are counted, and which are measured for each segment.
	maxDetailedFields = 40
	// maxSegmentCells bounds the segments times the fields that are kept of one load.
	maxSegmentCells = 6000
	maxCategories   = 40
)

// Kind says what tells a container's loads apart.
type Kind string

// The kinds of load.
const (
	ByFileDate Kind = "file_date"
	ByFile     Kind = "file"
	ByTime     Kind = "time"
	ByBatch    Kind = "batch"
	ByScan     Kind = "scan"
)

// Plan says what a container's loads and segments are, and how each field is measured.
type Plan struct {
	Kind  Kind   `json:"kind"`
	By    string `json:"by,omitempty"`
	Every Period `json:"every,omitempty"`
	// Dimensions are the fields whose values are the segments.
	Dimensions []Dimension `json:"dimensions,omitempty"`
	// Fields says how each field is measured. One that came later is measured as its type suggests.
	Fields []Field `json:"fields,omitempty"`
	// Settings are those from which the plan was made.
	Settings Settings `json:"settings,omitzero"`
	// Provisional means that it was made from too few loads, and is to be made again once there are enough.
	Provisional bool `json:"provisional,omitempty"`
	// Sampled lists the newest loads that the profile's sample had rows of, oldest first, until the first scan.
	Sampled []Sampled `json:"sampled,omitempty"`
}

// Sampled is a load with about how many rows it has.
type Sampled struct {
	Order int64 `json:"order"`
	Rows  int64 `json:"rows"`
}

// Dimension is a field whose values are segments.
type Dimension struct {
	Field string `json:"field"`
	// Key means that each value has one row in each load.
	Key bool `json:"key,omitempty"`
	// Query numbers the grouped query that measures it. Dimensions with few combinations share one.
	Query int `json:"query,omitempty"`
	// Known are the values that stay apart if the field ever has too many to group by.
	Known []schema.Value `json:"known,omitempty"`
}

// Role says which figures a field has.
type Role string

// The roles.
const (
	Number Role = "number"
	Text   Role = "text"
	Time   Role = "time"
	// Label is an identifier or a code: its size means nothing, but its distinct values do.
	Label Role = "label"
	// Presence is a field of which only the missing values are counted.
	Presence Role = "presence"
)

// Field is how one field is measured.
type Field struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Category means that it has few values, whose mix is followed.
	Category bool `json:"category,omitempty"`
	// Usual is its commonest value, whose share is followed in each segment.
	Usual schema.Value `json:"usual,omitzero"`
	// Rewrites counts the signs that it changes in rows that are there already. See IsRewritten.
	Rewrites int `json:"rewrites,omitempty"`
}

// Rewritten is the count of Rewrites from which a field is taken to be filled in after its row arrives.
const Rewritten = 2

// IsRewritten reports whether the field changes after its row arrives, as an order's status does. A new load
// always differs from older ones in such a field, so it is not judged.
func (f Field) IsRewritten() bool { return f.Rewrites >= Rewritten }

// RoleOf is the role of a field of which only the type is known.
func RoleOf(t schema.Type) Role {
	switch {
	case t.IsNumeric():
		return Number
	case t == schema.Text:
		return Text
	case t.IsTemporal():
		return Time
	case t == schema.Boolean || t == schema.UUID:
		return Label
	}
	return Presence
}

// Suits reports whether a plan still fits a container and its settings.
func (p Plan) Suits(settings Settings, container schema.Container) bool {
	if p.Kind == "" || !p.Settings.SameLoads(settings) {
		return false
	}
	byPath := KindOfFiles(container)
	if p.Kind == ByFile || p.Kind == ByFileDate { // a folder may be down to its last file
		return byPath == p.Kind || byPath == ""
	}
	_, hasField := container.Field(p.By)
	return (p.By == "" || hasField) && (byPath == "" || settings.By != "" || settings.Every != "")
}

func (p Plan) field(name string) (Field, bool) {
	if i := slices.IndexFunc(p.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return p.Fields[i], true
	}
	return Field{}, false
}

func (p Plan) isKey(field string) bool {
	return slices.ContainsFunc(p.Dimensions, func(d Dimension) bool { return d.Key && d.Field == field })
}

func (p Plan) hasKey() bool {
	return slices.ContainsFunc(p.Dimensions, func(d Dimension) bool { return d.Key })
}

// SegmentFields names the fields whose values are the segments.
func (p Plan) SegmentFields() []string {
	names := []string{}
	for _, dimension := range p.Dimensions {
		names = append(names, dimension.Field)
	}
	return names
}

// RewrittenFields names the fields that are not judged because they change after their rows arrive.
func (p Plan) RewrittenFields() []string {
	var names []string
	for _, field := range p.Fields {
		if field.IsRewritten() {
			names = append(names, field.Name)
		}
	}
	return names
}

// Describe says what a load is, as in "each day of ordered_at, by country and channel".
func (p Plan) Describe() string {
	what := map[Kind]string{
		ByFileDate: "the files of each date",
		ByFile:     "each file",
		ByTime:     "each " + string(p.Every) + " of " + p.By,
		ByBatch:    "each batch of " + p.By,
		ByScan:     "the data as each scan finds it, once it has changed",
	}[p.Kind]
	if len(p.Dimensions) == 0 {
		return what
	}
	return what + ", with segments by " + joinWords(p.SegmentFields())
}

// window is how many loads make the baseline, and so are measured in full.
func (p Plan) window() int {
	if p.Every == Hour {
		return 15 * 24
	}
	return 70
}

// Depth is how many loads are measured and kept.
func (p Plan) Depth() int { return max(400, 2*p.window()) }

func joinWords(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}
