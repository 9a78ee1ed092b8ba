package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"
)

// A row type is a struct whose stored members carry a tag: `db:"name"`, `db:"name,json"` for JSON text, or
// `db:"name,null"` where the zero value is stored as NULL. Embedded structs lend their members. A time.Time is
// stored as microseconds since 1970, and the zero time as NULL. NULL is read as the zero value.
type column struct {
	name   string
	index  []int
	isJSON bool
	isNull bool
}

var columnCache sync.Map // reflect.Type to []column

func columnsOf(row reflect.Type) []column {
	if cached, ok := columnCache.Load(row); ok {
		return cached.([]column)
	}
	var list []column
	for _, member := range reflect.VisibleFields(row) {
		if name, option, _ := strings.Cut(member.Tag.Get("db"), ","); name != "" {
			list = append(list, column{
				name: name, index: member.Index, isJSON: option == "json", isNull: option == "null",
			})
		}
	}
	columnCache.Store(row, list)
	return list
}

// encode gives what the column stores for row.
func (c column) encode(row reflect.Value) (any, error) {
	member := row.FieldByIndex(c.index)
	switch {
	case c.isNull && member.IsZero():
		return nil, nil
	case c.isJSON:
		text, err := marshalStored(member.Interface())
		if err != nil {
			return nil, fmt.Errorf("encode %s: %w", c.name, err)
		}
		return string(text), nil
	}
	return member.Interface(), nil
}

// A storedMarshaler and a storedUnmarshaler have another JSON form in the state than the one that is shown.
type (
	storedMarshaler   interface{ marshalStored() ([]byte, error) }
	storedUnmarshaler interface{ unmarshalStored(text []byte) error }
)

func marshalStored(member any) ([]byte, error) {
	if own, ok := member.(storedMarshaler); ok {
		return own.marshalStored()
	}
	return json.Marshal(member)
}

func unmarshalStored(text []byte, into any) error {
	if own, ok := into.(storedUnmarshaler); ok {
		return own.unmarshalStored(text)
	}
	return json.Unmarshal(text, into)
}

// argument turns a Go value into one that both engines take alike.
func argument(arg any) any {
	if at, ok := arg.(time.Time); ok {
		if at.IsZero() {
			return nil
		}
		return at.UnixMicro()
	}
	switch v := reflect.ValueOf(arg); v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		return argument(v.Elem().Interface())
	case reflect.String: // PostgreSQL refuses NUL and bytes that are not UTF-8
		return strings.ReplaceAll(strings.ToValidUTF8(v.String(), "\uFFFD"), "\x00", "\uFFFD")
	case reflect.Int, reflect.Int64:
		return v.Int()
	}
	return arg
}

// cell reads one stored value into a Go value.
type cell struct {
	into   reflect.Value
	isJSON bool
	paths  PathMask
}

// Scan implements sql.Scanner.
func (c *cell) Scan(stored any) error {
	into := c.into
	if stored == nil {
		into.SetZero()
		return nil
	}
	if text, isText := stored.(string); isText && c.paths != nil {
		stored = c.paths.Unmask(text, c.isJSON)
	}
	if c.isJSON {
		return scanAs(stored, func(text []byte) error { return unmarshalStored(text, into.Addr().Interface()) })
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch into.Kind() {
	case reflect.Struct:
		return scanInto(stored, func(micros int64) { into.Set(reflect.ValueOf(time.UnixMicro(micros).UTC())) })
	case reflect.String:
		return scanInto(stored, into.SetString)
	case reflect.Bool:
		return scanInto(stored, into.SetBool)
	case reflect.Float64:
		return scanInto(stored, into.SetFloat)
	case reflect.Slice:
		return scanInto(stored, into.SetBytes)
	default:
		return scanInto(stored, into.SetInt)
	}
}

func scanInto[T any](stored any, set func(T)) error {
	return scanAs(stored, func(v T) error { set(v); return nil })
}

func scanAs[T any](stored any, use func(T) error) error {
	var converted sql.Null[T]
	if err := converted.Scan(stored); err != nil {
		return err
	}
	return use(converted.V)
}

// rowReader reads result rows into a T: a row type, by column name, or one plain value.
type rowReader[T any] struct {
	columns []column // nil for a plain value
	cells   []cell
	targets []any
	paths   PathMask
}

func newRowReader[T any](names []string) (*rowReader[T], error) {
	reader := &rowReader[T]{cells: make([]cell, len(names))}
	for i := range names {
		reader.targets = append(reader.targets, &reader.cells[i])
	}
	row := reflect.TypeFor[T]()
	if row.Kind() != reflect.Struct || row == reflect.TypeFor[time.Time]() {
		return reader, nil
	}
	for _, name := range names {
		c, err := columnNamed(row, name)
		if err != nil {
			return nil, err
		}
		reader.columns = append(reader.columns, c)
	}
	return reader, nil
}

func columnNamed(row reflect.Type, name string) (column, error) {
	for _, c := range columnsOf(row) {
		if c.name == name {
			return c, nil
		}
	}
	return column{}, fmt.Errorf("%s has no member for the column %q", row, name)
}

func (r *rowReader[T]) read(rows *sql.Rows) (T, error) {
	var row T
	into := reflect.ValueOf(&row).Elem()
	r.cells[0].into = into
	for i, c := range r.columns {
		r.cells[i] = cell{into.FieldByIndex(c.index), c.isJSON, r.paths}
	}
	err := rows.Scan(r.targets...)
	return row, err
}
