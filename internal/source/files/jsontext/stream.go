package jsontext

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files/record"
)

// readBytes is the least that a stream reads at a time.
const readBytes = 256 << 10

// stream reads a JSON document a piece at a time. Its errors give a line and none of the text.
type stream struct {
	scanner
	text *record.Text
	// window holds what was read, and has been used up to at. ended means that nothing follows it.
	window []byte
	at     int
	ended  bool
	// line is that of the byte at counted.
	line    int64
	counted int
	depth   int
}

func newStream(text *record.Text) *stream { return &stream{text: text, line: 1} }

// lineAt gives the line of a place in the window, which is not before the last that was asked for.
func (s *stream) lineAt(at int) int64 {
	s.line, s.counted = s.line+record.CountLines(s.window[s.counted:at]), at
	return s.line
}

// readMore forgets what has been used, and at least doubles the rest, so that a long value is scanned only a few times.
func (s *stream) readMore() error {
	used := s.at
	if used > s.counted && s.window[used-1] == '\r' { // a line feed may follow
		used--
	}
	line, kept := s.lineAt(used), len(s.window)-used
	if kept > record.MaxBytes {
		return record.TooLong(line)
	}
	size := min(max(2*kept, readBytes), record.MaxBytes+1)
	s.window = slices.Grow(s.window[:copy(s.window, s.window[used:])], size-kept)
	n, err := io.ReadFull(s.text, s.window[kept:size])
	s.window, s.at, s.counted = s.window[:kept+n], s.at-used, 0
	if s.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); s.ended {
		return nil
	}
	return err
}

// next skips white space and gives the byte that follows, without using it up. It gives io.EOF at the end.
func (s *stream) next() (c byte, err error) {
	for {
		if c, s.at = s.peek(s.window, s.at); s.at < len(s.window) {
			return c, nil
		}
		if s.ended {
			return 0, io.EOF
		}
		if err := s.readMore(); err != nil {
			return 0, err
		}
	}
}

// needNext is next where the document must go on.
func (s *stream) needNext() (byte, error) {
	line := s.lineAt(s.at)
	c, err := s.next()
	if errors.Is(err, io.EOF) {
		err = cutShort(line)
	}
	return c, err
}

func cutShort(line int64) error {
	return problem.New(problem.Unreadable, "it is cut short after line %d", line).WithCure("copy or export it again")
}

func (s *stream) notJSON(at int, hint string) error {
	return problem.New(problem.Unreadable, "line %d is not valid JSON%s", s.lineAt(at), hint).
		WithCure("mend that line, or export the file again")
}

// whole reads the next value. It is valid until the stream reads on, and line is where it starts.
func (s *stream) whole() ([]byte, error) {
	for {
		if _, err := s.needNext(); err != nil {
			return nil, err
		}
		s.sawSpace = false
		line, rest := s.lineAt(s.at), s.window[s.at:]
		end := s.value(rest, 0, nil, 0)
		if end != invalid && (end < len(rest) || s.ended) { // a number may go on past the window
			s.at += end
			return rest[:end], nil
		}
		if end == invalid {
			fault, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(rest, new(json.RawMessage)))
			if at := int(fault.Offset) - 1; at < len(rest)-1 || s.ended && !isCutShort(rest) {
				return nil, s.notJSON(s.at+at, hint(fault))
			}
			if s.ended {
				return nil, cutShort(line)
			}
		}
		if err := s.readMore(); err != nil {
			return nil, err
		}
	}
}

// isCutShort reports whether a text is the start of a valid value.
func isCutShort(text []byte) bool {
	return errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

// item is whole for a value whose text is kept, and must therefore fit the encoding.
func (s *stream) item() ([]byte, error) {
	item, err := s.whole()
	if err != nil {
		return nil, err
	}
	return item, s.text.Check(item, s.line)
}

// each has read use up every part of the list or object that is next, and closes it.
func (s *stream) each(closing byte, read func() error) error {
	if s.depth++; s.depth > maxNesting {
		return s.notJSON(s.at, tooDeepHint)
	}
	s.at++
	c, err := s.needNext()
	for more := c != closing; more && err == nil; {
		if err = read(); err == nil {
			c, err = s.needNext()
		}
		if more = c == ','; more {
			s.at++
		} else if c != closing && err == nil {
			err = s.notJSON(s.at, "")
		}
	}
	s.at, s.depth = s.at+1, s.depth-1
	return err
}

// eachItem visits the items of the list that is next.
func (s *stream) eachItem(visit func(item []byte) error) error {
	return s.each(']', func() error {
		item, err := s.item()
		if err != nil {
			return err
		}
		return visit(item)
	})
}

// eachMember has read use up the value of each member of the object that is next. start is the value's first byte.
func (s *stream) eachMember(read func(name string, start byte) error) error {
	return s.each('}', func() error {
		quoted, err := s.whole()
		if err != nil {
			return err
		}
		if quoted[0] != '"' {
			return s.notJSON(s.counted, "")
		}
		s.unescaped = s.unescaped[:0]
		name := string(s.unquote(quoted))
		c, err := s.needNext()
		if err != nil {
			return err
		}
		if c != ':' {
			return s.notJSON(s.at, "")
		}
		s.at++
		if c, err = s.needNext(); err != nil {
			return err
		}
		return read(name, c)
	})
}

// skip uses up the next value, which may be of any length.
func (s *stream) skip() error {
	c, err := s.needNext()
	switch {
	case err != nil:
	case c == '{':
		err = s.eachMember(func(string, byte) error { return s.skip() })
	case c == '[':
		err = s.each(']', s.skip)
	default:
		_, err = s.whole()
	}
	return err
}
