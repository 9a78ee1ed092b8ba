package sheet

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/source/files/record"
)

type tokenKind uint8

const (
	otherToken tokenKind = iota
	startToken
	endToken
	textToken
)

// token is a piece of XML. It is valid until the next is read. Names are without their prefixes.
type token struct {
	kind       tokenKind
	name, text []byte
	attributes []attribute
}

type attribute struct{ name, value []byte }

func (t *token) starts(name string) bool { return t.kind == startToken && string(t.name) == name }

func (t *token) ends(name string) bool { return t.kind == endToken && string(t.name) == name }

// attribute gives the value of one of a start token's attributes, or nothing.
func (t *token) attribute(name string) string {
	for _, a := range t.attributes {
		if string(a.name) == name {
			return string(a.value)
		}
	}
	return ""
}

// tokenizer reads the plain tags and texts of which a sheet has millions without allocating. From the first thing that
// is not plain, such as an entity, a comment or a fault, encoding/xml takes over until an element ends.
type tokenizer struct {
	// limited is renewed for each token, so that no single one can fill memory.
	limited io.LimitedReader
	input   *bufio.Reader
	decoder *xml.Decoder
	token   token
	// decoding means that the decoder has taken over, and selfClosed that the last tag is still to be ended.
	decoding, selfClosed bool
	// lines counts the line ends that the decoder has not seen.
	lines int
}

func newTokenizer(content io.Reader) *tokenizer {
	z := &tokenizer{limited: io.LimitedReader{R: content}}
	z.input = bufio.NewReaderSize(&z.limited, 64<<10)
	z.decoder = xml.NewDecoder(z.input) // it reads a byte at a time, and none past an end tag
	return z
}

// next gives io.EOF after the last token.
func (z *tokenizer) next() (*token, error) {
	t := &z.token
	t.attributes = t.attributes[:0]
	if z.selfClosed {
		t.kind, z.selfClosed = endToken, false
		return t, nil
	}
	if !z.decoding {
		data, _ := z.input.Peek(z.input.Buffered()) // that much is there
		if length := z.plainToken(data); length > 0 {
			_, _ = z.input.Discard(length)
			return t, nil
		}
	}
	return t, z.decode()
}

func (z *tokenizer) decode() error {
	z.limited.N = record.MaxBytes
	decoded, err := z.decoder.RawToken()
	if z.limited.N <= 0 {
		return tooLarge("a cell is", record.MaxBytes)
	}
	if invalid, ok := errors.AsType[*xml.SyntaxError](err); ok {
		invalid.Line += z.lines
	}
	t := &z.token
	t.kind, t.attributes = otherToken, t.attributes[:0]
	switch decoded := decoded.(type) {
	case xml.StartElement:
		t.kind, t.name = startToken, []byte(decoded.Name.Local)
		for _, a := range decoded.Attr {
			t.attributes = append(t.attributes, attribute{[]byte(a.Name.Local), []byte(a.Value)})
		}
	case xml.EndElement:
		t.kind, t.name = endToken, []byte(decoded.Name.Local)
	case xml.CharData:
		t.kind, t.text = textToken, decoded
	}
	z.decoding = t.kind != endToken
	return err
}

// plainToken reads the token at the start of data and gives its length, or 0 for one that is not plain or not whole.
func (z *tokenizer) plainToken(data []byte) int {
	t := &z.token
	switch {
	case len(data) < 2:
		return 0
	case data[0] != '<':
		length := plainLength(data, '<')
		t.kind, t.text = textToken, data[:length]
		z.lines += bytes.Count(t.text, []byte{'\n'})
		return length
	case data[1] == '/':
		name, rest := cutName(data[2:])
		if len(rest) == 0 || rest[0] != '>' {
			return 0
		}
		t.kind, t.name = endToken, name
		return len(data) - len(rest) + 1
	}
	var rest []byte
	t.kind = startToken
	for t.name, rest = cutName(data[1:]); len(rest) >= 2; {
		switch {
		case rest[0] == '>':
			return len(data) - len(rest) + 1
		case rest[0] == '/' && rest[1] == '>':
			z.selfClosed = true
			return len(data) - len(rest) + 2
		case rest[0] != ' ':
			return 0
		case rest[1] == '/':
			rest = rest[1:]
		default:
			rest = t.cutAttribute(rest[1:])
		}
	}
	return 0
}

// cutAttribute takes name="value" off the start of data. It leaves nothing of anything else.
func (t *token) cutAttribute(data []byte) (rest []byte) {
	name, rest := cutName(data)
	if len(rest) < 2 || rest[0] != '=' || rest[1] != '"' {
		return nil
	}
	rest = rest[2:]
	length := plainLength(rest, '"')
	if length == 0 {
		return nil
	}
	t.attributes = append(t.attributes, attribute{name, rest[:length]})
	return rest[length+1:]
}

// cutName takes a name of letters and digits, perhaps with a prefix, off the start of data.
// It leaves nothing of anything else.
func cutName(data []byte) (name, rest []byte) {
	start := 0
	for i, c := range data {
		switch {
		case c|0x20-'a' < 26, i > start && c-'0' < 10:
		case i == start:
			return nil, nil
		case c == ':' && start == 0:
			start = i + 1
		default:
			return data[start:i], data[i:]
		}
	}
	return nil, nil
}

// plainLength is the length of the text before end, or 0 if XML would change or refuse some of it.
func plainLength(data []byte, end byte) int {
	isASCII := true
	for i, c := range data {
		switch {
		case c == end:
			if isASCII || utf8.Valid(data[:i]) && !bytes.Contains(data[:i], lastOfPlane) {
				return i
			}
			return 0
		case c >= utf8.RuneSelf:
			isASCII = false
		case c == '&', c == '<', c == '>', c < ' ' && (c != '\n' || end != '<'):
			return 0
		}
	}
	return 0
}

// lastOfPlane begins the characters up to U+FFFF, of which XML refuses two.
var lastOfPlane = []byte("\xef\xbf")
