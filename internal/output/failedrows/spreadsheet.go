package failedrows

import (
	"bufio"
	"context"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/schema"
)

// spreadsheet writes CSV for a person to open. It quotes all text, so that empty text differs from NULL.
type spreadsheet struct {
	out  *bufio.Writer
	line []byte
}

func newSpreadsheet(out io.Writer, columns []column) *spreadsheet {
	// Without the byte-order mark, Excel does not read UTF-8. The header goes out with the first row.
	c := &spreadsheet{out: bufio.NewWriterSize(out, bufferBytes), line: []byte("\ufeff")}
	for _, column := range columns {
		c.line = append(appendText(c.line, column.name), ',')
	}
	c.line = append(c.line[:len(c.line)-1], "\r\n"...)
	return c
}

// add takes a failing row, which ends in the list of its checks.
func (c *spreadsheet) add(values []schema.Value) error {
	last := len(values) - 1
	for _, value := range values[:last] {
		if _, isNumber := value.Float(); isNumber && value.Text != schema.NegInfinity {
			c.line = append(c.line, value.Text...)
		} else if !value.IsNull() {
			c.line = appendText(c.line, value.Text)
		}
		c.line = append(c.line, ',')
	}
	text := strings.ReplaceAll(values[last].Text, listSeparator, ", ")
	_, err := c.out.Write(append(appendText(c.line, text), "\r\n"...))
	c.line = c.line[:0]
	return err
}

// appendText puts an apostrophe before text that a spreadsheet would take for a formula.
func appendText(line []byte, text string) []byte {
	line = append(line, '"')
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	if startsWithAny(visible, "=+-@＝＋－＠") || startsWithAny(text, "\t\r\n") {
		line = append(line, '\'')
	}
	return append(append(line, strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func startsWithAny(text, characters string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune(characters, first)
}

func (c *spreadsheet) finish(context.Context) error { return c.out.Flush() }

func (*spreadsheet) Close() error { return nil }
