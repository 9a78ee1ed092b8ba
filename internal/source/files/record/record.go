// Package record is what all readers of text have in common: records, and text cut into chunks of whole
// records that can be parsed side by side.
package record

import "bytes"

// Limits on what a file may hold, set above what people really bring.
const (
	MaxBytes  = 64 << 20 // of one record
	MaxFields = 16_384
)

// Kind says how a cell was written.
type Kind uint8

// The kinds of cell.
const (
	Plain   Kind = iota
	Quoted       // between quotes in delimited text
	String       // a JSON string, which is a value even when it is empty
	Native       // a number, time or boolean that its file marks as one, in canonical spelling
	Object       // JSON text
	Array        // JSON text
	Spanned      // empty, because the cell to its left is merged over it
	Comment      // a whole line that its syntax knows to be no record
)

// Cell is one value as its file holds it. The zero Cell is NULL.
type Cell struct {
	Text []byte
	Kind Kind
}

// IsNull reports whether the cell holds nothing.
func (c Cell) IsNull() bool { return len(c.Text) == 0 && c.Kind != String }

// IsBlank reports whether the cell holds nothing but white space.
func (c Cell) IsBlank() bool { return len(Trim(c.Text)) == 0 }

// Trim drops the white space round a text.
func Trim(text []byte) []byte {
	if n := len(text); n > 0 && text[0]-'!' <= '~'-'!' && text[n-1]-'!' <= '~'-'!' {
		return text
	}
	return bytes.TrimSpace(text)
}

// Record is one row. Its cells are valid until the next is read.
type Record struct {
	// Line is where the record starts, counted from 1, and LastLine where it ends.
	Line, LastLine int64
	Cells          []Cell
	// Width counts the record's cells, which may be more than were asked for.
	Width int
	// Broken says why the line is no record, without any of its text.
	Broken string
}

// Clone makes a record that outlasts its reader.
func (r *Record) Clone() Record {
	clone := *r
	clone.Cells = make([]Cell, len(r.Cells))
	for i, cell := range r.Cells {
		clone.Cells[i] = Cell{bytes.Clone(cell.Text), cell.Kind}
	}
	return clone
}

// Filled counts the cells that are not blank.
func (r *Record) Filled() int {
	filled := 0
	for _, cell := range r.Cells {
		if !cell.IsBlank() {
			filled++
		}
	}
	return filled
}

// Chunk is valid UTF-8 that holds whole records.
type Chunk struct {
	Data []byte
	Line int64 // of its first byte
	// Last marks the end of the file. Such a chunk holds at least the file's last TailBytes.
	Last bool
}

// Syntax is one way of writing records as text.
type Syntax interface {
	// Cut returns the end of the last record that ends within data[:limit], or 0. It may look at the rest of
	// data, and with final it must not wait for more.
	Cut(data []byte, limit int, final bool) int
	Read(chunk Chunk) Reader
}

// Reader sets the next record of a chunk, and is false after the last.
type Reader func(into *Record) bool

// Head gives copies of the first records of a chunk.
func Head(syntax Syntax, chunk Chunk, most int) []Record {
	var (
		records []Record
		current Record
	)
	for next := syntax.Read(chunk); len(records) < most && next(&current); {
		records = append(records, current.Clone())
	}
	return records
}

// Lines is the Cut of a syntax whose records are single lines.
type Lines struct{}

// Cut implements Syntax.
func (Lines) Cut(data []byte, limit int, _ bool) int { return LastLineEnd(data, 0, limit) }

// LastLineEnd returns the place after the last line end within data[from:limit], or from when there is none.
func LastLineEnd(data []byte, from, limit int) int {
	for i := limit - 1; i >= from; i-- {
		if data[i] == '\n' || data[i] == '\r' && (i+1 == len(data) || data[i+1] != '\n') {
			return i + 1
		}
	}
	return from
}

// NextLine splits off the first line. Unless the data has a lone carriage return, only a line feed ends one.
func NextLine(data []byte, loneReturns bool) (line, rest []byte) {
	var end int
	if loneReturns {
		end = bytes.IndexAny(data, "\r\n")
	} else {
		end = bytes.IndexByte(data, '\n')
	}
	switch {
	case end < 0:
		return data, nil
	case data[end] == '\r' && end+1 < len(data) && data[end+1] == '\n':
		return data[:end], data[end+2:]
	case end > 0 && data[end-1] == '\r':
		return data[:end-1], data[end+1:]
	}
	return data[:end], data[end+1:]
}

// LoneReturns counts the carriage returns that end a line by themselves.
func LoneReturns(data []byte) int {
	count := 0
	for {
		i := bytes.IndexByte(data, '\r')
		if i < 0 {
			return count
		}
		if data = data[i+1:]; len(data) == 0 || data[0] != '\n' {
			count++
		}
	}
}

// CountLines counts line ends of all three kinds.
func CountLines(data []byte) int64 { return int64(bytes.Count(data, []byte{'\n'}) + LoneReturns(data)) }
