// Package conformance holds the one suite that every engine must agree with, and runs it on any source.
// The cases are data, in the folder suite; its README describes their form.
package conformance

//go:generate go test . -count=1 -run WithoutAServer -update

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

//go:embed suite/*.yaml
var suiteFiles embed.FS

// rowNumber is the field that every table gets first, which counts its rows from 1.
const rowNumber = "id"

// scanTime is "now" in every case.
func scanTime() time.Time { return time.Date(2026, time.March, 15, 12, 0, 0, 0, time.UTC) }

// testCase is a small table, and what checks and expressions must give on it.
type testCase struct {
	Name string `json:"name"`
	Zone string `json:"zone"`
	table
	// Ref is the container named "ref", for the rules that compare two.
	Ref         *table            `json:"ref"`
	Checks      []checkCase       `json:"checks"`
	Expressions []expressionCase  `json:"expressions"`
	Vars        map[string]string `json:"vars"`

	zone *time.Location
}

type table struct {
	// Title is the table's name, where the case is about that.
	Title   string          `json:"title"`
	Columns []string        `json:"fields"`
	Cells   [][]rule.Scalar `json:"rows"`

	sqlexpr.Values `json:"-"`
}

// gaps gives, by engine, the reason why it is known to differ. A gap that has closed fails.
type gaps map[string]string

type checkCase struct {
	Check json.RawMessage `json:"check"`
	// Want is the outcome, followed for a row rule by the asserted and the failing count: "fail 3/1".
	Want string `json:"want"`
	// Rows are the numbers of the example rows. They are compared for every row rule, and else where given.
	Rows     []int        `json:"rows"`
	Observed *rule.Scalar `json:"observed"`
	// Says is part of the message.
	Says string `json:"says"`
	Gaps gaps   `json:"gaps"`
}

type expressionCase struct {
	// Each is evaluated on each row, and Over on all of them together.
	Each string        `json:"each"`
	Over string        `json:"over"`
	Want []rule.Scalar `json:"want"`
	// Fails means that evaluating it is an error.
	Fails bool `json:"fails"`
	Gaps  gaps `json:"gaps"`
}

func loadSuite() ([]testCase, error) {
	names, err := fs.Glob(suiteFiles, "suite/*.yaml")
	if err != nil {
		return nil, err
	}
	var suite []testCase
	for _, name := range names {
		cases, err := loadFile(name)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		suite = append(suite, cases...)
	}
	return suite, nil
}

func loadFile(name string) ([]testCase, error) {
	text, err := suiteFiles.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var tree any
	if err := yaml.Unmarshal(text, &tree); err != nil {
		return nil, err
	}
	if text, err = json.Marshal(tree); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var cases []testCase
	if err := decoder.Decode(&cases); err != nil {
		return nil, err
	}
	for i := range cases {
		if err := cases[i].prepare(); err != nil {
			return nil, fmt.Errorf("case %q: %w", cases[i].Name, err)
		}
	}
	return cases, nil
}

func (c *testCase) prepare() (err error) {
	if c.zone, err = time.LoadLocation(c.Zone); err != nil {
		return err
	}
	if c.Ref != nil {
		if err := c.Ref.prepare(); err != nil {
			return err
		}
	}
	return c.table.prepare()
}

func (t *table) prepare() error {
	t.Fields = []schema.Field{{Name: rowNumber, Type: schema.Integer, Nullable: true}}
	for _, column := range t.Columns {
		t.Fields = append(t.Fields, parseField(column))
	}
	for i, cells := range t.Cells {
		if len(cells) != len(t.Columns) {
			return fmt.Errorf("row %d has %d cells for %d fields", i+1, len(cells), len(t.Columns))
		}
		row := []schema.Value{schema.IntValue(int64(i + 1))}
		for j, cell := range cells {
			row = append(row, parseCell(cell, t.Fields[j+1]))
		}
		t.Rows = append(t.Rows, row)
	}
	return nil
}

// parseField reads "name type". A word that is no portable type is a way of storing text, kept as Native.
func parseField(column string) schema.Field {
	split := strings.LastIndex(column, " ")
	kind, sizes, _ := strings.Cut(column[split+1:], "/")
	field := schema.Field{Name: column[:split], Type: schema.Type(kind), Nullable: true}
	switch kind {
	case "char", "nocase", "long":
		field.Type, field.Native = schema.Text, kind
	case "decimal":
		precision, scale, _ := strings.Cut(sizes, "/")
		field.Precision, _ = strconv.Atoi(precision)
		field.Scale, _ = strconv.Atoi(scale)
	case "time", "timestamp", "timestamptz":
		field.Scale = 6
	}
	return field
}

// parseCell keeps a cell that does not fit its field as text.
func parseCell(cell rule.Scalar, field schema.Field) schema.Value {
	if cell.Kind == rule.None {
		return schema.Value{}
	}
	if field.Type.IsOpaque() {
		return schema.Value{Type: field.Type, Text: cell.Text}
	}
	value, err := sqlexpr.Coerce(cell.Text, field.Type, time.UTC)
	if number, ok := value.Rat(); ok && field.Type == schema.Decimal {
		return schema.Value{Type: field.Type, Text: number.FloatString(field.Scale)}
	}
	if err != nil || value.Type != field.Type {
		return schema.TextValue(cell.Text)
	}
	return value
}

// misfits lists the cells that are not of their field's type.
func (t *table) misfits() []string {
	var found []string
	for _, row := range t.Rows {
		for i, cell := range row {
			if !cell.IsNull() && cell.Type != t.Fields[i].Type {
				found = append(found, cell.Text)
			}
		}
	}
	return found
}
