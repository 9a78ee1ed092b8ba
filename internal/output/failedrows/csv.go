package failedrows

import (
	"bufio"
	"context"
	"io"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// csvFile writes values exactly, for a program to load. NULL is an empty cell, and empty text a pair of quotes.
type csvFile struct{ out *bufio.Writer }

const bufferBytes = 256 << 10

func newCSV(out io.Writer) csvFile { return csvFile{bufio.NewWriterSize(out, bufferBytes)} }

func (c csvFile) add(values []schema.Value) error {
	line := c.out.AvailableBuffer()
	for _, value := range values {
		switch {
		case value.IsNull():
		case needsQuotes(value.Text):
			line = append(append(append(line, '"'), strings.ReplaceAll(value.Text, `"`, `""`)...), '"')
		default:
			line = append(line, value.Text...)
		}
		line = append(line, ',')
	}
	line[len(line)-1] = '\n'
	_, err := c.out.Write(line)
	return err
}

func needsQuotes(text string) bool {
	for i := range len(text) {
		if c := text[i]; c <= ',' && (c == ',' || c == '"' || c < ' ') {
			return true
		}
	}
	return text == "" || text == `\.` // which ends the data of PostgreSQL's COPY
}

func (c csvFile) finish(context.Context) error { return c.out.Flush() }

func (csvFile) Close() error { return nil }
