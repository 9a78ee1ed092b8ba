package jsontext

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files/record"
)

// Whole is the records setting by which a document's top-level values are its records.
const Whole = "."

// envelopeDepth is how deep the records may lie in a document without a person saying where.
const envelopeDepth = 3

// IsLines tells JSON Lines from a document by the start of the text. Where that does not settle it, the file's
// name does.
func IsLines(head record.Chunk, named bool) bool {
	first, rest := record.NextLine(bytes.TrimSpace(head.Data), true)
	second, _ := record.NextLine(bytes.TrimLeft(rest, "\r\n"), true)
	first = bytes.TrimSpace(first)
	switch {
	case bytes.HasPrefix(first, []byte("[")), string(first) == "{":
		return false
	case len(rest) == 0:
		return named
	}
	return named || json.Valid(first) || bytes.HasPrefix(second, []byte("{")) && json.Valid(second)
}

// FindRecords works out which member of a document holds its records: none, if the document is a list or one
// record, else the one list of objects in an envelope such as {"data": [...], "count": 2}.
func FindRecords(text *record.Text) (string, error) {
	s := newStream(text)
	if first, err := s.next(); first != '{' {
		return Whole, unlessEnded(err)
	}
	var lists []string
	hasID, err := s.survey("", 1, &lists)
	if err == nil {
		_, err = s.next()
	}
	if !errors.Is(err, io.EOF) {
		return Whole, err
	}
	usual := slices.DeleteFunc(slices.Clone(lists), func(path string) bool {
		wrappers := []string{"data", "records", "rows", "results", "result", "value", "features", "entries", "hits"}
		return !slices.Contains(wrappers, path[strings.LastIndex(path, ".")+1:])
	})
	switch {
	case len(usual) == 1:
		return usual[0], nil
	case len(lists) == 0 || hasID:
		return Whole, nil
	case len(lists) == 1:
		return lists[0], nil
	}
	return "", problem.New(problem.Unreadable,
		"it holds %d lists of records, such as %q and %q", len(lists), lists[0], lists[1]).
		WithCure("set records to the one to read, or to %q to read the document as one record", Whole)
}

func unlessEnded(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// survey notes the lists of objects within the object that is next, and whether it has an id of its own.
func (s *stream) survey(prefix string, depth int, lists *[]string) (hasID bool, err error) {
	err = s.eachMember(func(name string, start byte) error {
		path := prefix + name
		lower := strings.ToLower(path)
		hasID = hasID || lower == "id" || strings.HasSuffix(lower, "_id") && lower != "request_id"
		if start == '{' && depth < envelopeDepth {
			_, err := s.survey(path+".", depth+1, lists)
			return err
		}
		if start != '[' {
			return s.skip()
		}
		hasObjects := false
		err := s.eachItem(func(item []byte) error {
			hasObjects = hasObjects || item[0] == '{'
			return nil
		})
		if hasObjects || path == "data" {
			*lists = append(*lists, path)
		}
		return err
	})
	return hasID, err
}

// Unfold writes a document's records one a line, each after the number of the line on which it began.
func Unfold(text *record.Text, records string, out io.Writer) error {
	s := newStream(text)
	var line []byte
	write := func(item []byte) error {
		if line = append(strconv.AppendInt(line[:0], s.line, 10), ' '); s.sawSpace {
			line = appendCompact(line, item)
		} else {
			line = append(line, item...)
		}
		line = append(line, '\n')
		_, err := out.Write(line)
		return err
	}
	found := records == Whole
	for {
		start, err := s.next()
		switch {
		case errors.Is(err, io.EOF) && !found:
			return problem.New(problem.Unreadable, "it has no list %q", records).
				WithCure("set records to the member that holds the records")
		case err != nil:
			return unlessEnded(err)
		case start == '[':
			found, err = true, s.eachItem(write)
		case start == '{' && records != Whole:
			err = s.descend(records, &found, write)
		default:
			var item []byte
			if item, err = s.item(); err == nil {
				err = write(item)
			}
		}
		if err != nil {
			return err
		}
	}
}

// descend writes the items of the list at a path within the object that is next.
func (s *stream) descend(path string, found *bool, write func([]byte) error) error {
	return s.eachMember(func(name string, start byte) error {
		if start == '[' && name == path {
			*found = true
			return s.eachItem(write)
		}
		if within, isParent := strings.CutPrefix(path, name+"."); start == '{' && isParent {
			return s.descend(within, found, write)
		}
		return s.skip()
	})
}
