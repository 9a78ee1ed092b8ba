package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Grid is example rows with the columns that matter first: the place, the key, and what the check reads.
type Grid struct {
	Header []string
	Rows   [][]GridCell
	// Context counts the columns at the right that the check does not read.
	Context int
	// hinted means that the last column is prose.
	hinted bool
}

// GridCell is one value of an example row.
type GridCell struct {
	Text    string
	Null    bool
	Numeric bool
	// Judged marks a cell of a field that the check judges.
	Judged bool
}

// Grid lays out a check's example rows.
func (c Container) Grid(check Check) Grid {
	var grid Grid
	fields, leading := c.exampleFields(check)
	showFile := c.Files != 1 && slices.ContainsFunc(check.Examples, func(e Example) bool { return e.File != "" })
	showLine := slices.ContainsFunc(check.Examples, func(e Example) bool { return e.Line > 0 })
	if showFile {
		grid.Header = append(grid.Header, "file")
	}
	if showLine {
		grid.Header = append(grid.Header, "line")
	}
	grid.Header, grid.Context = append(grid.Header, fields...), len(fields)-leading
	for _, example := range check.Examples {
		var row []GridCell
		if showFile {
			row = append(row, GridCell{Text: example.File})
		}
		if showLine {
			row = append(row, GridCell{Text: strconv.FormatInt(example.Line, 10), Numeric: true})
		}
		for _, field := range fields {
			var cell GridCell
			if value, has := example.Row.Get(field); has {
				cell = GridCell{
					Text: shown(value), Null: value.IsNull(), Numeric: value.Type.IsNumeric(),
					Judged: slices.Contains(check.Fields, field),
				}
			}
			row = append(row, cell)
		}
		grid.Rows = append(grid.Rows, row)
	}
	return grid.withHints(check.Examples)
}

// exampleFields orders the fields of a check's examples, and counts those that must be shown.
func (c Container) exampleFields(check Check) (fields []string, leading int) {
	var present, added []string
	has := map[string]bool{}
	for _, example := range check.Examples {
		for _, cell := range example.Row {
			if has[cell.Field] {
				continue
			}
			has[cell.Field], present = true, append(present, cell.Field)
			if len(c.Fields) > 0 && !slices.ContainsFunc(c.Fields, func(f Field) bool { return f.Name == cell.Field }) {
				added = append(added, cell.Field) // by the rule, such as _cluster
			}
		}
	}
	if check.Rule == rule.SQL { // its author has put the fields in order
		return present, min(1, len(present))
	}
	for _, wanted := range slices.Concat(c.Key, check.Fields, check.Reads, added) {
		if i := schema.Match(wanted, present); i >= 0 && !slices.Contains(fields, present[i]) {
			fields = append(fields, present[i])
		}
	}
	rest := slices.DeleteFunc(present, func(field string) bool { return slices.Contains(fields, field) })
	return append(fields, rest...), len(fields)
}

// shown quotes the text that would otherwise look like something else: nothing, a shorter text, or NULL.
func shown(value schema.Value) string {
	if !value.IsNull() && (value.Text == "" || value.Text == "NULL" || strings.TrimSpace(value.Text) != value.Text) {
		return strconv.Quote(value.Text)
	}
	return value.String()
}

// Table is the grid for a terminal. Context is cut short, and left out where there is no room.
func (g Grid) Table() *console.Table {
	const contextWidth = 28
	table := &console.Table{Header: g.Header, Spare: g.Context, Prose: g.hinted}
	numeric := make([]bool, len(g.Header))
	for _, row := range g.Rows {
		for i, cell := range row {
			numeric[i] = numeric[i] || cell.Numeric
		}
	}
	for _, row := range g.Rows {
		cells := make([]console.Cell, len(row))
		for i, cell := range row {
			cells[i] = console.Cell{Text: cell.Text, Right: numeric[i]}
			if i >= len(row)-g.Context {
				cells[i].Text = console.Cut(cell.Text, contextWidth)
			}
			if cell.Judged {
				cells[i].Tone = console.Red
			} else if cell.Null {
				cells[i].Tone = console.Faint
			}
		}
		table.AddCells(cells...)
	}
	return table
}
