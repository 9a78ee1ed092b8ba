package grid

import (
	"bytes"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

const byteOrderMark = "\ufeff"

func textsOf(r *row) []string {
	return lists.Map(r.Cells, func(cell record.Cell) string { return string(cell.Text) })
}

// isUnlikeRecords reports whether a header has a name that its column could not hold. A row may well be equal to one
// that has none, such as 0,1,2 above numbers.
func isUnlikeRecords(header *row, body []*row) bool {
	others := slices.DeleteFunc(slices.Clone(body), func(r *row) bool { return sameCells(r, header) })
	for column, name := range header.Cells {
		own, usual := header.look(column), columnLook(others[:min(len(others), witnessRows)], column)
		standsOut := own == value.LikeLabel || own > value.LikeLabel && usual > value.LikeLabel && own != usual
		holdsName := func(r *row) bool { return column < len(r.Cells) && bytes.Equal(r.Cells[column].Text, name.Text) }
		if standsOut && !slices.ContainsFunc(others, holdsName) {
			return true
		}
	}
	return false
}

// mayBeSkipped is the cheap part of repeatsHeading and of isComment, which looks at the first cell alone.
func (t *Table) mayBeSkipped(r *record.Record) bool {
	return len(r.Cells) > 0 && (r.Cells[0].Kind == record.Comment || t.mayBeginSkipped(r.Cells[0].Text))
}

func (t *Table) mayBeginSkipped(first []byte) bool {
	if len(first) > 0 && first[0] == '#' {
		return true
	}
	for _, heading := range t.Headings {
		if string(first) == heading[0] {
			return true
		}
	}
	return len(first) >= len(byteOrderMark) && string(first[:len(byteOrderMark)]) == byteOrderMark
}

// repeatsHeading recognises where another file was joined on, perhaps with its byte-order mark.
func (t *Table) repeatsHeading(r *record.Record) bool {
	first := r.Cells[0].Text
	if rest, marked := bytes.CutPrefix(first, []byte(byteOrderMark)); marked {
		first = bytes.Trim(rest, `"`) // after the mark, its quotes were taken for text
	}
	return slices.ContainsFunc(t.Headings, func(heading []string) bool {
		return string(first) == heading[0] &&
			slices.EqualFunc(r.Cells[1:], heading[1:], func(cell record.Cell, text string) bool {
				return string(cell.Text) == text
			})
	})
}
