package diffreport

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// section is a titled table, which text and Markdown each write in their own way.
type section struct {
	title  string
	header []string
	rows   [][]cell
}

type cell struct {
	text string
	// isValue marks what came from the data.
	isValue bool
}

func words(texts ...string) []cell {
	return lists.Map(texts, func(text string) cell { return cell{text: text} })
}

// maxValueWidth bounds a value in a table. JSON has it whole.
const maxValueWidth = 60

// valueCell quotes a text that could be taken for another, or for NULL.
func valueCell(v schema.Value) cell {
	text := v.String()
	isUnseen := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	isAmbiguous := text == "" || text == "NULL" || strings.TrimSpace(text) != text
	if v.Type == schema.Text && (isAmbiguous || strings.ContainsFunc(text, isUnseen)) {
		text = strconv.Quote(text)
	}
	return cell{text: console.Cut(text, maxValueWidth), isValue: !v.IsNull()}
}

// sideBySide shows two values. Of long texts it drops the common start, so that what differs stays in view.
func sideBySide(a, b schema.Value) []cell {
	const context = 15
	x, y, common := []rune(a.Text), []rune(b.Text), 0
	for common < min(len(x), len(y)) && x[common] == y[common] {
		common++
	}
	if common > maxValueWidth/2 && max(len(x), len(y)) > maxValueWidth && a != b {
		a.Text, b.Text = "…"+string(x[common-context:]), "…"+string(y[common-context:])
	}
	return []cell{valueCell(a), valueCell(b)}
}

func valueCells(row schema.Row) []cell {
	return lists.Map(row, func(c schema.Cell) cell { return valueCell(c.Value) })
}

// summary is the verdict in one sentence.
func (d Diff) summary() string {
	if d.Equal {
		return "Equal: " + console.Count(d.A.Rows, "row") + " on each side."
	}
	var parts []string
	note := func(n int64, noun, what string) {
		if n > 0 {
			parts = append(parts, console.Count(n, noun)+" "+what)
		}
	}
	retyped := slices.DeleteFunc(slices.Clone(d.FieldsRetyped), func(f RetypedField) bool { return !f.Counts })
	note(d.OnlyA, "row", "only in A")
	note(d.OnlyB, "row", "only in B")
	note(d.Changed, "row", "changed")
	note(int64(len(d.FieldsAdded)), "field", "added")
	note(int64(len(d.FieldsRemoved)), "field", "removed")
	note(int64(len(retyped)), "field", "retyped")
	return "Different: " + strings.Join(parts, ", ") + "."
}

// facts say what was compared, as labels with their texts.
func (d Diff) facts() [][2]string {
	side := func(c DiffContainer) string {
		text := fmt.Sprintf("%s in %s, %s", c.Container, c.Datastore, console.Count(c.Rows, "row"))
		if c.LeftOut != "" {
			text += "; left out " + c.LeftOut
		}
		return text
	}
	key := strings.Join(d.Key, ", ")
	switch d.KeyOrigin {
	case rule.KeyNone:
		key = "none found, so whole rows are compared, and a changed row counts once on each side"
	case rule.KeyDeclared, rule.KeyDiscovered:
		key += " (" + string(d.KeyOrigin) + ")"
	}
	if d.AmbiguousKeys > 0 {
		key += fmt.Sprintf("; not unique: the rows that differ have %s",
			console.Count(d.AmbiguousKeys, "repeated value"))
	}
	facts := [][2]string{{"A", side(d.A)}, {"B", side(d.B)}, {"Key", key}}
	if d.Filter != "" {
		facts = append(facts, [2]string{"Filter", d.Filter})
	}
	if masked := d.result.Masked; len(masked) > 0 {
		facts = append(facts, [2]string{"Masked", strings.Join(masked, ", ") + " (shown only by shape)"})
	}
	return facts
}

// sections come in the order of their weight, since a long comment is cut from its end.
func (d Diff) sections() []section {
	all := []section{
		d.schemaSection(), d.fieldsSection(), d.changedSection(),
		d.rowsSection("Only in A", d.OnlyA, d.result.ExamplesOnlyA),
		d.rowsSection("Only in B", d.OnlyB, d.result.ExamplesOnlyB),
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.rows) == 0 })
}

