package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files/record"
)

// A sheet is unfolded to one line a row, with marks that XML cannot hold.
const (
	spannedMark  = '\x1b' // is a cell that the one to its left is merged over
	nativeMark   = '\x1c' // begins a number, a time or a boolean
	returnMark   = '\x1d'
	lineFeedMark = '\x1e'
	cellMark     = '\x1f'
)

var spannedCell = []byte{spannedMark}

const maxRows = 1 << 20 // of a sheet, by its format

// Rows is the record.Syntax of an unfolded sheet. A row's line is its number, and it ends at its last value.
type Rows struct{ record.Lines }

// Read implements record.Syntax.
func (Rows) Read(chunk record.Chunk) record.Reader {
	data, line := chunk.Data, chunk.Line-1
	return func(into *record.Record) bool {
		if len(data) == 0 {
			return false
		}
		var row []byte
		row, data = record.NextLine(data, false)
		line++
		*into = record.Record{Line: line, LastLine: line, Cells: into.Cells[:0]}
		for text := range bytes.SplitSeq(row, []byte{cellMark}) {
			cell := record.Cell{Text: text}
			if len(text) > 0 && text[0] == nativeMark {
				cell = record.Cell{Text: text[1:], Kind: record.Native}
			} else if len(text) == 1 && text[0] == spannedMark {
				cell = record.Cell{Kind: record.Spanned}
			} else if bytes.IndexByte(text, lineFeedMark) >= 0 || bytes.IndexByte(text, returnMark) >= 0 {
				withLineFeeds := bytes.ReplaceAll(text, []byte{lineFeedMark}, []byte{'\n'})
				cell.Text = bytes.ReplaceAll(withLineFeeds, []byte{returnMark}, []byte{'\r'})
			}
			into.Cells = append(into.Cells, cell)
		}
		into.Width = len(into.Cells)
		return true
	}
}

// Unfold writes a sheet as the text that Rows reads. No name means the first, and a workbook's only sheet is
// read whatever its name.
func (w *Workbook) Unfold(name string, out io.Writer) error {
	if w.sheets[name] == "" {
		filled, err := w.Sheets()
		if err != nil || len(filled) == 0 {
			return err
		}
		if len(filled) > 1 && name != "" {
			return problem.New(problem.Unreadable, "it has no sheet %q", name).
				WithCure("%s", problem.Suggest(name, w.names))
		}
		name = filled[0].Name
	}
	texts, textsErr := w.sharedTexts()
	styles, stylesErr := w.styles()
	merges, mergesErr := w.merges(w.sheets[name])
	u := unfolding{out: out, texts: texts, styles: styles, since1904: w.since1904, merges: merges}
	err := errors.Join(textsErr, stylesErr, mergesErr)
	if err == nil {
		err = w.walk(w.sheets[name], u.take)
	}
	if err != nil {
		return damaged(err)
	}
	return nil
}

// unfolding turns a worksheet's tokens into lines.
type unfolding struct {
	out       io.Writer
	texts     []string
	styles    []style
	since1904 bool
	// merges begin below the row at hand, and reaching ones cover it.
	merges, reaching []merge

	row, column int // of the cell at hand, counted from 1
	kind        string
	style       int
	content     content
	line        []byte
	// marks counts the cell marks in line, and written the bytes of all lines.
	marks, written int
}

func (u *unfolding) take(t *token) error {
	switch {
	case t.starts("c"):
		return u.beginCell(t)
	case t.ends("c"):
		return u.endCell()
	case t.starts("row"):
		return u.beginRow(t)
	case t.ends("row"):
		return u.endRow()
	}
	return u.content.take(t)
}

func (u *unfolding) beginRow(t *token) error {
	number, err := strconv.Atoi(t.attribute("r"))
	if err != nil {
		number = u.row + 1
	}
	if number <= u.row || number > maxRows {
		return fmt.Errorf("row %d follows row %d", number, u.row)
	}
	u.line = append(u.line[:0], bytes.Repeat([]byte{'\n'}, number-u.row-1)...)
	u.row, u.column, u.marks = number, 0, 0
	return nil
}

func (u *unfolding) endRow() error {
	if u.fillMerged(); u.written > MaxBytes {
		return tooLarge("the sheet is", MaxBytes)
	}
	_, err := u.out.Write(append(u.line, '\n'))
	return err
}

// columnNumber reads the letters that begin a cell's name. It gives 1 for A, and 0 for none.
func columnNumber(name string) (column int) {
	for _, letter := range []byte(name) {
		if letter-'0' <= 9 {
			break
		}
		column = min(column*26+int(letter)-'A'+1, record.MaxFields+1)
	}
	return column
}

func (u *unfolding) beginCell(t *token) error {
	column := columnNumber(t.attribute("r"))
	if column == 0 {
		column = u.column + 1
	}
	if column <= u.column || column > record.MaxFields {
		return fmt.Errorf("the cells of row %d are out of order", u.row)
	}
	u.column, u.kind = column, t.attribute("t")
	if u.style = 0; t.attribute("s") != "" {
		u.style, _ = strconv.Atoi(t.attribute("s")) // a bad one is the first
	}
	u.content = content{text: u.content.text[:0]}
	return nil
}

func (u *unfolding) endCell() error {
	text, native, err := u.cellText()
	if text == "" {
		return err
	}
	before := len(u.line)
	for ; u.marks < u.column-1; u.marks++ {
		u.line = append(u.line, cellMark)
	}
	if native {
		u.line = append(u.line, nativeMark)
	}
	for _, c := range []byte(strings.ReplaceAll(text, "_x000D_", "\r")) {
		switch c {
		case '\n':
			c = lineFeedMark
		case '\r':
			c = returnMark
		}
		u.line = append(u.line, c)
	}
	if u.written += len(u.line) - before; u.written > MaxBytes {
		return tooLarge("the sheet is", MaxBytes)
	}
	if len(u.line) > record.MaxBytes {
		return record.TooLong(int64(u.row))
	}
	return nil
}

func (u *unfolding) cellText() (text string, native bool, err error) {
	stored := string(u.content.text)
	switch {
	case stored == "" && len(u.content.formula) > 0 && (u.kind != "str" || !u.content.valued):
		// A formula that was never calculated must not pass for an empty cell.
		return "=" + string(u.content.formula), false, nil
	case stored == "":
		return "", false, nil
	case u.kind == "s":
		i, err := strconv.Atoi(stored)
		if err != nil || i < 0 || i >= len(u.texts) {
			return "", false, fmt.Errorf("row %d refers to a text that is missing", u.row)
		}
		return u.texts[i], false, nil
	case u.kind == "b":
		return strconv.FormatBool(stored != "0"), true, nil
	case u.kind != "" && u.kind != "n":
		return stored, u.kind == "d", nil
	}
	var shown style
	if u.style >= 0 && u.style < len(u.styles) {
		shown = u.styles[u.style]
	}
	text, native = shown.spell(stored, u.since1904)
	return text, native, nil
}
