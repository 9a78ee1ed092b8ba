// Package delimited reads text whose cells are parted by a separator, and works out which one that is.
package delimited

import (
	"bytes"
	"math/bits"

	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// Dialect is one way of writing cells. It is a record.Syntax that gives every line, blank ones included.
type Dialect struct {
	// Separator is empty in a file of one column.
	Separator string `json:"separator,omitempty"`
	// Backslash means that a quote within quotes is written \" as well as "".
	Backslash bool `json:"backslash,omitempty"`
	// Aligned means that any run of spaces parts two cells. A record is then one line.
	Aligned bool `json:"aligned,omitempty"`
	// Gaps are the places, counted in characters, at which all aligned lines have a space between two cells.
	Gaps []int `json:"gaps,omitempty"`
}

const quote = '"'

// Cut implements record.Syntax. Only lines that hold a quote have to be parsed.
func (d Dialect) Cut(data []byte, limit int, final bool) int {
	if d.Aligned || bytes.IndexByte(data[:limit], quote) < 0 {
		return record.LastLineEnd(data, 0, limit)
	}
	p := parser{Dialect: d, final: final}
	var scratch record.Record
	var cells [512]record.Span
	maybeOrdinary := d.hasOrdinaryLines() && record.LoneReturns(bytes.TrimSuffix(data, []byte("\r"))) == 0
	for at := 0; ; {
		found := bytes.IndexByte(data[at:limit], quote)
		if found < 0 {
			return record.LastLineEnd(data, at, limit)
		}
		start := record.LastLineEnd(data, at, at+found)
		length, complete := 0, true
		if maybeOrdinary {
			length = d.ordinaryLength(data[start:], cells[:])
		}
		if length == 0 {
			length, complete = p.parse(data[start:], &scratch)
		}
		if at = start + length; !complete || at > limit {
			return start
		}
	}
}

// Read implements record.Syntax.
func (d Dialect) Read(chunk record.Chunk) record.Reader {
	if d.Aligned {
		return d.readAligned(chunk)
	}
	return newLineReader(d, chunk).next
}

// lineReader is a place in a chunk.
type lineReader struct {
	parser
	data, separator []byte
	at              int
	line            int64
	// hasQuotes and loneReturns are true of the whole chunk.
	hasQuotes, loneReturns bool
}

func newLineReader(d Dialect, chunk record.Chunk) *lineReader {
	return &lineReader{
		parser: parser{Dialect: d, final: true}, data: chunk.Data, separator: []byte(d.Separator), line: chunk.Line,
		hasQuotes: bytes.IndexByte(chunk.Data, quote) >= 0, loneReturns: record.LoneReturns(chunk.Data) > 0,
	}
}

func (r *lineReader) next(into *record.Record) bool {
	data := r.data[r.at:]
	if len(data) == 0 {
		return false
	}
	into.Line, into.LastLine, into.Broken = r.line, r.line, ""
	text, rest := record.NextLine(data, r.loneReturns)
	if len(r.separator) != 1 || len(text) > record.MaxFields || r.hasQuotes && bytes.IndexByte(text, quote) >= 0 {
		length, _ := r.parse(data, into)
		if length > len(data)-len(rest) {
			into.LastLine += record.CountLines(bytes.TrimRight(data[:length], "\r\n"))
		}
		rest = data[length:]
	} else {
		into.Cells = split(into.Cells[:0], text, r.separator[0])
		into.Width = len(into.Cells)
	}
	r.at, r.line = len(r.data)-len(rest), into.LastLine+1
	return true
}

// split parts a line without quotes, looking at eight bytes at a time.
func split(cells []record.Cell, line []byte, separator byte) []record.Cell {
	start, i := 0, 0
	for pattern := everyByte * uint64(separator); i+8 <= len(line); i += 8 {
		for hits := matchesInWord(line[i:], pattern); hits != 0; hits &= hits - 1 {
			end := i + bits.TrailingZeros64(hits)
			cells, start = append(cells, record.Cell{Text: line[start:end]}), end+1
		}
	}
	for ; i < len(line); i++ {
		if line[i] == separator {
			cells, start = append(cells, record.Cell{Text: line[start:i]}), i+1
		}
	}
	return append(cells, record.Cell{Text: line[start:]})
}

// parser reads any record, a cell at a time.
type parser struct {
	Dialect
	// final means that no text follows the data.
	final bool
	// oddities counts the quotes that were not where the dialect has them.
	oddities  int
	unescaped []byte
	// oneLine means that no cell of the record at hand may run over several lines.
	oneLine bool
}

// ending is how a quoted cell ends.
type ending int

const (
	closed   ending = iota
	stray           // a quote on its first line is followed by more text
	unclosed        // nothing closes it
	unknown         // the data ends first
)

// parse reads the record at the start of data, and gives its length with its line end.
func (p *parser) parse(data []byte, into *record.Record) (length int, complete bool) {
	p.oneLine = false
	length, complete = p.parseCells(data, into)
	if complete && p.swallowsRecords(data[:length], into.Width) {
		p.oneLine = true
		return p.parseCells(data, into)
	}
	return length, complete
}

// swallowsRecords recognises two lone quotes, such as marks for inches, with whole records between them. The lines
// at both ends then have a record's cells when quotes are ignored. A real cell may well hold commas, so with any
// separator but the tab, those cells must also be alike from line to line.
func (p *parser) swallowsRecords(text []byte, width int) bool {
	const maxLineEndLength = len("\r\n")
	if width < 2 || !hasLineEnd(text[:max(0, len(text)-maxLineEndLength)]) {
		return false
	}
	text = bytes.TrimRight(text, "\r\n")
	firstLine, _ := record.NextLine(text, true)
	lastLine, separator := text[bytes.LastIndexAny(text, "\r\n")+1:], []byte(p.Separator)
	if bytes.Count(firstLine, separator)+1 != width || bytes.Count(lastLine, separator)+1 != width {
		return false
	}
	if p.Separator == "\t" {
		return true
	}
	last, values := bytes.Split(lastLine, separator), 0
	for i, cell := range bytes.Split(firstLine, separator) {
		look := value.LookOf(record.Cell{Text: cell})
		if look != value.LookOf(record.Cell{Text: last[i]}) || bytes.HasPrefix(cell, []byte(" ")) {
			return false
		}
		if look > value.LikeLabel {
			values++
		}
	}
	return values > 0
}

func (p *parser) parseCells(data []byte, into *record.Record) (length int, complete bool) {
	into.Cells, into.Width, p.unescaped = into.Cells[:0], 0, p.unescaped[:0]
	for at := 0; ; at += len(p.Separator) {
		cell, end, how := record.Cell{}, 0, stray
		if open := p.skipSpaces(data, at); open < len(data) && data[open] == quote {
			if cell, end, how = p.quotedCell(data, open+1); how != closed {
				p.oddities++
			} else if p.oneLine && hasLineEnd(cell.Text) {
				how = unclosed
			}
		}
		switch {
		case how == unknown:
			return 0, false
		case how == unclosed && p.Separator != "\t": // tab-separated files mostly quote nothing
			into.Broken = "a quote opens and never closes"
			fallthrough
		case how != closed:
			end = p.cellEnd(data, at)
			cell = record.Cell{Text: data[at:end]}
		}
		if into.Width++; into.Width <= record.MaxFields+1 {
			into.Cells = append(into.Cells, cell)
		}
		if at = end; at == len(data) {
			return at, p.final
		}
		if isLineEnd(data[at]) {
			_, rest := record.NextLine(data[at:], true)
			return len(data) - len(rest), true
		}
	}
}

func hasLineEnd(text []byte) bool {
	return bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func (p *parser) skipSpaces(data []byte, at int) int {
	for at < len(data) && data[at] == ' ' && p.Separator != " " {
		at++
	}
	return at
}

func (p *parser) endsCell(data []byte, at int) bool {
	return at == len(data) || isLineEnd(data[at]) ||
		p.Separator != "" && data[at] == p.Separator[0] &&
			string(data[at:min(len(data), at+len(p.Separator))]) == p.Separator
}

func (p *parser) cellEnd(data []byte, at int) int {
	for !p.endsCell(data, at) {
		at++
	}
	return at
}

// quotedCell reads from just after an opening quote, and gives the place of what follows the cell.
func (p *parser) quotedCell(data []byte, start int) (record.Cell, int, ending) {
	escaped := false
	for at := start; ; {
		found := p.nextSpecial(data[min(at, len(data)):])
		if found < 0 {
			if p.final {
				return record.Cell{}, 0, unclosed
			}
			return record.Cell{}, 0, unknown
		}
		if at += found; data[at] != quote || at+1 < len(data) && data[at+1] == quote {
			at, escaped = at+2, true
			continue
		}
		end := p.skipSpaces(data, at+1)
		switch {
		case p.endsCell(data, end) && escaped:
			return record.Cell{Text: p.unescape(data[start:at]), Kind: record.Quoted}, end, closed
		case p.endsCell(data, end):
			return record.Cell{Text: data[start:at], Kind: record.Quoted}, end, closed
		case bytes.ContainsAny(data[start:at], "\r\n"):
			return record.Cell{}, 0, unclosed
		}
		return record.Cell{}, 0, stray
	}
}

func (p *parser) nextSpecial(data []byte) int {
	if p.Backslash {
		return bytes.IndexAny(data, `"\`)
	}
	return bytes.IndexByte(data, quote)
}

func (p *parser) unescape(text []byte) []byte {
	start := len(p.unescaped)
	for i := 0; i < len(text); i++ {
		if text[i] == quote || p.Backslash && text[i] == '\\' && (text[i+1] == quote || text[i+1] == '\\') {
			i++
		}
		p.unescaped = append(p.unescaped, text[i])
	}
	return p.unescaped[start:]
}
