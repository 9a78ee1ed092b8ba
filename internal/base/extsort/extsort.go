// Package extsort sorts more records than fit in memory, by keys that are hashes. It is a radix sort: records are
// parted by one byte of the key, and a part that is still too large is parted again.
package extsort

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// KeySize is the length of a Key.
const KeySize = 24

// Key orders records, byte by byte.
type Key [KeySize]byte

// A record is stored as its key, the length of its payload, and the payload.
const headerSize = KeySize + 4

// Sorter collects records and then gives them in order. It is not safe for concurrent use.
type Sorter struct {
	dir    func() (string, error)
	memory int
	// digit is the byte of the key that chooses a record's part.
	digit int
	parts [256]part

	file    *os.File
	written int64
}

type part struct {
	spilled []extent
	buffer  []byte
	size    int
	// least and greatest bound the keys, and so tell which byte would part the records further.
	least, greatest Key
}

// extent is a stretch of the file that holds whole records.
type extent struct {
	offset int64
	length int
}

// New makes a sorter that buffers about memory bytes, and sorts as much at a time. The rest goes to a file in the
// folder that dir gives, which is called only then.
func New(memory int, dir func() (string, error)) *Sorter { return &Sorter{dir: dir, memory: memory} }

// Add copies a record.
func (s *Sorter) Add(key Key, payload []byte) error {
	p := &s.parts[key[s.digit]]
	if p.size == 0 || bytes.Compare(key[:], p.least[:]) < 0 {
		p.least = key
	}
	if bytes.Compare(key[:], p.greatest[:]) > 0 {
		p.greatest = key
	}
	size := headerSize + len(payload)
	if len(p.buffer) > 0 && len(p.buffer)+size > s.memory/len(s.parts) {
		if err := s.spill(p); err != nil {
			return err
		}
	}
	p.buffer = binary.LittleEndian.AppendUint32(append(p.buffer, key[:]...), uint32(len(payload)))
	p.buffer, p.size = append(p.buffer, payload...), p.size+size
	return nil
}

func (s *Sorter) spill(p *part) error {
	if s.file == nil {
		dir, err := s.dir()
		if err != nil {
			return err
		}
		if s.file, err = os.CreateTemp(dir, "sort-"); err != nil {
			return fmt.Errorf("make a file to sort rows in: %w", err)
		}
	}
	if _, err := s.file.Write(p.buffer); err != nil {
		return fmt.Errorf("write rows to sort them: %w", err)
	}
	p.spilled = append(p.spilled, extent{s.written, len(p.buffer)})
	s.written += int64(len(p.buffer))
	p.buffer = p.buffer[:0]
	return nil
}

// Each visits the records in the order of their keys, once. The strings are parts of a large one, so a caller clones
// what it keeps for long.
func (s *Sorter) Each(ctx context.Context, visit func(key, payload string)) error {
	for i := range s.parts {
		if err := cmp.Or(ctx.Err(), s.visitPart(ctx, &s.parts[i], visit)); err != nil {
			return err
		}
		s.parts[i] = part{}
	}
	return nil
}

func (s *Sorter) visitPart(ctx context.Context, p *part, visit func(key, payload string)) error {
	switch {
	case p.least == p.greatest:
		return s.eachChunk(p, func(chunk []byte) error {
			for _, r := range split(string(chunk)) {
				visit(r.key(), r.payload())
			}
			return nil
		})
	case p.size > s.memory:
		return s.partAgain(ctx, p, visit)
	}
	var whole strings.Builder
	whole.Grow(p.size)
	err := s.eachChunk(p, func(chunk []byte) error {
		_, err := whole.Write(chunk)
		return err
	})
	if err != nil {
		return err
	}
	records := split(whole.String())
	slices.SortFunc(records, compareRecords)
	for _, r := range records {
		visit(r.key(), r.payload())
	}
	return nil
}

func (s *Sorter) partAgain(ctx context.Context, p *part, visit func(key, payload string)) error {
	finer := New(s.memory, s.dir)
	for p.least[finer.digit] == p.greatest[finer.digit] {
		finer.digit++
	}
	err := s.eachChunk(p, func(chunk []byte) error {
		for _, r := range split(string(chunk)) {
			if err := finer.Add(Key([]byte(r.key())), []byte(r.payload())); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err == nil {
		err = finer.Each(ctx, visit)
	}
	return errors.Join(err, finer.Close())
}

func (s *Sorter) eachChunk(p *part, visit func(chunk []byte) error) error {
	var chunk []byte
	for _, e := range p.spilled {
		chunk = slices.Grow(chunk[:0], e.length)[:e.length]
		if _, err := s.file.ReadAt(chunk, e.offset); err != nil {
			return fmt.Errorf("read rows back to sort them: %w", err)
		}
		if err := visit(chunk); err != nil {
			return err
		}
	}
	return visit(p.buffer)
}

// Close removes the file, if there is one.
func (s *Sorter) Close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}

type record struct {
	// prefix is the start of the key, which settles most comparisons without a look at the text.
	prefix uint64
	text   string
}

func (r record) key() string     { return r.text[:KeySize] }
func (r record) payload() string { return r.text[headerSize:] }

func compareRecords(a, b record) int {
	if a.prefix != b.prefix {
		return cmp.Compare(a.prefix, b.prefix)
	}
	return strings.Compare(a.key(), b.key())
}

func split(text string) (records []record) {
	for text != "" {
		header := []byte(text[:headerSize])
		size := headerSize + int(binary.LittleEndian.Uint32(header[KeySize:]))
		records, text = append(records, record{binary.BigEndian.Uint64(header), text[:size]}), text[size:]
	}
	return records
}
