package failedrows

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

// encoder writes one format.
type encoder interface {
	add(values []schema.Value) error
	finish(ctx context.Context) error
	io.Closer
}

// pendingFile is one container's file in one folder. It has a name of its own until it is published.
type pendingFile struct {
	File
	folder    *folder
	container string
	out       *os.File
	// encoder is nil once the file is whole.
	encoder encoder
}

func (f *folder) create(container string, columns []column, engine *local.Engine) (file *pendingFile, err error) {
	file = &pendingFile{File: File{Adjective: f.kind.adjective}, folder: f, container: container}
	if file.Path, err = f.reserve(container); err != nil {
		return nil, err
	}
	if file.out, err = os.OpenFile(file.Path+unfinished, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, f.explain(err)
	}
	switch {
	case f.format == Parquet:
		var spool *parquetFile
		if spool, err = newParquet(file.out, columns, engine); err == nil {
			file.encoder = spool
		}
	case f.kind == failedRows:
		file.encoder = newSpreadsheet(file.out, columns)
	default:
		file.encoder = newCSV(file.out)
		err = file.encoder.add(lists.Map(columns, func(c column) schema.Value { return schema.TextValue(c.name) }))
	}
	if err != nil {
		return nil, f.explain(errors.Join(err, file.Close()))
	}
	return file, nil
}

func (p *pendingFile) add(values []schema.Value) error {
	p.Rows++
	return p.folder.explain(p.encoder.add(values))
}

// replaceWith makes the finished file at path this one.
func (p *pendingFile) replaceWith(path string, rows int64) error {
	err := errors.Join(p.encoder.Close(), move(path, p.out))
	p.Rows, p.encoder = rows, nil
	return p.folder.explain(err)
}

// finish writes what is left. Like publish and Close, it does nothing for nil.
func (p *pendingFile) finish(ctx context.Context) (err error) {
	if p == nil {
		return nil
	}
	if p.encoder != nil {
		err = p.encoder.finish(ctx)
	}
	return p.folder.explain(errors.Join(err, p.out.Close()))
}

func (p *pendingFile) publish() error {
	if p == nil {
		return nil
	}
	return p.folder.explain(p.folder.publish(p.container, p.File))
}

// Close removes what is temporary or unfinished.
func (p *pendingFile) Close() (err error) {
	if p == nil {
		return nil
	}
	if p.encoder != nil {
		err = p.encoder.Close()
	}
	_ = p.out.Close() // finish has closed it, or else it is about to go
	return errors.Join(err, remove(p.out.Name()))
}
