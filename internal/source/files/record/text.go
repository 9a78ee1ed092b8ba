package record

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-dq/assay/internal/base/problem"
)

const (
	chunkBytes = 512 << 10
	// TailBytes is the room for notes below a table.
	TailBytes = 32 << 10

	utf8Name  = "utf-8"
	utf16Name = "utf-16"
)

// Text is a file's content as UTF-8. Its errors do not name the file.
type Text struct {
	// Encoding names what the bytes are read as.
	Encoding string
	// Direct means that the text is the file's own bytes, so that any part of it can be read by itself.
	Direct bool

	source io.Reader
	ahead  []byte
	line   int64
	ended  bool
	done   bool
}

// LookupEncoding finds an encoding by any of its usual names.
func LookupEncoding(name string) (encoding.Encoding, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if standard, ok := map[string]string{
		"": utf8Name, "utf-8-sig": utf8Name, "latin-1": "latin1",
		"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
	}[name]; ok {
		name = standard
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		found, _ = ianaindex.IANA.Encoding(name)
	}
	if found == nil || found == encoding.Replacement {
		return nil, problem.New(problem.Invalid, "there is no encoding %q", name).
			WithCure("%s", problem.Suggest(name, []string{
				utf8Name, "utf-16le", "utf-16be", "windows-1252", "latin1", "shift_jis", "gbk", "big5", "euc-kr",
			}))
	}
	return found, nil
}

// NewText unpacks a compressed file and decodes it. A byte-order mark outranks the named encoding.
func NewText(file io.Reader, encodingName string) (*Text, error) {
	named, err := LookupEncoding(encodingName)
	if err != nil {
		return nil, err
	}
	text := &Text{Encoding: utf8Name, Direct: true, line: 1}
	buffered := bufio.NewReaderSize(file, 16)
	if decompress := decompressorFor(buffered); decompress != nil {
		unpacked, err := decompress(bufio.NewReaderSize(buffered, 64<<10))
		if err != nil {
			return nil, readError(err)
		}
		buffered, text.Direct = bufio.NewReaderSize(unpacked, 16), false
	}
	text.source = buffered
	switch {
	case startsWith(buffered, "\xef\xbb\xbf"):
		_, _ = buffered.Discard(3) // they were just seen
		return text, nil
	case startsWith(buffered, "\xff\xfe"), startsWith(buffered, "\xfe\xff"):
		text.Encoding = utf16Name
	case named == unicode.UTF8:
		return text, nil
	default:
		text.Encoding = strings.ToLower(encodingName)
	}
	text.source, text.Direct = transform.NewReader(buffered, unicode.BOMOverride(named.NewDecoder())), false
	return text, nil
}

func startsWith(r *bufio.Reader, prefix string) bool {
	start, _ := r.Peek(len(prefix))
	return string(start) == prefix
}

// Peek gives the start of the text without using it up. It may end inside a line, and is Last when it does not.
func (t *Text) Peek(size int) (Chunk, error) {
	var err error
	if t.ahead, err = t.fill(t.ahead, size); err != nil {
		return Chunk{}, err
	}
	data := t.ahead
	if !t.ended {
		data = data[:LastLineEnd(data, 0, len(data))]
		if len(data) == 0 {
			if size > MaxBytes {
				return Chunk{}, TooLong(t.line)
			}
			return t.Peek(min(size*4, MaxBytes+1))
		}
	}
	if first, _ := NextLine(data, true); bytes.Count(first, []byte{0})*4 > len(first) {
		return Chunk{}, problem.New(problem.Unreadable,
			"line 1 is full of zero bytes, so this is not %s text", t.Encoding).
			WithCure("if it is UTF-16 without a byte-order mark, set encoding to utf-16le or utf-16be")
	}
	return Chunk{Data: data, Line: t.line, Last: t.ended}, t.check(data)
}

// Next gives the next chunk, or io.EOF. The chunk lives in buffer, which may grow.
func (t *Text) Next(syntax Syntax, buffer *[]byte) (Chunk, error) {
	if t.done {
		return Chunk{}, io.EOF
	}
	data, end := append((*buffer)[:0], t.ahead...), 0
	for size := chunkBytes; end == 0; size = min(size*4, MaxBytes) {
		var err error
		if data, err = t.fill(data, size+TailBytes); err != nil {
			return Chunk{}, err
		}
		if t.ended {
			data = bytes.TrimRight(data, "\x1a") // the end-of-file mark of old Windows programs
			end, t.done = len(data), true
			break
		}
		if end = syntax.Cut(data, len(data)-TailBytes, size == MaxBytes); end == 0 && size == MaxBytes {
			return Chunk{}, TooLong(t.line)
		}
	}
	*buffer, t.ahead = data, append(t.ahead[:0], data[end:]...)
	chunk := Chunk{Data: data[:end], Line: t.line, Last: t.done}
	err := t.check(chunk.Data)
	t.line += CountLines(chunk.Data)
	return chunk, err
}

// Read gives the text as a stream, unchecked, for a syntax that is not made of lines.
func (t *Text) Read(p []byte) (int, error) {
	if len(t.ahead) == 0 {
		n, err := t.source.Read(p)
		if err != nil && !errors.Is(err, io.EOF) {
			err = readError(err)
		}
		return n, err
	}
	n := copy(p, t.ahead)
	t.ahead = t.ahead[n:]
	return n, nil
}

func (t *Text) fill(data []byte, size int) ([]byte, error) {
	for len(data) < size && !t.ended {
		if len(data) == cap(data) {
			data = slices.Grow(data, min(max(4096, 7*len(data)), size-len(data)))
		}
		n, err := t.source.Read(data[len(data):min(cap(data), size)])
		if data = data[:len(data)+n]; errors.Is(err, io.EOF) {
			t.ended = true
		} else if err != nil {
			return nil, readError(err)
		}
	}
	return data, nil
}

func (t *Text) check(data []byte) error { return t.Check(data, t.line) }

// Check fails on bytes that did not fit the encoding, in a part of the text that starts at the given line.
func (t *Text) Check(data []byte, line int64) error {
	at := -1
	switch {
	case t.Encoding == utf8Name && !utf8.Valid(data):
		for at = 0; ; {
			r, size := utf8.DecodeRune(data[at:])
			if r == utf8.RuneError && size == 1 {
				break
			}
			at += size
		}
	case !strings.HasPrefix(t.Encoding, "utf"): // only those can hold the mark that a decoder leaves on bad bytes
		at = bytes.Index(data, []byte("\uFFFD"))
	}
	if at < 0 {
		return nil
	}
	return problem.New(problem.Unreadable,
		"line %d holds bytes that are not %s", line+CountLines(data[:at]), t.Encoding).
		WithCure("set encoding to the one that it was saved in, such as windows-1252, or save it as UTF-8")
}

// TooLong is the error for a record that is past MaxBytes.
func TooLong(line int64) error {
	return problem.New(problem.Unreadable,
		"the record at line %d is longer than the limit of %d MB", line, MaxBytes>>20).
		WithCure("check that the file is text with one record a line")
}

// TooWide is the error for a file that is past MaxFields.
func TooWide() error {
	return problem.New(problem.Unreadable, "it has more than the limit of %d fields", MaxFields).
		WithCure("check that its records are rows, or split it")
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return problem.New(problem.Unreadable, "it is cut short").WithCure("copy or export it again")
	}
	return problem.New(problem.Unreadable, "it cannot be read: %w", err).WithCure("copy or export it again")
}
