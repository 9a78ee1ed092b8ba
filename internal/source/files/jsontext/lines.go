// Package jsontext reads JSON Lines, and turns JSON documents into them.
package jsontext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/source/files/record"
)

// Lines is the record.Syntax of one object a line. A record has a cell for each member that Lines was made for.
type Lines struct {
	record.Lines
	root     *member
	columns  int
	numbered bool
}

// member is a node in the tree of the names that records use.
type member struct {
	name string
	// quoted is the name as JSON, unless that needs an escape.
	quoted string
	// column is the member's among a record's cells, and place among those of its parent.
	column, place int
	// inOrder has the members within, in the order in which they were first seen.
	inOrder []*member
	byName  map[string]*member
	// crowded marks an object whose names are data, such as ids, rather than fields.
	crowded bool
}

func (m *member) add(name string) *member {
	if m.byName == nil {
		m.byName = map[string]*member{}
	}
	added := &member{name: name, place: len(m.inOrder)}
	if plainEnd([]byte(name), 0) == len(name) {
		added.quoted = `"` + name + `"`
	}
	m.inOrder, m.byName[name] = append(m.inOrder, added), added
	return added
}

// NewLines makes the syntax that gives the members at the given paths, where each follows its parent.
// Numbered lines are those that Unfold writes.
func NewLines(paths [][]string, numbered bool) Lines {
	root := &member{}
	for column, path := range paths {
		parent := root
		for _, name := range path[:len(path)-1] {
			parent = parent.byName[name]
		}
		parent.add(path[len(path)-1]).column = column
	}
	return Lines{root: root, columns: len(paths), numbered: numbered}
}

// Read implements record.Syntax.
func (l Lines) Read(chunk record.Chunk) record.Reader {
	var s scanner
	lines := newLineReader(chunk, l.numbered)
	return func(into *record.Record) bool {
		text := lines.next()
		if text == nil {
			return false
		}
		into.Cells, into.Width = append(into.Cells[:0], make([]record.Cell, l.columns)...), l.columns
		into.Line, into.LastLine, into.Broken = lines.line, lines.line, ""
		if s.cells = into.Cells; !s.record(text, l.root) {
			into.Broken = fault(text)
		}
		return true
	}
}

// lineReader gives the lines of a chunk that are not blank.
type lineReader struct {
	data []byte
	// line is the number of the last one.
	line                  int64
	numbered, loneReturns bool
}

func newLineReader(chunk record.Chunk, numbered bool) *lineReader {
	return &lineReader{
		data:        chunk.Data,
		line:        chunk.Line - 1,
		numbered:    numbered,
		loneReturns: record.LoneReturns(chunk.Data) > 0,
	}
}

// next gives nil after the last line.
func (r *lineReader) next() (text []byte) {
	for len(text) == 0 {
		if len(r.data) == 0 {
			return nil
		}
		text, r.data = record.NextLine(r.data, r.loneReturns)
		if r.line++; len(text) > 0 && !r.numbered && (text[0] != '{' || text[len(text)-1] != '}') {
			text = bytes.Trim(text, " \t\ufeff")
		}
	}
	if r.numbered {
		var number []byte
		number, text, _ = bytes.Cut(text, []byte{' '})
		r.line, _ = strconv.ParseInt(string(number), 10, 64) // Unfold wrote it
	}
	return text
}

// fault says why a line is no record, without quoting it.
func fault(text []byte) string {
	cause, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !ok {
		return "it is JSON, but not an object"
	}
	return fmt.Sprintf("it is not valid JSON from byte %d%s", cause.Offset, hint(cause))
}

const tooDeepHint = ": it nests deeper than the limit of 10000 levels"

// hint explains the errors that have a usual cause.
func hint(err *json.SyntaxError) string {
	for sign, explanation := range map[string]string{
		"exceeded max depth":        tooDeepHint,
		"unexpected end":            ": it is cut short",
		"'N' looking for beginning": ": JSON has no NaN",
		"'I' looking for beginning": ": JSON has no Infinity",
		"'/' looking for beginning": ": JSON has no comments",
		"']' looking for beginning": ": JSON allows no comma after the last item",
		"'}' looking for beginning": ": JSON allows no comma after the last item",
	} {
		if strings.Contains(err.Error(), sign) {
			return explanation
		}
	}
	return ""
}
