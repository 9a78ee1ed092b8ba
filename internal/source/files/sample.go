package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/grid"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// The bounds of the sample from which types are worked out.
const (
	sampledFiles   = 24
	sampledLayouts = 200
	// A text that is longer than its first chunk is sampled in windows spread over it. Several files share them, since
	// the sample is taken again whenever one arrives.
	windows     = 48
	minWindows  = 3
	windowBytes = 8 << 10
	// One that is short, or can only be read from its start, gives some records of each of its first chunks: those
	// at the chunk's head, then one run in every few. Sorted data has whole stretches that are unlike its start.
	sampledChunks = 96
	headRecords   = 100
	runRecords    = 7
	runsApart     = 16
)

// sampler tallies the values of a pattern's fields.
type sampler struct {
	*inspection
	tallies []value.Tally
	// counted marks the fields to tally.
	counted []bool
	nulls   nullValues
	// partial means that some records were not seen.
	partial bool
	// windows is each file's share of them.
	windows        int64
	records, bytes int64
	// footerRows counts the notes below the last file that was sampled to its end.
	footerRows *int
}

// sampleTypes decides each field's format from a sample. Only where that leaves a field without a value, or in
// doubt, are the files read in full.
func (in *inspection) sampleTypes(ctx context.Context) error {
	s := &sampler{inspection: in, tallies: make([]value.Tally, len(in.Fields)), nulls: in.container.Settings.NullValues}
	s.counted = slices.Repeat([]bool{true}, len(in.Fields))
	whole := in.whole()
	chosen := in.spread(whole)
	s.partial, s.windows = len(chosen) < len(whole), int64(max(minWindows, windows/len(chosen)))
	if err := s.read(ctx, chosen, s.sample); err != nil {
		return err
	}
	in.RowBytes = s.bytes / max(s.records, 1)
	in.show(chosen, s.footerRows)
	s.decide()
	for i, format := range in.Formats {
		if s.counted[i] = s.partial && (format.Unseen || format.Doubt != ""); s.counted[i] {
			s.tallies[i] = value.Tally{}
		}
	}
	if slices.Contains(s.counted, true) {
		if err := s.read(ctx, whole, s.all); err != nil {
			return err
		}
		s.decide()
	}
	in.showFormats()
	return nil
}

// spread picks files from all over a pattern and one of each layout, and ends with the newest.
func (in *inspection) spread(files []schema.File) []schema.File {
	newest := 0
	for i, file := range files {
		if !file.Modified.Before(files[newest].Modified) {
			newest = i
		}
	}
	var chosen []schema.File
	seen, step := map[*layout]bool{}, (len(files)+sampledFiles-1)/sampledFiles
	for i, file := range files {
		if l := in.layoutOf(file); i != newest && (i%step == 0 || !seen[l] && len(seen) < sampledLayouts) {
			chosen, seen[l] = append(chosen, file), true
		}
	}
	return append(chosen, files[newest])
}

// tallying counts the records of a chunk that it is told to take, by their numbers there.
type tallying func(chunk record.Chunk, takes func(n int) bool)

func everyRecord(int) bool { return true }

func someRecords(n int) bool { return n < headRecords || n/runRecords%runsApart == 0 }

func (s *sampler) read(
	ctx context.Context, files []schema.File, how func(context.Context, *textFile, record.Syntax, tallying) error,
) error {
	for _, file := range files {
		l := s.layoutOf(file)
		if len(l.names()) == 0 {
			continue
		}
		err := s.holding(ctx, []schema.File{file}, func() error {
			text, err := s.open(ctx, file, l)
			if err != nil {
				return err
			}
			defer text.close()
			syntax := l.syntax()
			return how(ctx, text, syntax, s.tallying(file, l, syntax))
		})
		if err := s.blame(ctx, file, err); err != nil {
			return err
		}
	}
	return nil
}

func (s *sampler) tallying(file schema.File, l *layout, syntax record.Syntax) tallying {
	places := slices.DeleteFunc(placesIn(file, l, &s.index), func(p place) bool { return !s.counted[p.field] })
	var current record.Record
	return func(chunk record.Chunk, takes func(int) bool) {
		if body, ok := syntax.(grid.Body); ok && chunk.Last {
			_, rows := body.Footer(chunk)
			s.footerRows = &rows
		}
		next := syntax.Read(chunk)
		for n := 0; next(&current); n++ {
			if current.Broken != "" || !takes(n) {
				continue
			}
			s.records++
			for _, p := range places {
				cell := *p.cell(&current)
				if s.bytes += int64(len(cell.Text)) + 1; !s.nulls.holds(cell) {
					s.tallies[p.field].Add(cell)
				}
			}
		}
	}
}