func (d Diff) schemaSection() section {
	s := section{title: "Schema", header: []string{"Field", "Change", "A", "B"}}
	for _, field := range d.FieldsAdded {
		s.rows = append(s.rows, words(field.Name, "added", "", field.Type))
	}
	for _, field := range d.FieldsRemoved {
		s.rows = append(s.rows, words(field.Name, "removed", field.Type, ""))
	}
	for _, field := range d.FieldsRetyped {
		change := "retyped"
		if !field.Counts {
			change = "retyped; only its values count"
		}
		s.rows = append(s.rows, words(field.Name, change, field.A, field.B))
	}
	return s
}

func (d Diff) fieldsSection() section {
	s := section{title: "Changed fields", header: []string{"Field", "Rows", "Share", "How"}}
	for _, field := range d.result.Fields {
		share := console.Percent(field.Changed, d.Changed+d.Unchanged)
		s.rows = append(s.rows, words(field.Field.Name, console.Number(field.Changed), share, describeChanges(field)))
	}
	return s
}

func describeChanges(field rule.FieldDiff) string {
	up, down, largest := "higher", "lower", schema.FloatValue(field.Largest).Text
	if field.Field.Type.IsTemporal() {
		up, down, largest = "later", "earlier", formatSeconds(field.Largest)
	}
	var parts []string
	rest := field.Changed
	note := func(n int64, what string) {
		if rest -= n; n > 0 {
			parts = append(parts, console.Number(n)+" "+what)
		}
	}
	note(field.Increased, up)
	note(field.Decreased, down)
	if field.Largest > 0 {
		parts[len(parts)-1] += " (by at most " + largest + ")"
	}
	note(field.ToNull, "became NULL")
	note(field.FromNull, "filled in")
	note(field.SpacesOnly, "only in spaces")
	note(field.CaseOnly, "only in letter case")
	note(rest, "with another value")
	return strings.Join(parts, ", ")
}

func formatSeconds(seconds float64) string {
	const day = 24 * 60 * 60
	if seconds >= 2*day {
		return fmt.Sprintf("%.0f days", seconds/day)
	}
	return time.Duration(seconds * float64(time.Second)).String()
}

// changedSection has a line for each changed value of the examples, and one for each field that those leave out.
func (d Diff) changedSection() section {
	examples := d.result.ExamplesChanged
	header := slices.Concat(d.Key, []string{"Field", "A", "B"})
	s := section{title: examplesTitle("Changed rows", len(examples), d.Changed), header: header}
	shown := map[string]bool{}
	show := func(row rule.ChangedRow) {
		for i, a := range row.A {
			s.rows = append(s.rows,
				slices.Concat(valueCells(row.Key), words(a.Field), sideBySide(a.Value, row.B[i].Value)))
			shown[a.Field] = true
		}
	}
	for _, row := range examples {
		show(row)
	}
	for _, field := range d.result.Fields {
		if field.Example != nil && !shown[field.Field.Name] {
			show(*field.Example)
			s.title = examplesTitle("Changed rows", len(examples), d.Changed) + ", and one for each other field"
		}
	}
	return s
}

func (d Diff) rowsSection(title string, total int64, examples []schema.Row) section {
	const maxColumns = 12
	columns := min(len(d.Compared), max(maxColumns, len(d.Key)))
	s := section{title: examplesTitle(title, len(examples), total), header: d.Compared[:columns]}
	if columns < len(d.Compared) {
		s.title += fmt.Sprintf(", with %d of %d fields", columns, len(d.Compared))
	}
	for _, row := range examples {
		s.rows = append(s.rows, valueCells(row[:columns]))
	}
	return s
}

func examplesTitle(title string, shown int, total int64) string {
	if int64(shown) == total {
		return title
	}
	return fmt.Sprintf("%s: %s of %s", title, console.Number(shown), console.Number(total))
}
