package failedrows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/sql/local"
)

// Writer takes one try at one container.
// Its files appear whole or not at all, and that of failing rows only if one failed.
type Writer struct {
	output    *Output
	container schema.Container
	engine    *local.Engine

	passed *pendingFile
	// dropped counts the failing rows for which there is no folder.
	dropped int64
	// The rest is set by the first failing row.
	failed *pendingFile
	fields []string
	placed bool
	values []schema.Value
}

// Begin starts a container's files, in place of those of an earlier try. The caller closes the writer.
func (o *Output) Begin(container schema.Container, engine *local.Engine) (*Writer, error) {
	o.setNotes(container.Name, nil)
	err := errors.Join(o.passed.withdraw(container.Name), o.failed.withdraw(container.Name))
	return &Writer{output: o, container: container, engine: engine}, err
}

// Passed takes the rows that pass. It is nil if they are not wanted.
func (w *Writer) Passed() scan.PassedRows {
	if w.output.passed == nil {
		return nil
	}
	return passedWriter{w}
}

// passedWriter implements scan.PassedRows.
type passedWriter struct{ w *Writer }

func (p passedWriter) Start(fields []schema.Field) (err error) {
	p.w.passed, err = p.w.output.passed.create(p.w.container.Name, lists.Map(fields, columnOf), p.w.engine)
	return err
}

func (p passedWriter) Add(values []schema.Value) error { return p.w.passed.add(values) }

func (p passedWriter) TakesParquet() bool { return p.w.output.passed.format == Parquet }

func (p passedWriter) AddParquet(path string, rows int64) error {
	return p.w.passed.replaceWith(path, rows)
}

// AddFailed writes a failing row.
func (w *Writer) AddFailed(row scan.FailedRow) (err error) {
	if w.output.failed == nil {
		w.dropped++
		return nil
	}
	if w.failed == nil {
		w.fields, w.placed = lists.Map(row.Row, func(cell schema.Cell) string { return cell.Field }), row.File != ""
		if w.failed, err = w.output.failed.create(w.container.Name, w.failedColumns(), w.engine); err != nil {
			return err
		}
	}
	if !slices.EqualFunc(row.Row, w.fields, func(cell schema.Cell, field string) bool { return cell.Field == field }) {
		return fmt.Errorf("the failing rows of %q do not all have the same fields", w.container.Name)
	}
	w.values = w.values[:0]
	for _, cell := range row.Row {
		w.values = append(w.values, validText(cell.Value))
	}
	if w.placed {
		w.values = append(w.values, validText(schema.TextValue(row.File)), schema.IntValue(row.Line))
	}
	if w.hasBrokenLines() {
		w.values = append(w.values, schema.Value{})
		if row.BrokenLine != "" {
			w.values[len(w.values)-1] = schema.TextValue(row.BrokenLine)
		}
	}
	return w.failed.add(append(w.values, schema.TextValue(strings.Join(row.Checks, listSeparator))))
}

func validText(value schema.Value) schema.Value {
	if !utf8.ValidString(value.Text) {
		value.Text = strings.ToValidUTF8(value.Text, "\uFFFD")
	}
	return value
}

func (w *Writer) hasBrokenLines() bool { return w.placed && w.output.passed != nil }

// failedColumns are the container's fields, and then Assay's own under names that no field has.
func (w *Writer) failedColumns() []column {
	fields := map[string]schema.Field{}
	for _, field := range w.container.Fields {
		fields[field.Name] = field
	}
	columns := lists.Map(w.fields, func(name string) column { return column{name: name, typ: fields[name].Type} })
	addOwn := func(own column) {
		for slices.ContainsFunc(w.fields, func(field string) bool { return strings.EqualFold(field, own.name) }) {
			own.name = "_" + own.name
		}
		columns = append(columns, own)
	}
	if w.placed {
		addOwn(column{name: "_file", typ: schema.Text})
		addOwn(column{name: "_line", typ: schema.Integer})
	}
	if w.hasBrokenLines() {
		addOwn(column{name: "_broken_line", typ: schema.Text})
	}
	addOwn(column{name: "_failed_checks", typ: schema.Text, isList: true})
	return columns
}

// Finish puts the files in their places. split is nil unless passed rows are wanted.
// Their file comes last, so that a program which finds it also finds the other.
func (w *Writer) Finish(ctx context.Context, split *scan.Split) error {
	passed := w.passed
	if split != nil && split.Refusal() != nil {
		passed = nil
	}
	if err := cmp.Or(w.failed.finish(ctx), passed.finish(ctx)); err != nil {
		return err
	}
	if err := w.failed.publish(); err != nil {
		return err
	}
	if split != nil {
		w.output.setNotes(w.container.Name, w.notes(split))
	}
	return passed.publish()
}

func (w *Writer) notes(split *scan.Split) (notes []string) {
	name := w.container.Name
	if split.Refusal() != nil {
		return []string{fmt.Sprintf("Wrote no passed rows of %s, because of its error.", name)}
	}
	if checks := split.Blameless(); len(checks) > 0 {
		note := fmt.Sprintf("%s failed as a whole, which holds back no row: %s.", name, strings.Join(checks, ", "))
		notes = append(notes, note)
	}
	if split.IsUnjudged() {
		notes = append(notes, fmt.Sprintf("No check judged the rows of %s one by one.", name))
	}
	if w.dropped > 0 {
		failing := console.Count(w.dropped, "failing row")
		notes = append(notes, fmt.Sprintf("Left out %s of %s; --failed-rows keeps them.", failing, name))
	}
	return notes
}

// Close removes what is temporary or unfinished.
func (w *Writer) Close() error { return errors.Join(w.failed.Close(), w.passed.Close()) }
