package jsontext

import (
	"encoding/binary"
	"math/bits"

	"github.com/assay-dq/assay/internal/source/files/record"
)

// maxNesting is encoding/json's limit too, so that package can explain whatever a scanner refuses.
const maxNesting = 10_000

// invalid is the end that a scanner's methods give for a text that is not JSON, or is cut short.
const invalid = -1

// scanner checks JSON and picks out a record's members in one pass. Its methods take the place at which something
// starts, and give the place after it.
type scanner struct {
	// cells, if set, take the values of known members. unescaped holds the strings that differ from their JSON.
	cells     []record.Cell
	unescaped []byte
	// learn, if set, is given each name that an object's member lacks, and gives the member for it or nil.
	learn func(parent *member, name string, depth int) *member

	// sawUnknown means that there was such a name, and sawSpace that there was white space outside strings.
	sawUnknown, sawSpace bool
	// escaped means that the last string holds a backslash.
	escaped bool
}

// record reads a text that must be one object, and reports whether it is.
func (s *scanner) record(text []byte, root *member) bool {
	s.unescaped, s.sawUnknown = s.unescaped[:0], false
	return text[0] == '{' && s.object(text, 0, root, 1) == len(text)
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

// peek skips white space, and gives the next byte with its place. The end of the text reads as a zero byte.
func (s *scanner) peek(text []byte, at int) (byte, int) {
	for ; at < len(text); at++ {
		if c := text[at]; !isSpace(c) {
			return c, at
		}
		s.sawSpace = true
	}
	return 0, at
}

// value reads any value that lies within depth objects and lists.
// An object's members are looked up in m, if there is one.
func (s *scanner) value(text []byte, at int, m *member, depth int) int {
	if at >= len(text) {
		return invalid
	}
	switch text[at] {
	case '"':
		return s.string(text, at)
	case '{':
		return s.object(text, at, m, depth+1)
	case '[':
		return s.list(text, at, depth+1)
	case 't':
		return wordEnd(text, at, "true")
	case 'f':
		return wordEnd(text, at, "false")
	case 'n':
		return wordEnd(text, at, "null")
	}
	return numberEnd(text, at)
}

func (s *scanner) list(text []byte, at, depth int) int {
	c, at := s.peek(text, at+1)
	if depth > maxNesting {
		return invalid
	}
	for more := c != ']'; more; {
		if at = s.value(text, at, nil, depth); at == invalid {
			return invalid
		}
		if c, at = s.peek(text, at); c == ',' {
			_, at = s.peek(text, at+1)
		} else if more = false; c != ']' {
			return invalid
		}
	}
	return at + 1
}

func (s *scanner) object(text []byte, at int, m *member, depth int) int {
	c, at := s.peek(text, at+1)
	if depth > maxNesting {
		return invalid
	}
	for expected, more := 0, c != '}'; more; {
		var known, within *member
		if known, at = s.name(text, at, m, expected, depth); at == invalid {
			return invalid
		}
		if c, at = s.peek(text, at); c != ':' {
			return invalid
		}
		if known != nil && !known.crowded && depth < MaxDepth {
			within = known
		}
		_, start := s.peek(text, at+1)
		if at = s.value(text, start, within, depth); at == invalid {
			return invalid
		}
		if known != nil {
			if expected = known.place + 1; s.cells != nil {
				s.setCell(&s.cells[known.column], text[start:at])
			}
		}
		if c, at = s.peek(text, at); c == ',' {
			_, at = s.peek(text, at+1)
		} else if more = false; c != '}' {
			return invalid
		}
	}
	return at + 1
}

// name reads a member's name and finds it in parent. Records mostly have their members in one order, so the one at
// the expected place is tried first.
func (s *scanner) name(text []byte, at int, parent *member, expected, depth int) (*member, int) {
	if parent != nil && expected < len(parent.inOrder) {
		known := parent.inOrder[expected]
		if end := at + len(known.quoted); end > at && end <= len(text) && string(text[at:end]) == known.quoted {
			return known, end
		}
	}
	if at >= len(text) || text[at] != '"' {
		return nil, invalid
	}
	end := s.string(text, at)
	if end == invalid || parent == nil {
		return nil, end
	}
	name := s.unquote(text[at:end])
	known := parent.byName[string(name)]
	if known == nil {
		if s.sawUnknown = true; s.learn != nil {
			known = s.learn(parent, string(name), depth)
		}
	}
	return known, end
}

// setCell takes the value that was just read.
func (s *scanner) setCell(cell *record.Cell, text []byte) {
	switch text[0] {
	case 'n':
		*cell = record.Cell{}
	case '"':
		cell.Text, cell.Kind = s.unquote(text), record.String
	case '[':
		cell.Text, cell.Kind = text, record.Array
	case '{':
		cell.Text, cell.Kind = text, record.Object
	default:
		cell.Text, cell.Kind = text, record.Native
	}
}

// unquote gives the content of the string that was just read.
func (s *scanner) unquote(quoted []byte) []byte {
	content := quoted[1 : len(quoted)-1]
	if !s.escaped {
		return content
	}
	start := len(s.unescaped)
	s.unescaped = appendUnescaped(s.unescaped, content)
	return s.unescaped[start:]
}

func (s *scanner) string(text []byte, at int) int {
	s.escaped = false
	for at = plainEnd(text, at+1); at < len(text) && text[at] >= ' '; at = plainEnd(text, at) {
		if text[at] == '"' {
			return at + 1
		}
		if s.escaped, at = true, escapeEnd(text, at); at == invalid {
			break
		}
	}
	return invalid
}

// plainEnd finds the next quote, backslash or control character, looking at eight bytes at a time.
func plainEnd(text []byte, at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		// A subtraction borrows only from such a byte on, so the lowest hit is a true one.
		word := binary.LittleEndian.Uint64(text[at:])
		hits := ((word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) &^ word & tops
		if hits != 0 {
			return at + bits.TrailingZeros64(hits)/8
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

func wordEnd(text []byte, at int, word string) int {
	if end := at + len(word); end <= len(text) && string(text[at:end]) == word {
		return end
	}
	return invalid
}

func numberEnd(text []byte, at int) int {
	if text[at] == '-' {
		at++
	}
	if at < len(text) && text[at] == '0' {
		at++
	} else if at = digitsEnd(text, at); at == invalid {
		return invalid
	}
	if at < len(text) && text[at] == '.' {
		if at = digitsEnd(text, at+1); at == invalid {
			return invalid
		}
	}
	if at < len(text) && text[at]|0x20 == 'e' {
		if at++; at < len(text) && (text[at] == '+' || text[at] == '-') {
			at++
		}
		return digitsEnd(text, at)
	}
	return at
}

// digitsEnd reads one or more digits.
func digitsEnd(text []byte, start int) int {
	at := start
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	if at == start {
		return invalid
	}
	return at
}
