package rule

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/extsort"
	"github.com/assay-dq/assay/internal/base/schema"
)

const (
	// sortMemory is how much of the fetched rows is held in memory. The rest waits on disk.
	sortMemory = 16 << 20
	// A sort key is 128 bits of hash of the row's key, and then 64 of its other values, which only ever tell the
	// rows of one key apart. The hashes are seeded anew for each comparison.
	keyHashSize = 16
)

// rowSorter brings the rows of each key together, and among them the equal rows.
type rowSorter struct {
	diff  *diff
	seeds [3]maphash.Seed

	mu     sync.Mutex
	sorter *extsort.Sorter
}

// pairRows tallies the differences among the rows that fill writes.
func (d *diff) pairRows(method DiffMethod, fill func(*rowSorter) error) (*tally, error) {
	rows := &rowSorter{diff: d, sorter: extsort.New(sortMemory, d.env.Local.TempDir)}
	for i := range rows.seeds {
		rows.seeds[i] = maphash.MakeSeed()
	}
	found := d.newTally(method)
	err := fill(rows)
	if err == nil {
		err = rows.feed(found)
	}
	if closeErr := rows.sorter.Close(); closeErr != nil {
		err = errors.Join(err, closeErr)
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

// feed gives the tally each distinct row, and tells it where a key's rows end.
func (s *rowSorter) feed(found *tally) error {
	var last string
	var current version
	err := s.sorter.Each(s.diff.env.Ctx, func(key, payload string) {
		next := decodeVersion(payload)
		if key == last {
			current.merge(next)
			return
		}
		if last != "" {
			found.add(current)
			if key[:keyHashSize] != last[:keyHashSize] {
				found.endKey()
			}
		}
		last, current = key, next
	})
	if err == nil && last != "" {
		found.add(current)
		found.endKey()
	}
	return err
}

// version is a distinct row, and how often each side holds it.
type version struct {
	times [2]int64
	// packed holds its values as each side that has it spells them.
	packed     [2]string
	hasNullKey bool
}

func (v *version) merge(other version) {
	for side := range v.times {
		// Of several spellings of one value, the same is shown each time.
		if other.times[side] > 0 && (v.times[side] == 0 || other.packed[side] < v.packed[side]) {
			v.packed[side] = other.packed[side]
		}
		v.times[side] += other.times[side]
	}
}

func decodeVersion(payload string) (v version) {
	v.hasNullKey, payload = payload[0] == 1, payload[1:]
	for side := range v.times {
		var times uint64
		times, payload = cutUvarint(payload)
		v.times[side] = int64(times)
	}
	v.packed = [2]string{payload, payload}
	return v
}

func cutUvarint(text string) (uint64, string) {
	if text[0] < 0x80 {
		return uint64(text[0]), text[1:]
	}
	n, size := binary.Uvarint([]byte(text[:min(len(text), binary.MaxVarintLen64)]))
	return n, text[size:]
}

// The mark before a packed value says which type it has.
const (
	markNull byte = iota
	markText
	markTyped
)

// rowWriter writes the rows of one side. Each side has its own, so that both can write at once.
type rowWriter struct {
	rows            *rowSorter
	side            int
	normal, payload []byte
}

func (s *rowSorter) writer(side int) *rowWriter { return &rowWriter{rows: s, side: side} }

func (w *rowWriter) addOnce(values []schema.Value) error {
	var times [2]int64
	times[w.side] = 1
	return w.add(values, times)
}

func (w *rowWriter) add(values []schema.Value, times [2]int64) error {
	d := w.rows.diff
	w.payload = append(w.payload[:0], 0)
	w.payload = binary.AppendUvarint(binary.AppendUvarint(w.payload, uint64(times[0])), uint64(times[1]))
	w.normal = w.normal[:0]
	keyEnd, keySize := 0, len(d.identifying())
	for i, value := range values {
		if w.normal = d.paired[i].appendNormal(w.normal, w.side, value); i < keySize {
			keyEnd = len(w.normal)
		}
		if i < d.keySize && value.IsNull() {
			w.payload[0] = 1
		}
		w.payload = appendValue(w.payload, value)
	}
	var key extsort.Key
	for i, hashed := range [][]byte{w.normal[:keyEnd], w.normal[:keyEnd], w.normal[keyEnd:]} {
		binary.BigEndian.PutUint64(key[8*i:], maphash.Bytes(w.rows.seeds[i], hashed))
	}
	w.rows.mu.Lock()
	defer w.rows.mu.Unlock()
	return w.rows.sorter.Add(key, w.payload)
}

func appendValue(to []byte, value schema.Value) []byte {
	mark := markTyped
	switch value.Type {
	case "":
		return append(to, markNull)
	case schema.Text:
		mark = markText
	}
	return append(binary.AppendUvarint(append(to, mark), uint64(len(value.Text))), value.Text...)
}

// unpackValues reads a row into a slice that it reuses, given the type of each field.
func unpackValues(into []schema.Value, packed string, types []schema.Type) []schema.Value {
	into = into[:0]
	for _, of := range types {
		mark := packed[0]
		if packed = packed[1:]; mark == markNull {
			into = append(into, schema.Value{})
			continue
		}
		if mark == markText {
			of = schema.Text
		}
		length, rest := cutUvarint(packed)
		into, packed = append(into, schema.Value{Type: of, Text: rest[:length]}), rest[length:]
	}
	return into
}

// cloneValues copies a row, so that it keeps no larger buffer alive.
func cloneValues(values []schema.Value) []schema.Value {
	values = slices.Clone(values)
	for i := range values {
		values[i].Text = strings.Clone(values[i].Text)
	}
	return values
}
