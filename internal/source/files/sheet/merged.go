package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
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
	for tags := bufio.NewReaderSize(content, 64<<10); err == nil || errors.Is(err, bufio.ErrBufferFull); {
		var tag []byte
		if tag, err = tags.ReadSlice('>'); !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if ref := mergeTag().FindStringSubmatch(string(tag)); ref != nil {
			m := merge{left: columnNumber(ref[1]), right: min(columnNumber(ref[3]), record.MaxFields)}
			m.top, _ = strconv.Atoi(ref[2]) // a number that is too large matches no row
			m.bottom, _ = strconv.Atoi(ref[4])
			found = append(found, m)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.SortFunc(found, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
	return found, nil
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
