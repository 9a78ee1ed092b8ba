package yamldoc

import (
	"bytes"
	"regexp"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// syntaxError words the parser's error for a person.
func syntaxError(name string, text []byte, err error) error {
	lines := bytes.SplitAfter(text, []byte("\n"))
	for i, line := range lines {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return mistake(name, i+1, "the text is not UTF-8").WithCure("save the file as UTF-8")
		}
	}
	at := faultyLine(lines, err)
	// A no-break space joins a line to the next, which is where the parser then stops.
	for _, i := range []int{at, previousLine(lines, at)} {
		line := string(lines[i])
		if strings.Contains(line, ":\u00a0") || strings.HasPrefix(strings.TrimLeft(line, " -"), "\u00a0") {
			return noBreakSpace(name, i+1)
		}
	}
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, numbered := strings.CutPrefix(cause, "line "); numbered {
		_, cause, _ = strings.Cut(rest, ": ")
	}
	return mistake(name, at+1, "this is not valid YAML: %s", cause).WithCure("%s", cure(cause, string(lines[at])))
}

// previousLine finds the last line before another that is neither blank nor a comment, or else the first line.
func previousLine(lines [][]byte, at int) int {
	for at--; at > 0; at-- {
		if line := bytes.TrimSpace(lines[at]); len(line) > 0 && line[0] != '#' {
			return at
		}
	}
	return 0
}

func noBreakSpace(name string, line int) error {
	return mistake(name, line, "a no-break space stands where YAML needs a plain one").
		WithCure("type the line's spaces again")
}

var gluedKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w ]+:\x{a0}`) })

// refuseGluedKey refuses a key and its value that a no-break space has made one text. The setting would be lost.
func refuseGluedKey(name string, node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && gluedKey().MatchString(node.Value) {
		return noBreakSpace(name, node.Line)
	}
	return nil
}

// faultyLine finds the first line with which the file gives err. The parser's own number is often that of
// the enclosing block.
func faultyLine(lines [][]byte, err error) int {
	return sort.Search(len(lines)-1, func(last int) bool {
		_, again := decode(bytes.Join(lines[:last+1], nil))
		return again != nil && again.Error() == err.Error()
	})
}

func cure(cause, line string) string {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	switch {
	case strings.Contains(indent, "\t"):
		return "indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		return "remove the ``` lines, which belong to Markdown"
	case strings.Contains(cause, "escape") || strings.Contains(cause, "hexdecimal"):
		return "put a value that holds a backslash in single quotes"
	case strings.Contains(cause, "expected ','") || strings.Contains(cause, "node content"):
		return "close the bracket, and put a value that holds one of , [ ] { } in single quotes"
	case strings.Contains(cause, "end of stream"):
		return "close the quote"
	case strings.Contains(cause, "anchor") || strings.Contains(cause, "alphabetic") ||
		strings.Contains(cause, "cannot start any token"):
		return "put a value that starts with one of * & @ % in single quotes"
	}
	return "check the indentation, and put a value that holds a colon or starts with a quote or a bracket in quotes"
}
