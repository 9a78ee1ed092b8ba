package files

import (
	"slices"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/sql/local"
)

// batchBytes ends a batch early, so that one of very long records does not fill memory.
const batchBytes = 16 << 20

// Filler implements local.Pass.
func (p *pass) Filler() local.Filler {
	t := &thread{pass: p, nulls: p.container.Settings.NullValues, steps: slices.Clone(p.steps)}
	t.codec = blockCodec{cache: p.cache, cachesValues: p.expected.rereads}
	return t.fill
}

// thread is the state of one of a pass's threads.
type thread struct {
	*pass
	nulls nullValues
	steps []step
	// piece is what the thread holds of a file. Either parser reads it, or unread has its cached blocks that are left.
	piece  piece
	buffer []byte
	parser record.BlockReader
	unread []*cachedBlock
	codec  blockCodec

	// These are kept only to be used again.
	values                                 []int64
	cachedValues                           []*cachedValues
	nullRows, longRows, otherRows, columns []int
}

func (t *thread) fill(vectors []local.Vector) (rows int, err error) {
	for i := range t.steps {
		t.steps[i].bind(vectors)
	}
	for bytes := 0; rows < local.BatchRows && bytes < batchBytes; {
		added := rowRange{first: rows}
		if len(t.unread) > 0 {
			if added.count = t.unread[0].rows; rows+added.count > local.BatchRows {
				break
			}
			err, t.unread = t.addCached(t.unread[0], vectors, added), t.unread[1:]
		} else if block := t.parser.Next(local.BatchRows - rows); block != nil {
			added.count = len(block.Lines)
			err = t.addParsed(block, vectors, added)
		} else {
			if err = t.nextPiece(); t.piece.file == nil {
				return rows, err
			}
			bytes += t.piece.size() * min(rows, 1)
		}
		if err != nil {
			return 0, err
		}
		rows += added.count
	}
	return rows, nil
}

func (t *thread) nextPiece() (err error) {
	if t.piece, err = t.take(&t.buffer, t.piece); t.piece.file == nil {
		return err
	}
	if file := t.piece.file; file.textFile == nil {
		t.unread = t.piece.cached.blocks
	} else {
		t.parser.Begin(file.syntax, t.piece.text, file.cells, t.addBroken)
	}
	return nil
}

func (t *thread) addBroken(r *record.Record) {
	file := t.piece.file
	row := source.BrokenRow{File: string(file.path), Line: r.Line, Cause: r.Broken}
	if t.damage.addRow(row); file.cached != nil {
		file.cached.damage.addRow(row)
	}
}

func (t *thread) addParsed(block *record.Block, vectors []local.Vector, rows rowRange) error {
	var cached *cachedBlock
	if t.piece.cached != nil {
		cached = t.codec.write(t.piece.cached, block, t.piece.file.cached.columns)
	}
	t.setPlaces(block.Lines, vectors, rows)
	for i, place := range t.piece.file.places {
		s, column := &t.steps[i], record.Column{}
		if place.column >= 0 {
			column = block.Column(place.column)
		} else {
			column = record.ConstantColumn(place.constant)
		}
		t.convertTexts(s, &column, rows)
		if err := t.addValues(s, &column, rows, cached, place.column); err != nil {
			return err
		}
	}
	return nil
}

// addValues converts the values of a column, and caches them if its block is cached.
func (t *thread) addValues(s *step, column *record.Column, rows rowRange, block *cachedBlock, number int) error {
	worst := t.convertValues(s, column, rows)
	if worst == outgrown {
		return errOutgrown
	}
	if worst == fits && block != nil {
		t.codec.writeValues(block, number, s, rows, t.nullRows)
	}
	return nil
}

func (t *thread) addCached(block *cachedBlock, vectors []local.Vector, rows rowRange) (err error) {
	var lines []int64
	if t.line >= 0 {
		if lines, err = t.codec.readLines(block); err != nil {
			return err
		}
	}
	t.setPlaces(lines, vectors, rows)
	places := t.piece.file.places
	t.columns, t.cachedValues = t.columns[:0], resized(t.cachedValues, len(places))
	for i, place := range places {
		s := &t.steps[i]
		t.cachedValues[i] = block.valuesOf(place.column, s.format)
		if place.column >= 0 && (s.wantsTexts() || t.cachedValues[i] == nil) {
			t.columns = append(t.columns, place.column)
		}
	}
	err = t.codec.open(block, t.columns)
	for i := 0; i < len(places) && err == nil; i++ {
		err = t.addCachedField(&t.steps[i], places[i], block, t.cachedValues[i], rows)
	}
	return err
}

func (t *thread) addCachedField(
	s *step, place place, block *cachedBlock, values *cachedValues, rows rowRange,
) (err error) {
	var column record.Column
	if place.column < 0 {
		column = record.ConstantColumn(place.constant)
	} else if values == nil || s.wantsTexts() {
		if column, err = t.codec.column(place.column); err != nil {
			return err
		}
	}
	if t.convertTexts(s, &column, rows); values != nil {
		return t.codec.readValues(values, s, rows)
	}
	return t.addValues(s, &column, rows, block, place.column)
}

// setPlaces sets the line and the file of some rows, where they are wanted.
func (t *thread) setPlaces(lines []int64, vectors []local.Vector, rows rowRange) {
	if t.line >= 0 {
		copy(vectors[t.line].Ints(rows.first, rows.count), lines)
	}
	if t.file >= 0 {
		vectors[t.file].RepeatText(rows.first, rows.count, t.piece.file.path)
	}
}
