package failedrows

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/sql/local"
)

// encoder writes one format. Each row ends in the names of the checks that it fails.
type encoder interface {
	add(values []schema.Value, checks []string) error
	finish(ctx context.Context) error
	io.Closer
}

// Writer takes one try at one container. Its file appears whole or not at all, and only if a row failed.
type Writer struct {
	folder    *Folder
	container schema.Container
	engine    *local.Engine

	// The rest is set by the first row.
	File
	out     *os.File
	encoder encoder
	fields  []string
	placed  bool
	values  []schema.Value
}

// Begin starts a container's file, in place of that of an earlier try. The caller closes the writer.
func (f *Folder) Begin(container schema.Container, engine *local.Engine) (*Writer, error) {
	return &Writer{folder: f, container: container, engine: engine}, f.withdraw(container.Name)
}

// Add writes a row.
func (w *Writer) Add(row scan.FailedRow) error {
	if w.encoder == nil {
		if err := w.start(row); err != nil {
			return err
		}
	}
	if !slices.EqualFunc(row.Row, w.fields, func(cell schema.Cell, field string) bool { return cell.Field == field }) {
		return fmt.Errorf("the failing rows of %q do not all have the same fields", w.container.Name)
	}
	w.values = w.values[:0]
	for _, cell := range row.Row {
		w.values = append(w.values, cell.Value)
	}
	if w.placed {
		w.values = append(w.values, schema.TextValue(row.File), schema.IntValue(row.Line))
	}
	w.Rows++
	return w.folder.explain(w.encoder.add(w.values, row.Checks))
}

func (w *Writer) start(first scan.FailedRow) (err error) {
	if w.Path, err = w.folder.reserve(w.container.Name); err != nil {
		return err
	}
	if w.out, err = os.OpenFile(w.Path+unfinished, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return w.folder.explain(err)
	}
	for _, cell := range first.Row {
		w.fields = append(w.fields, cell.Field)
	}
	w.placed = first.File != ""
	if w.folder.format == CSV {
		w.encoder = newCSV(w.out, w.columns())
		return nil
	}
	spool, err := newParquet(w.out, w.columns(), w.engine)
	if err == nil {
		w.encoder = spool
	}
	return w.folder.explain(err)
}

// columns are the container's fields, and then Assay's own under names that no field has.
func (w *Writer) columns() []schema.Field {
	types := map[string]schema.Type{}
	for _, field := range w.container.Fields {
		types[field.Name] = field.Type
	}
	var columns []schema.Field
	for _, name := range w.fields {
		columns = append(columns, schema.Field{Name: name, Type: types[name]})
	}
	addOwn := func(name string, typ schema.Type) {
		for slices.ContainsFunc(w.fields, func(field string) bool { return strings.EqualFold(field, name) }) {
			name = "_" + name
		}
		columns = append(columns, schema.Field{Name: name, Type: typ})
	}
	if w.placed {
		addOwn("_file", schema.Text)
		addOwn("_line", schema.Integer)
	}
	addOwn("_failed_checks", schema.Array)
	return columns
}

// Finish puts the file in its place.
func (w *Writer) Finish(ctx context.Context) error {
	if w.encoder == nil {
		return nil
	}
	if err := errors.Join(w.encoder.finish(ctx), w.out.Close()); err != nil {
		return w.folder.explain(err)
	}
	return w.folder.explain(w.folder.publish(w.container.Name, w.File))
}

// Close removes what is temporary or unfinished.
func (w *Writer) Close() (err error) {
	if w.encoder != nil {
		err = w.encoder.Close()
	}
	if w.out != nil {
		_ = w.out.Close() // Finish has closed it, or else it is about to go
		err = errors.Join(err, remove(w.out.Name()))
	}
	return err
}
