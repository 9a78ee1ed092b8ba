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
	var current, firstBroken record.Record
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
		next := objects(chunk, numbered)
		for object, ok := next(&current); ok; object, ok = next(&current) {
			if object != nil {
				records++
				found.learn(&found.root, object, 1)
			} else if firstBroken.Line == 0 {
				firstBroken = current
			}
		}
		if len(found.root.names) > record.MaxFields {
			return nil, record.TooWide()
		}
	}
	if records == 0 && firstBroken.Line > 0 {
		return nil, problem.New(problem.Unreadable, "it holds no record: at line %d, %s", firstBroken.Line, firstBroken.Broken).
			WithCure("write each record as one JSON object")
	}
	return found.root.paths(nil, nil), nil
}

// census gathers the names that records use.
type census struct {
	root   member
	nested int
}

func (c *census) learn(m *member, object []byte, depth int) {
	eachMember(object, func(name, text []byte) {
		known := m.members[string(name)]
		switch {
		case known != nil:
		case depth == 1 && len(m.names) <= record.MaxFields:
			known = m.add(string(name))
		case depth == 1, m.crowded, c.nested >= record.MaxFields:
			return
		case len(m.names) == MaxMembers:
			*m = member{crowded: true}
			return
		default:
			known, c.nested = m.add(string(name)), c.nested+1
		}
		if text[0] == '{' && depth < MaxDepth && !known.crowded {
			c.learn(known, text, depth+1)
		}
	})
}

func (m *member) paths(all [][]string, parent []string) [][]string {
	for _, name := range m.names {
		path := append(slices.Clone(parent), name)
		all = m.members[name].paths(append(all, path), path)
	}
	return all
}
