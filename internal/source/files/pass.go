package files

import (
	"context"
	"sync"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/record"
)

// pass is one reading of a feed. Its threads take turns to cut a chunk off the files, and parse side by side.
type pass struct {
	*feed
	ctx   context.Context
	steps []step
	// line and file are the vectors that take those, or -1.
	line, file int
	damage     *damage
	expected   expectation
	// needsText keeps a pass that reads the chunks by itself away from the cache.
	needsText bool

	turn    sync.Mutex
	next    int
	current *openFile
	// parsing counts the threads that hold a chunk.
	parsing int
	// cutShort means that the end of a file was left unread, and parsed that a file did not come from the cache.
	cutShort, parsed bool
}

// openFile is a file that is being read.
type openFile struct {
	// textFile is nil for a file that is read from the cache.
	*textFile
	path   []byte
	syntax record.Syntax
	// places has an entry for each of the pass's steps. The first cells of a record hold all that they need.
	places []place
	cells  int
	// cached is set for a file that is read from the cache, or written to it. taken counts the chunks read from there.
	cached *cachedFile
	taken  int
}

// piece is one chunk of a file. The zero piece is none.
type piece struct {
	file *openFile
	text record.Chunk
	// cached is set where the file's is.
	cached *cachedChunk
}

func (p piece) size() int {
	if p.cached != nil {
		return p.cached.size
	}
	return len(p.text.Data)
}

// next gives the file's next chunk. Of a cached one, the text has no data.
func (f *openFile) next(buffer *[]byte) (piece, error) {
	if f.textFile == nil {
		cached := f.cached.chunks[f.taken]
		f.taken++
		return piece{f, record.Chunk{Line: cached.line, Last: f.taken == len(f.cached.chunks)}, cached}, nil
	}
	chunk, err := f.Next(f.syntax, buffer)
	if err == nil && chunk.Last {
		err = f.checkUntouched()
	}
	next := piece{file: f, text: chunk}
	if err == nil && f.cached != nil {
		next.cached = f.cached.addChunk(chunk)
	}
	return next, err
}

func (f *openFile) close() {
	if f.textFile != nil {
		f.textFile.close()
	}
}

// Close implements local.Pass.
func (p *pass) Close() {
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.current != nil {
		p.current.close()
	}
}

// take gives a thread its next piece for the one that it has finished, and none when there is none left.
func (p *pass) take(buffer *[]byte, finished piece) (piece, error) {
	p.turn.Lock()
	defer p.turn.Unlock()
	if file := finished.file; file != nil {
		if p.parsing--; file.textFile != nil && file.cached != nil {
			p.cache.endChunk(file.cached)
		}
	}
	for p.current != nil || p.next < len(p.files) {
		next, err := p.advance(buffer)
		switch {
		case p.ctx.Err() != nil:
			return piece{}, p.ctx.Err()
		case problem.Is(err, problem.Unreadable):
			p.damage.addFile(p.files[p.next-1].Path, err)
		case err != nil:
			return piece{}, err
		case next.file != nil:
			p.parsing++
			return next, nil
		}
	}
	if p.parsing == 0 && !p.cutShort && p.damage.markComplete() && p.parsed {
		p.parsedPasses.Add(1)
	}
	return piece{}, nil
}

// advance reads on in the current file, or in the next. It gives no piece of one that is empty.
func (p *pass) advance(buffer *[]byte) (next piece, err error) {
	if p.current == nil {
		p.next++
		if p.current, err = p.openNext(p.files[p.next-1], buffer); p.current == nil {
			return piece{}, err
		}
	}
	next, err = p.current.next(buffer)
	pastBound := p.lastLine > 0 && next.text.Line > p.lastLine
	if p.cutShort = p.cutShort || pastBound; err != nil || next.text.Last || pastBound {
		p.current.close()
		p.current = nil
	}
	return next, err
}

func (p *pass) openNext(file schema.File, buffer *[]byte) (_ *openFile, err error) {
	l, unchanged := p.layoutOf(file), p.reader.storage.Unchanged(file)
	if !unchanged { // its columns may have moved
		if l, err = p.reader.detect(p.ctx, file, buffer); err != nil {
			return nil, err
		}
	}
	width := len(l.names())
	if width == 0 {
		return nil, nil
	}
	open, all := &openFile{path: []byte(file.Path)}, placesIn(file, l, p.index)
	for _, s := range p.steps {
		open.places, open.cells = append(open.places, all[s.field]), max(open.cells, all[s.field].column+1)
	}
	key, usesCache := cacheKeyOf(file, l), unchanged && !p.needsText
	cached := p.cache.find(key)
	if usesCache && cached != nil && cached.columns.holds(open.places) {
		open.cached = cached
		p.damage.addRows(cached.damage.snapshot())
		return open, nil
	}
	if open.textFile, err = p.reader.open(p.ctx, file, l); err != nil {
		return nil, err
	}
	open.syntax, p.parsed = p.skips.watch(l.syntax(), p.container.Name, file.Path), true
	columns, count := p.columnsToCache(all, width, open.Direct && l.Table != nil)
	if usesCache && columns != nil && (cached == nil || !cached.columns.contains(columns)) {
		if open.cached = p.cache.begin(key, columns, open.info.Size()*int64(count)/int64(width)); open.cached != nil {
			open.cells = max(open.cells, columns.span())
		}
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
