package delimited

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

func (d Dialect) readAligned(chunk record.Chunk) record.Reader {
	data, line, loneReturns := chunk.Data, chunk.Line-1, record.LoneReturns(chunk.Data) > 0
	return func(into *record.Record) bool {
		if len(data) == 0 {
			return false
		}
		var text []byte
		text, data = record.NextLine(data, loneReturns)
		line++
		cells := d.splitAligned(into.Cells[:0], text)
		*into = record.Record{Line: line, LastLine: line, Cells: cells, Width: len(cells)}
		return true
	}
}

// splitAligned gives a line's cells, of which there is at least one.
func (d Dialect) splitAligned(cells []record.Cell, line []byte) []record.Cell {
	trimmed := record.Trim(line)
	switch {
	case len(trimmed) == 0:
		return append(cells, record.Cell{})
	case isComment(trimmed), isRuler(trimmed):
		return append(cells, record.Cell{Text: trimmed, Kind: record.Comment})
	}
	if atGaps, ok := splitAtGaps(cells, line, d.Gaps); ok {
		return atGaps
	}
	return splitAtSpaces(cells, trimmed)
}

// isComment leaves out what may be a value, such as #12 or #ff0000.
func isComment(line []byte) bool {
	return len(line) > 0 && line[0] == '#' && (len(line) == 1 || line[1] == ' ' || line[1] == '#' || line[1] == '\t')
}

// isRuler recognises the line that is drawn below a header.
func isRuler(line []byte) bool {
	return len(bytes.Trim(line, "-= ")) == 0 &&
		(bytes.Contains(line, []byte("---")) || bytes.Contains(line, []byte("===")))
}

// splitAtGaps keeps empty cells, and spaces within cells. It is false for a line in which a value runs over a gap.
func splitAtGaps(cells []record.Cell, line []byte, gaps []int) ([]record.Cell, bool) {
	place := 0
	for _, gap := range gaps {
		end := 0
		for ; place < gap && end < len(line); place++ {
			_, size := utf8.DecodeRune(line[end:])
			end += size
		}
		if end < len(line) && line[end] != ' ' {
			return nil, false
		}
		cells, line = append(cells, record.Cell{Text: record.Trim(line[:end])}), line[end:]
	}
	return append(cells, record.Cell{Text: record.Trim(line)}), len(gaps) > 0
}

func splitAtSpaces(cells []record.Cell, line []byte) []record.Cell {
	for ; len(line) > 0 && len(cells) <= record.MaxFields; line = bytes.TrimLeft(line, " \t") {
		if line[0] == quote {
			text, rest, closed := bytes.Cut(line[1:], []byte{quote})
			if closed && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t') {
				cells, line = append(cells, record.Cell{Text: text, Kind: record.Quoted}), rest
				continue
			}
		}
		end := bytes.IndexAny(line, " \t")
		if end < 0 {
			end = len(line)
		}
		cells, line = append(cells, record.Cell{Text: line[:end]}), line[end:]
	}
	return cells
}

// alignment is how the start of a file reads as aligned columns.
type alignment struct {
	trial
	lines [][]byte
}

func tryAligned(data []byte) alignment {
	const maxTitles = 5 // lines above an empty one
	var lines [][]byte
	titles := 0
	for len(data) > 0 && len(lines) < sampleRecords {
		var line []byte
		line, data = record.NextLine(data, true)
		switch trimmed := record.Trim(line); {
		case len(trimmed) == 0 && len(lines) <= maxTitles:
			titles = len(lines)
		case len(trimmed) > 0 && !isComment(trimmed) && !isRuler(trimmed):
			lines = append(lines, line)
		}
	}
	if titles*2 < len(lines) {
		lines = lines[titles:]
	}
	dialect := Dialect{Separator: " ", Aligned: true}
	bySpaces := alignment{dialect.measure(lines), lines}
	if bySpaces.agreeing == len(lines) {
		return bySpaces
	}
	// Gaps tell an empty cell from a missing one, and keep New York together.
	if dialect.Gaps = commonGaps(lines); len(dialect.Gaps) > 0 && !slices.ContainsFunc(lines, dialect.joinsColumns) {
		return alignment{dialect.measure(lines), lines}
	}
	return bySpaces
}

// joinsColumns reports whether the gaps leave padding inside a cell of the line.
func (d Dialect) joinsColumns(line []byte) bool {
	hasGap := func(cell record.Cell) bool { return bytes.Contains(cell.Text, []byte("  ")) }
	return slices.ContainsFunc(d.splitAligned(nil, line), hasGap)
}

func (d Dialect) measure(lines [][]byte) trial {
	t, widths := trial{Dialect: d}, map[int]int{}
	for _, line := range lines {
		t.count(len(d.splitAligned(nil, line)), widths)
	}
	return t
}

// commonGaps finds the places where every line has a space. The first line has a name between any two of them.
func commonGaps(lines [][]byte) (gaps []int) {
	var used []bool
	for _, line := range lines {
		if bytes.ContainsAny(line, "\t\"") {
			return nil
		}
		for place, r := range bytes.Runes(line) {
			if place == len(used) {
				used = append(used, false)
			}
			used[place] = used[place] || r != ' '
		}
	}
	names, gap, begun := bytes.Runes(lines[0]), 0, false
	for place := range used {
		switch {
		case !used[place] && begun && used[place-1]:
			gap = place
		case place < len(names) && names[place] != ' ':
			if begun = true; gap > 0 {
				gaps, gap = append(gaps, gap), 0
			}
		}
	}
	return gaps
}

// isTable tells columns from a list of values that hold spaces, such as names, addresses or times.
func (a alignment) isTable() bool {
	if a.agreeing < 2 || (a.agreeing+1)*10 < a.records*9 {
		return false
	}
	var padded, ofValues int
	for _, line := range a.lines {
		trimmed, cells := record.Trim(line), a.splitAligned(nil, line)
		if len(cells) != a.width || value.LookOf(record.Cell{Text: trimmed}) > value.LikeLabel {
			continue
		}
		if bytes.Contains(trimmed, []byte("  ")) || cells[0].Kind == record.Quoted {
			padded++
		}
		isValue := func(cell record.Cell) bool { return value.LookOf(cell) > value.LikeLabel }
		labels := len(slices.DeleteFunc(cells, isValue))
		if a.width-labels >= 2 {
			ofValues++
		}
	}
	// Below fewer names, as in "phone" above 030 123 456, only padding shows that there are columns.
	return padded*2 > a.agreeing || ofValues*2 >= a.agreeing && a.firstWidth == a.width
}
