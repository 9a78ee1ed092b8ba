package jsontext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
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

// document reads JSON a piece at a time, and knows the line that it has come to.
type document struct {
	*json.Decoder
	text *record.Text
	// window holds what was read from offset on, and line is the line at that offset.
	window []byte
	offset int64
	line   int64
}

func newDocument(text *record.Text) *document {
	d := &document{text: text, line: 1}
	d.Decoder = json.NewDecoder(d)
	d.UseNumber()
	return d
}

// Read implements io.Reader for the decoder.
func (d *document) Read(p []byte) (int, error) {
	if len(d.window) > record.MaxBytes {
		return 0, record.TooLong(d.line)
	}
	n, err := d.text.Read(p)
	d.window = append(d.window, p[:n]...)
	return n, err
}

// settle forgets all but the given number of the bytes that the decoder has used.
func (d *document) settle(keep int) {
	used := int(d.InputOffset()-d.offset) - keep
	d.line += record.CountLines(d.window[:used])
	d.window, d.offset = d.window[used:], d.offset+int64(used)
}

func (d *document) token() (json.Token, error) {
	token, err := d.Token()
	if err == nil {
		d.settle(0)
	}
	return token, err
}

// value reads the next value whole, and leaves line at its start.
func (d *document) value(into *json.RawMessage) error {
	if err := d.Decode(into); err != nil {
		return err
	}
	d.settle(len(*into))
	return d.text.Check(*into, d.line)
}

// explain turns the decoder's error into one that gives the line and none of the text.
func (d *document) explain(err error) error {
	if err == nil || problem.CodeOf(err) != problem.Internal {
		return err
	}
	invalid, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return problem.New(problem.Unreadable, "it is cut short after line %d", d.line).WithCure("copy or export it again")
	}
	d.settle(0)
	piece := bytes.TrimLeft(d.window, " \t\r\n,:")
	at := len(d.window) - len(piece)
	if within, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(piece, new(json.RawMessage))); ok && within.Error() == invalid.Error() {
		at += int(within.Offset) - 1
	}
	return problem.New(problem.Unreadable, "line %d is not valid JSON%s", d.line+record.CountLines(d.window[:max(at, 0)]), hint(invalid)).
		WithCure("mend that line, or export the file again")
}

// FindRecords works out which member of a document holds its records: none, if the document is a list or one
// record, else the one list of objects in an envelope such as {"data": [...], "count": 2}.
func FindRecords(text *record.Text) (string, error) {
	d := newDocument(text)
	if first, err := d.token(); first != json.Delim('{') {
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return Whole, d.explain(err)
	}
	var lists []string
	hasID, err := d.survey("", 1, &lists)
	if err != nil || d.More() {
		return Whole, d.explain(err)
	}
	usual := slices.DeleteFunc(slices.Clone(lists), func(path string) bool {
		return !slices.Contains([]string{"data", "records", "rows", "results", "result", "value", "features", "entries", "hits"}, path[strings.LastIndex(path, ".")+1:])
	})
	switch {
	case len(usual) == 1:
		return usual[0], nil
	case len(lists) == 0 || hasID:
		return Whole, nil
	case len(lists) == 1:
		return lists[0], nil
	}
	return "", problem.New(problem.Unreadable, "it holds %d lists of records, such as %q and %q", len(lists), lists[0], lists[1]).
		WithCure("set records to the one to read, or to %q to read the document as one record", Whole)
}

// survey notes the lists of objects within the object that has just opened, and whether it has an id of its own.
func (d *document) survey(prefix string, depth int, lists *[]string) (hasID bool, err error) {
	for d.More() {
		name, err := d.token()
		if err != nil {
			return false, err
		}
		path := prefix + fmt.Sprint(name)
		lower := strings.ToLower(path)
		hasID = hasID || lower == "id" || strings.HasSuffix(lower, "_id") && lower != "request_id"
		start, err := d.token()
		switch {
		case err != nil:
		case start == json.Delim('{') && depth < envelopeDepth:
			_, err = d.survey(path+".", depth+1, lists)
		case start == json.Delim('{'):
			err = d.skipRest()
		case start == json.Delim('['):
			objects := 0
			err = d.eachItem(func(item []byte) error {
				objects += bytes.Count(item[:1], []byte("{"))
				return nil
			})
			if objects > 0 || path == "data" {
				*lists = append(*lists, path)
			}
		}
		if err != nil {
			return false, err
		}
	}
	_, err = d.token()
	return hasID, err
}

// skipRest skips to the end of the object or list that has just opened.
func (d *document) skipRest() error {
	for depth := 1; depth > 0; {
		switch token, err := d.token(); {
		case err != nil:
			return err
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
	return nil
}

// eachItem visits the items of the list that has just opened, and closes it.
func (d *document) eachItem(visit func(item []byte) error) error {
	var item json.RawMessage
	for d.More() {
		if err := d.value(&item); err != nil {
			return err
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	_, err := d.token()
	return err
}

// Unfold writes a document's records one a line, each after the number of the line on which it began.
func Unfold(text *record.Text, records string, out io.Writer) error {
	d := newDocument(text)
	var line bytes.Buffer
	write := func(item []byte) error {
		line.Reset()
		fmt.Fprintf(&line, "%d ", d.line)
		_ = json.Compact(&line, item) // it is valid
		line.WriteByte('\n')
		_, err := out.Write(line.Bytes())
		return err
	}
	found := records == Whole
	for d.More() {
		var err error
		switch next := bytes.TrimLeft(d.window[d.InputOffset()-d.offset:], " \t\r\n"); {
		case next[0] == '[':
			if _, err = d.token(); err == nil {
				found, err = true, d.eachItem(write)
			}
		case next[0] == '{' && records != Whole:
			if _, err = d.token(); err == nil {
				err = d.descend(records, &found, write)
			}
		default:
			var item json.RawMessage
			if err = d.value(&item); err == nil {
				err = write(item)
			}
		}
		if err != nil {
			return d.explain(err)
		}
	}
	if _, err := d.token(); !errors.Is(err, io.EOF) {
		return d.explain(err)
	}
	if !found {
		return problem.New(problem.Unreadable, "it has no list %q", records).WithCure("set records to the member that holds the records")
	}
	return nil
}

// descend writes the items of the list at a path within the object that has just opened.
func (d *document) descend(path string, found *bool, write func([]byte) error) error {
	for d.More() {
		name, err := d.token()
		if err != nil {
			return err
		}
		within, isParent := strings.CutPrefix(path, fmt.Sprint(name)+".")
		switch start, err := d.token(); {
		case err != nil:
			return err
		case start == json.Delim('[') && name == path:
			*found = true
			if err := d.eachItem(write); err != nil {
				return err
			}
		case start == json.Delim('{') && isParent:
			if err := d.descend(within, found, write); err != nil {
				return err
			}
		case start == json.Delim('{'), start == json.Delim('['):
			if err := d.skipRest(); err != nil {
				return err
			}
		}
	}
	_, err := d.token()
	return err
}
