package files

import (
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/sql/local"
)

// convertTexts sets the written and the precise face.
func (t *thread) convertTexts(s *step, column *record.Column, rows rowRange) {
	if s.written != nil {
		t.setWritten(s, column, rows)
	}
	if s.precise != nil {
		for row := range rows.count {
			t.setPrecise(s, column.Cell(row), rows.first+row)
		}
	}
}

func (t *thread) setWritten(s *step, column *record.Column, rows rowRange) {
	t.longRows, t.otherRows = resized(t.longRows, rows.count), resized(t.otherRows, rows.count)
	long, others := setPlainTexts(s.written.Texts(rows.first, rows.count),
		column, t.nulls == nil, t.longRows, t.otherRows)
	s.written.AddLongTexts(rows.first, long, column.Text)
	t.nullRows = t.nullRows[:0]
	for _, row := range others {
		if cell := column.Cell(row); cell.IsNull() ||
			(t.nulls != nil || !beginsVisibly(cell.Text)) && t.isNull(s, cell) {
			t.nullRows = append(t.nullRows, row)
		} else {
			s.written.SetText(rows.first+row, cell.Text)
		}
	}
	s.written.SetNulls(rows.first, t.nullRows)
}

func beginsVisibly(text []byte) bool { return len(text) > 0 && text[0]-'!' <= '~'-'!' }

// setPlainTexts sets the cells that are surely not blank, in a loop that makes no call.
// It sets long ones only where the column has its text to itself, and lists them.
// It also lists the rows that it leaves. Both lists have room for all.
// Without takesAny it leaves every row.
func setPlainTexts(cells []local.TextCell, column *record.Column, takesAny bool, long, others []int) (_, _ []int) {
	all, spans, stride := column.Text[:cap(column.Text)], column.Spans, column.Stride
	if !takesAny {
		all = nil
	}
	longCount, otherCount := 0, 0
	for row := range cells {
		start, length := int(spans[row*stride].Start), int(spans[row*stride].Len())
		if end := start + local.InlineText; length > 0 && end <= len(all) {
			if text := (*[local.InlineText]byte)(all[start:end]); beginsVisibly(text[:]) && length <= local.InlineText {
				cells[row].SetShort(text, length)
				continue
			} else if beginsVisibly(text[:]) && column.OwnsText {
				cells[row].SetLong((*[4]byte)(text[:]), length, start)
				long[longCount], longCount = row, longCount+1
				continue
			}
		}
		others[otherCount], otherCount = row, otherCount+1
	}
	return long[:longCount], others[:otherCount]
}
