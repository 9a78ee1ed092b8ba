package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/source/files/record"
)

// merge is a range of merged cells, counted from 1. Only its first cell holds the value.
type merge struct {
	top, left, bottom, right int
	// value is that cell as it is unfolded, once its row has been seen.
	value []byte
}

var mergeTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<(?:\w+:)?mergeCell\s[^>]*ref\s*=\s*["']([A-Z]+)(\d+):([A-Z]+)(\d+)["']`)
})

// merges lists a worksheet's merged ranges from the top. They follow its rows, so this takes a pass of its own, which
// looks for their tags alone: parsing the XML twice would double the time.
func (w *Workbook) merges(name string) ([]merge, error) {
	part := w.parts[strings.ToLower(name)]
	if part == nil {
		return nil, nil // reading the rows reports it
	}
	content, err := part.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var found []merge
	tags := bufio.NewScanner(content)
	tags.Buffer(make([]byte, tagsBytes), tagsBytes)
	for tags.Split(scanTags); tags.Scan(); {
		if !bytes.Contains(tags.Bytes(), []byte("mergeCell")) {
			continue
		}
		for _, ref := range mergeTag().FindAllStringSubmatch(tags.Text(), -1) {
			m := merge{left: columnNumber(ref[1]), right: min(columnNumber(ref[3]), record.MaxFields)}
			m.top, _ = strconv.Atoi(ref[2]) // a number that is too large matches no row
			m.bottom, _ = strconv.Atoi(ref[4])
			found = append(found, m)
		}
	}
	if err := tags.Err(); err != nil {
		return nil, err
	}
	slices.SortFunc(found, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return found, nil
}

const tagsBytes = 64 << 10

// scanTags is the bufio.SplitFunc that gives as many whole tags as the buffer holds, or a part of a longer text.
func scanTags(data []byte, atEOF bool) (advance int, tags []byte, err error) {
	end := bytes.LastIndexByte(data, '>') + 1
	if end == 0 && (atEOF || len(data) == tagsBytes) {
		end = len(data)
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// fillMerged gives the row at hand the values of the ranges that reach into it. A row with no value of its own stays
// empty: it is only the lower part of a tall record.
func (u *unfolding) fillMerged() {
	for len(u.merges) > 0 && u.merges[0].top <= u.row {
		u.reaching, u.merges = append(u.reaching, u.merges[0]), u.merges[1:]
	}
	u.reaching = slices.DeleteFunc(u.reaching, func(m merge) bool { return m.bottom < u.row })
	own := bytes.TrimLeft(u.line, "\n")
	if len(u.reaching) == 0 || len(own) == 0 {
		return
	}
	cells := bytes.Split(own, []byte{cellMark})
	for i := range u.reaching {
		m := &u.reaching[i]
		if m.top == u.row && m.left <= len(cells) {
			m.value = bytes.Clone(cells[m.left-1])
		}
		if len(m.value) == 0 || m.right < m.left {
			continue
		}
		cells = append(cells, make([][]byte, max(0, m.right-len(cells)))...)
		cells[m.left-1] = m.value
		for column := m.left; column < m.right; column++ {
			cells[column] = spannedCell
		}
	}
	filled := bytes.Join(cells, []byte{cellMark})
	u.written += len(filled) - len(own)
	u.line = append(u.line[:len(u.line)-len(own)], filled...)
}
