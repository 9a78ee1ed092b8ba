package files

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"unsafe"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/grid"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/sql/local"
)

// copyText reads the cells of text files as they were written. For a Parquet file it feeds the kept ones to the engine.
func (s *session) copyText(ctx context.Context, o *opened, request source.CopyRequest) (string, error) {
	copying := &textCopy{feed: o.feed, fields: o.topLevelFields(), keep: request.Keep}
	if !request.Parquet {
		p := copying.open(ctx, nil)
		defer p.Close()
		for reader := p.newReader(); ; {
			if more, err := reader.nextKept(); !more {
				return "", err
			}
		}
	}
	columns := make([]string, len(copying.fields))
	for i, field := range copying.fields {
		columns[i] = "c" + strconv.Itoa(i) + " AS " + local.Name(o.Fields[field].Name)
	}
	query := "SELECT " + strings.Join(columns, ", ") + " FROM " + s.conn.Attach(copying).SQL
	return s.conn.WriteParquet(ctx, query, false, o.RowBytes)
}

// textCopy is the local.Feed of the kept rows of text files, with a column of text for each of some fields.
type textCopy struct {
	feed   *feed
	fields []int
	keep   func(*source.StoredRow) (bool, error)
}

// Shape implements local.Feed.
func (c *textCopy) Shape() ([]local.Column, int64) {
	columns := make([]local.Column, len(c.fields))
	for i := range columns {
		columns[i] = local.Column{Name: "c" + strconv.Itoa(i), Type: schema.Text}
	}
	_, rows := c.feed.Shape()
	return columns, rows
}

// Open implements local.Feed.
func (c *textCopy) Open(ctx context.Context, wanted []int) (local.Pass, error) {
	return c.open(ctx, wanted), nil
}

func (c *textCopy) open(ctx context.Context, wanted []int) *copyPass {
	p := &pass{feed: c.feed, ctx: ctx, needsText: true, damage: &damage{spoiled: &c.feed.spoiled}}
	p.steps = lists.Map(c.fields, func(field int) step { return step{field: field} })
	c.feed.mu.Lock()
	defer c.feed.mu.Unlock()
	c.feed.latest = p.damage
	return &copyPass{pass: p, wanted: wanted, keep: c.keep}
}

// copyPass is one reading of a textCopy.
type copyPass struct {
	*pass
	wanted []int
	keep   func(*source.StoredRow) (bool, error)
}

// Filler implements local.Pass.
func (p *copyPass) Filler() local.Filler { return p.newReader().fill }

// storedReader is the state of one of a copyPass's threads.
type storedReader struct {
	*copyPass
	buffer []byte
	open   *openFile
	read   record.Reader
	record record.Record
	// unseen is the part of the chunk that follows the last broken line.
	unseen record.Chunk
	row    source.StoredRow
}

func (p *copyPass) newReader() *storedReader {
	r := &storedReader{copyPass: p}
	r.row.Value = r.value
	return r
}

// cell gives one of the record's cells. It is missing only if nothing at all was written, not even a pair of quotes.
func (r *storedReader) cell(i int) (text []byte, isMissing bool) {
	cell := r.open.places[i].cell(&r.record)
	return cell.Text, cell.IsNull() && cell.Kind != record.Quoted
}

func (r *storedReader) value(i int) schema.Value {
	text, isMissing := r.cell(i)
	if isMissing {
		return schema.Value{}
	}
	// A copy of each cell would double the time.
	return schema.TextValue(unsafe.String(unsafe.SliceData(text), len(text)))
}

func (r *storedReader) fill(vectors []local.Vector) (rows int, err error) {
	for size := 0; rows < local.BatchRows && size < batchBytes; rows++ {
		if more, err := r.nextKept(); !more {
			return rows, err
		}
		for vector, i := range r.wanted {
			text, isMissing := r.cell(i)
			if size += len(text); isMissing {
				vectors[vector].SetNull(rows)
			} else {
				vectors[vector].SetText(rows, text)
			}
		}
	}
	return rows, nil
}

// nextKept reads up to the next record that is kept, and is false at the end of the files or at an error.
func (r *storedReader) nextKept() (bool, error) {
	for {
		if r.open == nil || !r.read(&r.record) {
			next, err := r.take(&r.buffer, piece{file: r.open})
			if r.open, r.unseen = next.file, next.text; r.open == nil {
				return false, err
			}
			r.read, r.row.File = untrimmed(r.open.syntax).Read(r.unseen), string(r.open.path)
			continue
		}
		r.row.Line, r.row.Broken, r.row.Text = r.record.Line, r.record.Broken, ""
		if r.row.Broken != "" {
			r.damage.addRow(source.BrokenRow{File: r.row.File, Line: r.row.Line, Cause: r.row.Broken})
			r.row.Text = string(r.brokenText())
		}
		if kept, err := r.keep(&r.row); err != nil || kept && r.row.Broken == "" {
			return err == nil, err
		}
	}
}

func untrimmed(syntax record.Syntax) record.Syntax {
	body, isTable := syntax.(grid.Body)
	if !isTable {
		return syntax
	}
	table := *body.Table
	table.Padding, body.Table = nil, &table
	return body
}

// brokenText gives what the file holds where the broken record is.
func (r *storedReader) brokenText() []byte {
	switch l := r.layoutOf(r.byPath[r.row.File]); {
	case l.Table != nil && l.Dialect == nil: // a sheet
		return bytes.Join(lists.Map(r.record.Cells, func(cell record.Cell) []byte { return cell.Text }), []byte("\t"))
	case l.Records != "":
		return r.brokenItem()
	}
	r.skipTo(r.record.Line)
	text := r.unseen.Data
	r.skipTo(r.record.LastLine + 1)
	return bytes.TrimRight(text[:len(text)-len(r.unseen.Data)], "\r\n")
}

func (r *storedReader) skipTo(line int64) {
	for ; r.unseen.Line < line; r.unseen.Line++ {
		_, r.unseen.Data = record.NextLine(r.unseen.Data, true)
	}
}

// brokenItem finds the next broken item of a JSON document, whose unfolded copy has a line number and an
// item on each line.
func (r *storedReader) brokenItem() []byte {
	for len(r.unseen.Data) > 0 {
		var line []byte
		line, r.unseen.Data = record.NextLine(r.unseen.Data, false)
		if _, item, _ := bytes.Cut(line, []byte(" ")); !bytes.HasPrefix(item, []byte("{")) || !json.Valid(item) {
			return item
		}
	}
	return nil
}
