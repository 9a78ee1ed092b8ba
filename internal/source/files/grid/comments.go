package grid

import (
	"bytes"
	"slices"

	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

// beginsComment reports whether a row begins as a comment does, and not as #12 or #ff0000.
func beginsComment(r *record.Record) bool {
	if len(r.Cells) == 0 {
		return false
	}
	first := r.Cells[0]
	rest, marked := bytes.CutPrefix(first.Text, []byte("#"))
	return first.Kind == record.Comment ||
		marked && first.Kind == record.Plain &&
			(len(rest) == 0 && r.Filled() == 1 || len(rest) > 0 && (rest[0] == ' ' || rest[0] == '#'))
}

func hasCommentMark(r *row) bool {
	return r.Cells[0].Kind == record.Comment || bytes.HasPrefix(r.Cells[0].Text, []byte("#"))
}

// isComment recognises a comment between records. A row that could be a record is one.
func (t *Table) isComment(r *record.Record) bool {
	first := r.Cells[0]
	if !t.Keyed && !beginsComment(r) {
		return false
	}
	misshapen := t.Width > 0 && r.Width != t.Width
	isValue := func(cell record.Cell) bool { return value.LookOf(cell) > value.LikeLabel }
	holdsValue := slices.ContainsFunc(r.Cells[1:], isValue)
	switch {
	case first.Kind == record.Comment:
		return true
	case beginsComment(r):
		text := record.Trim(bytes.TrimLeft(first.Text, "#"))
		if t.Keyed {
			return misshapen || !holdsValue && len(text) > 0 && value.LookOf(record.Cell{Text: text}) <= value.LikeLabel
		}
		// Among names, a line with several cells may be a record that has lost some, unless it reads as a sentence.
		isNumbered := len(text) > 0 && text[0]-'0' <= 9
		return misshapen && !holdsValue && (r.Filled() == 1 || hasSpacedSeparator(r) && !isNumbered)
	}
	isWord := len(first.Text) > 1 && first.Text[0] == '#' &&
		value.LookOf(record.Cell{Text: first.Text[1:]}) == value.LikeLabel
	return isWord && first.Kind == record.Plain && misshapen && t.Keyed && !holdsValue
}

// headOf gives the first rows of a file. Comments at its very start do not count towards the most.
func headOf(rows record.Syntax, head record.Chunk, most int) []record.Record {
	var current record.Record
	for next := rows.Read(head); next(&current) && beginsComment(&current); {
		most++
	}
	return record.Head(rows, head, most)
}

// withoutComments drops the comments from the start of a file. The last one above the table stays if it is the header.
func (t top) withoutComments() top {
	isPlain := func(r *row) bool { return !beginsComment(&r.Record) }
	start := slices.IndexFunc(t.rows, isPlain)
	if start < 0 || t.ragged {
		return t
	}
	// Above a clear header, any row that begins with # is a comment.
	isUncommented := func(r *row) bool { return !hasCommentMark(r) }
	if past := slices.IndexFunc(t.rows, isUncommented); past > start && t.convinces(past) {
		start = past
	}
	width := commonest(slices.DeleteFunc(slices.Clone(t.rows), func(r *row) bool { return !isPlain(r) }), widthOf)
	rest := top{rows: slices.DeleteFunc(slices.Clone(t.rows[start:]), func(r *row) bool {
		return !isPlain(r) && (r.Width != width || r.Cells[0].Kind == record.Comment)
	})}
	if header := rest.headerAmong(t.rows[:start], width); header != nil {
		rest.rows = slices.Insert(rest.rows, 0, header)
	}
	return rest
}

// headerAmong gives the comment above the rows that names their columns, or nil.
func (t top) headerAmong(comments []*row, width int) *row {
	for _, comment := range slices.Backward(comments) {
		first := comment.Cells[0]
		if comment.filled == 1 && len(bytes.Trim(first.Text, "#-= ")) == 0 {
			continue
		}
		if first.Kind == record.Comment {
			return t.wordsAsHeader(comment, width)
		}
		_, blendsIn := t.compare(0)
		isHeader := comment.Width == width && comment.filled > 1 && !t.convinces(0) &&
			(blendsIn > 0 || !comment.isProse() || t.rows[0].isProse())
		if isHeader {
			return comment
		}
		break
	}
	return nil
}

// wordsAsHeader reads a comment such as "# year month mean" as the names of aligned columns that have no others.
func (t top) wordsAsHeader(comment *row, width int) *row {
	words := bytes.Fields(comment.Cells[0].Text)
	isNumbered := len(words) == width && t.rows[0].look(0) == value.LikeNumber &&
		bytes.HasPrefix(comment.Cells[0].Text, []byte("#  "))
	if !isNumbered {
		words = words[1:]
	}
	if len(words) != width || t.isHeader(0) {
		return nil
	}
	header := &row{Record: record.Record{Line: comment.Line, LastLine: comment.LastLine, Width: width}, filled: width}
	for _, word := range words {
		header.Cells = append(header.Cells, record.Cell{Text: word})
	}
	return header
}

// isProse reports whether a space follows the first separator, as it follows a comma in a sentence.
func (r *row) isProse() bool { return hasSpacedSeparator(&r.Record) }

func hasSpacedSeparator(r *record.Record) bool {
	return len(r.Cells) > 1 && bytes.HasPrefix(r.Cells[1].Text, []byte(" "))
}
