package failedrows

import (
	"bufio"
	"context"
	"io"
	"strings"
	"unicode"

	"github.com/assay-dq/assay/internal/base/schema"
)

// csvFile quotes all text, which encoding/csv cannot, so that empty text differs from NULL.
type csvFile struct {
	out  *bufio.Writer
	line []byte
}

func newCSV(out io.Writer, columns []schema.Field) *csvFile {
	// Without the byte-order mark, Excel does not read UTF-8. The header goes out with the first row.
	c := &csvFile{out: bufio.NewWriter(out), line: []byte("\ufeff")}
	for _, column := range columns {
		c.line = append(appendText(c.line, column.Name), ',')
	}
	c.line = append(c.line[:len(c.line)-1], "\r\n"...)
	return c
}

func (c *csvFile) add(values []schema.Value, checks []string) error {
	for _, value := range values {
		if _, isNumber := value.Float(); isNumber && value.Text != schema.NegInfinity {
			c.line = append(c.line, value.Text...)
		} else if !value.IsNull() {
			c.line = appendText(c.line, value.Text)
		}
		c.line = append(c.line, ',')
	}
	_, err := c.out.Write(append(appendText(c.line, strings.Join(checks, ", ")), "\r\n"...))
	c.line = c.line[:0]
	return err
}

// appendText puts an apostrophe before text that a spreadsheet would take for a formula.
func appendText(line []byte, text string) []byte {
	line = append(line, '"')
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	if strings.IndexAny(visible, "=+-@＝＋－＠") == 0 || strings.IndexAny(text, "\t\r\n") == 0 {
		line = append(line, '\'')
	}
	return append(append(line, strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), `"`, `""`)...), '"')
}

func (c *csvFile) finish(context.Context) error { return c.out.Flush() }

func (*csvFile) Close() error { return nil }
