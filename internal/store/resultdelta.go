package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

// This is the stored form of packed results, which every later release must still read.
//
// A result is a line: its check's id, its revision, and its verdict as JSON, with spaces between. It begins with
// firstMark if the check had no outcome before. A baseline is such lines without that mark, deflated. A delta has a
// line for each of them, which is empty but for the mark where the two are equal. It is deflated with the baseline's
// text as its dictionary.

const firstMark = "+"

// lineOf spells a result, with the paths in it masked.
func lineOf(ctx context.Context, result CheckResult) (string, error) {
	verdict, err := json.Marshal(result.Verdict)
	if err != nil {
		return "", fmt.Errorf("encode a verdict: %w", err)
	}
	line := fmt.Sprintf("%d %d %s", result.CheckID, result.Revision, verdict)
	if paths := pathMaskOf(ctx); paths != nil {
		line = paths.Mask(line)
	}
	if result.Previous == "" {
		line = firstMark + line
	}
	return line, nil
}

// isLineOf reports whether a line is the result of a check.
func isLineOf(line string, checkID int64) bool {
	return strings.HasPrefix(strings.TrimPrefix(line, firstMark), strconv.FormatInt(checkID, 10)+" ")
}

// resultOf undoes lineOf for a line of a unit.
func resultOf(ctx context.Context, unit Unit, line string) (result CheckResult, err error) {
	line, isFirst := strings.CutPrefix(line, firstMark)
	if paths := pathMaskOf(ctx); paths != nil {
		line = paths.Unmask(line, true)
	}
	result = CheckResult{OperationID: unit.OperationID, ContainerID: unit.ContainerID, At: unit.JudgedAt}
	parts := json.NewDecoder(strings.NewReader(line))
	for _, into := range []any{&result.CheckID, &result.Revision, &result.Verdict} {
		if err := parts.Decode(into); err != nil {
			return result, fmt.Errorf("read a packed result: %w", err)
		}
	}
	if result.Outcome = result.Verdict.Outcome; !isFirst {
		result.Previous = result.Outcome
	}
	return result, nil
}

// baseline is the text against which the results of one set are stored.
type baseline struct {
	text  []byte
	lines []string
}

func newBaseline(lines []string) baseline {
	b := baseline{lines: make([]string, len(lines))}
	for i, line := range lines {
		b.lines[i] = strings.TrimPrefix(line, firstMark)
	}
	b.text = []byte(strings.Join(b.lines, "\n"))
	return b
}

func decodeBaseline(stored []byte) (baseline, error) {
	text, err := inflate(stored, nil)
	return baseline{text, strings.Split(string(text), "\n")}, err
}

func (b baseline) encode() []byte { return deflate(b.text, nil) }

// deltaOf takes a line for each of the baseline's.
func (b baseline) deltaOf(lines []string) []byte {
	changes := make([]string, len(lines))
	for i, line := range lines {
		if changes[i] = line; strings.TrimPrefix(line, firstMark) == b.lines[i] {
			changes[i] = strings.TrimSuffix(line, b.lines[i])
		}
	}
	return deflate([]byte(strings.Join(changes, "\n")), b.text)
}

// linesOf undoes deltaOf.
func (b baseline) linesOf(delta []byte) ([]string, error) {
	text, err := inflate(delta, b.text)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(text), "\n")
	if len(lines) != len(b.lines) {
		return nil, fmt.Errorf("read packed results: there are %d where their set has %d", len(lines), len(b.lines))
	}
	for i, line := range lines {
		if line == "" || line == firstMark {
			lines[i] += b.lines[i]
		}
	}
	return lines, nil
}

// deflaters are reused, since making one costs far more than deflating a few lines.
var deflaters = sync.Pool{New: func() any {
	writer, _ := flate.NewWriter(nil, flate.BestCompression) // the level is valid
	return writer
}}

func deflate(text, dictionary []byte) []byte {
	writer := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(writer)
	var packed bytes.Buffer
	writer.ResetDict(&packed, dictionary)
	_, _ = writer.Write(text) // a buffer takes everything
	_ = writer.Close()
	return packed.Bytes()
}

func inflate(packed, dictionary []byte) ([]byte, error) {
	text, err := io.ReadAll(flate.NewReaderDict(bytes.NewReader(packed), dictionary))
	if err != nil {
		return nil, fmt.Errorf("read packed results: %w", err)
	}
	return text, nil
}
