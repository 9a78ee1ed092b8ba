package source

import (
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
)

// SkippedLines are the lines of a container's files that lie below the header and were taken for no records.
type SkippedLines struct {
	Count int64
	// First holds the first of them as file:line. It names no folder that gives a field its value, which may be masked.
	First []string
}

// LineSkipper is a Session that reads text.
type LineSkipper interface {
	// SkippedLines gives what the session's reads of a container have left out so far.
	SkippedLines(container string) SkippedLines
}

// DescribeSkipped names the lines that a session has left out of a container. It is empty if there are none.
func DescribeSkipped(session Session, container string) string {
	skipper, ok := session.(LineSkipper)
	if !ok {
		return ""
	}
	skipped := skipper.SkippedLines(container)
	if skipped.Count == 0 {
		return ""
	}
	text := fmt.Sprintf("%s of notes, totals or headings (%s",
		console.Count(skipped.Count, "line"), strings.Join(skipped.First, ", "))
	if more := skipped.Count - int64(len(skipped.First)); more > 0 {
		text += " and " + console.Number(more) + " more"
	}
	return text + ")"
}
