package jsontext

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files/record"
)

// Nested members past these limits are no fields of their own. They stay part of their parent's text.
const (
	MaxDepth   = 16
	MaxMembers = 500 // of one nested object, over all records
)

// Members reads a whole text, since any record may bring a new name, and gives the path of every member.
func Members(ctx context.Context, text *record.Text, numbered bool, buffer *[]byte) ([][]string, error) {
	var found census
	var firstBroken record.Record
	records := 0
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		chunk, err := text.Next(Lines{}, buffer)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		lines := newLineReader(chunk, numbered)
		for line := lines.next(); line != nil; line = lines.next() {
			if found.take(line) {
				records++
			} else if firstBroken.Line == 0 {
				firstBroken = record.Record{Line: lines.line, Broken: fault(line)}
			}
		}
		if len(found.root.inOrder) > record.MaxFields {
			return nil, record.TooWide()
		}
	}
	if records == 0 && firstBroken.Line > 0 {
		return nil, problem.New(problem.Unreadable,
			"it holds no record: at line %d, %s", firstBroken.Line, firstBroken.Broken).
			WithCure("write each record as one JSON object")
	}
	return found.root.paths(nil, nil), nil
}

// census gathers the names that records use.
type census struct {
	root    member
	nested  int
	scanner scanner
}

// take learns the names in a line, and is false for one that is no record. A line with a new name is read twice, since
// the names of a broken one must not count.
func (c *census) take(line []byte) bool {
	if !c.scanner.record(line, &c.root) {
		return false
	}
	if c.scanner.sawUnknown {
		c.scanner.learn = c.learn
		c.scanner.record(line, &c.root)
		c.scanner.learn = nil
	}
	return true
}

func (c *census) learn(parent *member, name string, depth int) *member {
	switch {
	case depth == 1 && len(parent.inOrder) <= record.MaxFields:
		return parent.add(name)
	case depth == 1, parent.crowded, c.nested >= record.MaxFields:
		return nil
	case len(parent.inOrder) == MaxMembers:
		parent.inOrder, parent.byName, parent.crowded = nil, nil, true
		return nil
	}
	c.nested++
	return parent.add(name)
}

func (m *member) paths(all [][]string, parent []string) [][]string {
	for _, within := range m.inOrder {
		path := append(slices.Clone(parent), within.name)
		all = within.paths(append(all, path), path)
	}
	return all
}
