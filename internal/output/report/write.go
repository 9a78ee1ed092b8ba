package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"github.com/assay-dq/assay/internal/base/console"
)

// Format is a way of writing a result.
type Format string

// The formats.
const (
	Text  Format = "text"
	JSON  Format = "json"
	JUnit Format = "junit"
	HTML  Format = "html"
	// Markdown is for a comment on a pull request.
	Markdown Format = "markdown"
)

// Options say how a result is written.
type Options struct {
	Format Format
	Style  console.Style
	// Examples bounds the example rows of each check in text and Markdown; 0 means all that were fetched.
	Examples int
	// Verbose lists passing checks in text and Markdown too.
	Verbose bool
	// Strict is that of ExitCode.
	Strict bool
}

// Write writes the result.
func (r Result) Write(w io.Writer, options Options) error {
	buffered := bufio.NewWriter(w)
	var err error
	switch options.Format {
	case JSON:
		err = WriteJSON(buffered, r)
	case JUnit:
		err = r.writeJUnit(buffered, options.Strict)
	case HTML:
		err = r.writeHTML(buffered, options.Strict)
	case Markdown:
		_, err = buffered.WriteString(r.markdown(options))
	default:
		printer{buffered, options}.result(r)
	}
	if err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		return fmt.Errorf("write the result: %w", err)
	}
	return nil
}

// WriteJSON writes any value as indented JSON.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
