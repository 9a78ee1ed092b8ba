package files

import (
	"context"
	"slices"
	"sync"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/sql/local"
)

// batchBytes ends a batch early, so that one of very long records does not fill memory.
const batchBytes = 16 << 20

// pass is one reading of a feed. Its threads take turns to cut a chunk off the files, and parse side by side.
type pass struct {
	*feed
	ctx   context.Context
	steps []step
	// line and file are the vectors that take those, or -1.
	line, file int
	damage     *damage

	turn    sync.Mutex
	next    int
	current *openFile
	// parsing counts the threads that hold a chunk.
	parsing int
	// cutShort means that the end of a file was left unread.
	cutShort bool
}

// openFile is a file that is being read.
type openFile struct {
	*textFile
	path   []byte
	syntax record.Syntax
	// places has an entry for each of the pass's steps.
	places []place
	want   record.Want
}

// Close implements local.Pass.
func (p *pass) Close() {
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.current != nil {
		p.current.close()
	}
}

// take gives a thread its next chunk, and no file when there is none left.
func (p *pass) take(buffer *[]byte, hadChunk bool) (*openFile, record.Chunk, error) {
	p.turn.Lock()
	defer p.turn.Unlock()
	if hadChunk {
		p.parsing--
	}
	for p.current != nil || p.next < len(p.files) {
		file, chunk, err := p.advance(buffer)
		switch {
		case p.ctx.Err() != nil:
			return nil, chunk, p.ctx.Err()
		case problem.Is(err, problem.Unreadable):
			p.damage.addFile(p.files[p.next-1].Path, err)
		case err != nil:
			return nil, chunk, err
		case file != nil:
			p.parsing++
			return file, chunk, nil
		}
	}
	if p.parsing == 0 && !p.cutShort {
		p.damage.markComplete()
	}
	return nil, record.Chunk{}, nil
}

// advance reads on in the current file, or in the next. It gives no file for one that is empty.
func (p *pass) advance(buffer *[]byte) (file *openFile, chunk record.Chunk, err error) {
	if p.current == nil {
		p.next++
		if p.current, err = p.openNext(p.files[p.next-1], buffer); p.current == nil {
			return nil, chunk, err
		}
	}
	file = p.current
	if chunk, err = file.Next(file.syntax, buffer); err == nil && chunk.Last {
		err = file.checkUntouched()
	}
	pastBound := p.lastLine > 0 && chunk.Line > p.lastLine
	if p.cutShort = p.cutShort || pastBound; err != nil || chunk.Last || pastBound {
		file.close()
		p.current = nil
	}
	return file, chunk, err
}

func (p *pass) openNext(file schema.File, buffer *[]byte) (*openFile, error) {
	l := p.layoutOf(file)
	if !p.reader.storage.Unchanged(file) { // its columns may have moved
		var err error
		if l, err = p.reader.detect(p.ctx, file, buffer); err != nil {
			return nil, err
		}
	}
	width := len(l.names())
	if width == 0 {
		return nil, nil
	}
	text, err := p.reader.open(p.ctx, file, l)
	if err != nil {
		return nil, err
	}
	open := &openFile{textFile: text, path: []byte(file.Path), syntax: l.syntax(), want: record.Want{Width: width}}
	all := placesIn(file, l, p.index)
	for _, s := range p.steps {
		open.places = append(open.places, all[s.field])
		open.want.Cells = max(open.want.Cells, all[s.field].column+1)
	}
	return open, nil
}

// checkUntouched fails when a file was written over while it was read. One that only grew is sound.
func (f *textFile) checkUntouched() error {
	now, err := f.handle.Stat()
	if err == nil && now.Size() <= f.info.Size() && !isAsListed(now, fileOf("", f.info)) {
		return problem.New(problem.Unreadable, "it was written over while it was being read").
			WithCure("run again, and have its writer rename a finished file into place")
	}
	return nil
}

// Filler implements local.Pass.
func (p *pass) Filler() local.Filler {
	return (&thread{pass: p, nulls: p.container.Settings.NullValues, steps: slices.Clone(p.steps)}).fill
}

// thread is the state of one of a pass's threads.
type thread struct {
	*pass
	nulls  nullValues
	steps  []step
	buffer []byte
	open   *openFile
	read   record.Reader
	record record.Record
}

func (t *thread) fill(vectors []local.Vector) (rows int, err error) {
	for i := range t.steps {
		t.steps[i].bind(vectors)
	}
	for bytes := 0; rows < local.BatchRows && bytes < batchBytes; {
		if t.open == nil || !t.read(&t.record) {
			var chunk record.Chunk
			if t.open, chunk, err = t.take(&t.buffer, t.open != nil); t.open == nil {
				return rows, err
			}
			t.read, bytes = t.open.syntax.Read(chunk, t.open.want), bytes+len(chunk.Data)*min(rows, 1)
			continue
		}
		if t.record.Broken != "" {
			t.damage.addRow(source.BrokenRow{File: string(t.open.path), Line: t.record.Line, Cause: t.record.Broken})
			continue
		}
		if t.line >= 0 {
			vectors[t.line].SetInt(rows, t.record.Line)
		}
		if t.file >= 0 {
			vectors[t.file].SetText(rows, t.open.path)
		}
		for i := range t.steps {
			s, cell := &t.steps[i], t.open.places[i].cell(&t.record)
			if (t.nulls != nil || !s.convertCommon(cell.Text, rows)) && !t.convert(s, *cell, rows) {
				return 0, errOutgrown
			}
		}
		rows++
	}
	return rows, nil
}