func (s *sampler) all(ctx context.Context, text *textFile, syntax record.Syntax, tally tallying) error {
	for ctx.Err() == nil {
		chunk, err := text.Next(syntax, &s.buffer)
		if err != nil {
			return err
		}
		if tally(chunk, everyRecord); chunk.Last {
			break
		}
	}
	return ctx.Err()
}

func (s *sampler) sample(ctx context.Context, text *textFile, syntax record.Syntax, tally tallying) error {
	for i := 0; i < sampledChunks && ctx.Err() == nil; i++ {
		chunk, err := text.Next(syntax, &s.buffer)
		switch {
		case err != nil:
			return err
		case chunk.Last && i == 0:
			tally(chunk, everyRecord)
			return nil
		}
		s.partial = true
		inWindows := !chunk.Last && text.Direct &&
			text.info.Size() > 2*s.windows*windowBytes+record.TailBytes+int64(len(chunk.Data))
		// With the fewest windows this is one of many files, whose windows also cover the rest of this chunk.
		if inWindows && s.windows == minWindows {
			head := chunk.Data[:record.LastLineEnd(chunk.Data, 0, min(len(chunk.Data), record.TailBytes))]
			if bytes.Count(head, []byte("\n")) > headRecords {
				chunk.Data = head
			}
		}
		if tally(chunk, someRecords); chunk.Last {
			return nil
		}
		if inWindows {
			return s.sampleWindows(text, int64(len(chunk.Data)), tally)
		}
	}
	return ctx.Err()
}

// sampleWindows reads whole lines from windows that are spread from an offset to the end. A window that opens
// within quotes begins with broken records, which are not counted.
func (s *sampler) sampleWindows(text *textFile, from int64, tally tallying) error {
	const pastTitles = 1 << 40
	size := max(windowBytes, min(8*s.bytes/max(s.records, 1), record.TailBytes))
	for i := int64(1); i <= s.windows; i++ {
		if i == s.windows {
			size = record.TailBytes
		}
		window := slices.Grow(s.buffer[:0], int(size))[:size]
		n, err := text.handle.ReadAt(window, from+(text.info.Size()-size-from)*i/s.windows)
		if err != nil && !errors.Is(err, io.EOF) {
			return fileError(err)
		}
		_, window = record.NextLine(window[:n], true)
		if i < s.windows {
			window = window[:record.LastLineEnd(window, 0, len(window))]
		}
		if utf8.Valid(window) { // else the scan, which knows the line, reports it
			tally(record.Chunk{Data: window, Line: pastTitles, Last: i == s.windows}, everyRecord)
		}
	}
	return nil
}

// decide sets the fields' types and formats from the tallies.
func (s *sampler) decide() {
	settings := s.container.Settings
	earlier := map[string]value.Format{}
	for i, format := range s.earlier.Formats {
		earlier[s.earlier.Fields[i].Name] = format
	}
	columns := make([]value.Column, len(s.Fields))
	for i, field := range s.Fields {
		columns[i] = value.Column{Name: field.Name, Tally: &s.tallies[i], Earlier: earlier[field.Name]}
	}
	for name, typ := range settings.Types {
		if field := s.index.match([]string{name})[0]; field >= 0 {
			columns[field].Fixed = typ
		}
	}
	habits := value.Habits{Order: settings.DateOrder, Separator: s.Shown.Separator, MarksText: s.Shown.Separator == ""}
	if settings.DecimalMark != "" {
		habits.Mark = settings.DecimalMark[0]
	}
	s.Formats = value.Decide(columns, habits)
	for i, format := range s.Formats {
		field := &s.Fields[i]
		field.Type, field.Untyped, field.Doubt, field.Scale = format.Type, format.Empty, format.Doubt, 0
		field.DecimalComma = format.Mark == ',' && format.Type.IsNumeric()
		if format.Type == schema.Time || format.Type == schema.Timestamp || format.Type == schema.TimestampTZ {
			field.Scale = 6
		}
	}
}

// place is where one field's cells are in a file: in a column, or the same for every record.
type place struct {
	field, column int
	constant      record.Cell
}

func (p *place) cell(r *record.Record) *record.Cell {
	if p.column < 0 {
		return &p.constant
	}
	return &r.Cells[p.column]
}

// placesIn gives the place of each of a pattern's fields in one of its files.
func placesIn(file schema.File, l *layout, index *fieldIndex) []place {
	places := make([]place, index.count)
	for field, column := range index.columnsOf(l.names()) {
		places[field] = place{field: field, column: column}
	}
	keys := pattern.Keys(file.Path)
	for i, field := range index.matchKeys(l, keys) {
		if field >= 0 {
			places[field].constant = record.Cell{Text: []byte(keys[i].Value)}
		}
	}
	return places
}

// nullValues are the texts that a person has said mean NULL.
type nullValues []string

func (n nullValues) holds(cell record.Cell) bool {
	for _, text := range n {
		if text == string(record.Trim(cell.Text)) {
			return true
		}
	}
	return false
}
