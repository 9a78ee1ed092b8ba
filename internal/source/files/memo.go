package files

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/files/value"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// memoVersion rises when files come to be read in another way, so that what was learned of them is learned again.
const memoVersion = 1

// memo is what was learned of a pattern's files. It is kept until they or the settings change.
type memo struct {
	Version  int    `json:"version,omitempty"`
	Settings string `json:"settings"`
	Signal   string `json:"signal"`
	// Layouts are shared by the files that are laid out alike.
	Layouts []*layout           `json:"layouts"`
	Files   map[string]fileMemo `json:"files"`
	Fields  []schema.Field      `json:"fields"`
	// Formats has an entry for each field, unless the files are Parquet.
	Formats []value.Format `json:"formats,omitempty"`
	// Declared has the types that a person gave fields of Parquet files, by name. Such a field is read from its text.
	Declared map[string]schema.Type `json:"declared,omitempty"`
	Shown    schema.FileSettings    `json:"shown"`
	// RowBytes is the usual size of a record in its file.
	RowBytes int64 `json:"row_bytes,omitempty"`
}

type fileMemo struct {
	Stamp  string `json:"stamp"`
	Layout int    `json:"layout,omitempty"`
	Rows   int64  `json:"rows,omitempty"`   // by a Parquet footer
	Recode bool   `json:"recode,omitempty"` // the Parquet file is read through a copy
	Broken string `json:"broken,omitempty"` // the cause and the cure
}

// decodeMemo gives an empty memo for one that cannot be read, so that all is learned again.
func decodeMemo(raw json.RawMessage) *memo {
	var m memo
	if json.Unmarshal(raw, &m) != nil {
		return &memo{}
	}
	return &m
}

func encode[T any](v T) json.RawMessage {
	encoded, _ := json.Marshal(v) // memos and settings hold nothing that cannot be encoded
	return encoded
}

// readingSettings spells the settings that bear on how a file is read.
func readingSettings(c schema.Container) string {
	c.Settings.Glob, c.Settings.Files = "", ""
	return string(encode(c.Settings)) + sheetOf(c)
}

func (m *memo) vouchesFor(c schema.Container) bool {
	return len(m.Fields) > 0 && m.Version == memoVersion &&
		m.Settings == readingSettings(c) && m.Signal == signalOf(c.Files)
}

// description is an inspected pattern, ready to be read.
type description struct {
	*memo
	container schema.Container
	byPath    map[string]schema.File
	index     *fieldIndex
	naming    *naming
	// table is set for a Delta or Iceberg table.
	table *table
}

func newDescription(c schema.Container, m *memo, t *table) *description {
	c.Layout = m.Shown
	c.Layout.Glob, c.Layout.Files = c.Settings.Glob, c.Settings.Files
	d := &description{
		memo:      m,
		container: c,
		table:     t,
		byPath:    make(map[string]schema.File, len(c.Files)),
		index:     &fieldIndex{},
	}
	var rows int64
	for _, file := range c.Files {
		d.byPath[file.Path] = file
		rows += d.rowsIn(file)
	}
	if d.isParquet() {
		d.container.EstimatedRows = &rows
	}
	for _, field := range m.Fields {
		d.index.add(field.Name)
	}
	d.naming = newNaming(d)
	d.container.Fields = lists.Map(d.naming.operands, func(o sqlexpr.Operand) schema.Field { return o.Field })
	return d
}

func (m *memo) isParquet() bool { return m.Formats == nil }

func (m *memo) layoutOf(file schema.File) *layout { return m.Layouts[m.Files[file.Path].Layout] }

// choose gives the files at the paths, or all for nil, apart from those that are known to be broken.
func (d *description) choose(paths []string) (whole []schema.File, broken []source.BrokenFile, err error) {
	chosen := d.container.Files
	if paths != nil {
		chosen = make([]schema.File, len(paths))
		for i, path := range paths {
			var ok bool
			if chosen[i], ok = d.byPath[path]; !ok {
				return nil, nil, problem.New(problem.NotFound, "%s is not a file of %q", path, d.container.Name)
			}
		}
	}
	for _, file := range chosen {
		if cause := d.Files[file.Path].Broken; cause != "" {
			broken = append(broken, source.BrokenFile{Path: file.Path, Cause: cause})
		} else {
			whole = append(whole, file)
		}
	}
	return whole, broken, nil
}

// brokenError names the first of some broken files.
func brokenError(broken []source.BrokenFile) error {
	if len(broken) > 1 {
		return problem.New(problem.Unreadable, "%d files cannot be read, such as %s: %s",
			len(broken), broken[0].Path, broken[0].Cause)
	}
	return problem.New(problem.Unreadable, "%s cannot be read: %s", broken[0].Path, broken[0].Cause)
}

// fieldIndex matches a file's columns to a pattern's fields: by exact name, else by the one that differs only in
// letter case.
type fieldIndex struct {
	count         int
	exact, folded map[string]int
}

func (x *fieldIndex) add(name string) int {
	if x.exact == nil {
		x.exact, x.folded = map[string]int{}, map[string]int{}
	}
	x.exact[name] = x.count
	if _, taken := x.folded[strings.ToLower(name)]; !taken {
		x.folded[strings.ToLower(name)] = x.count
	}
	x.count++
	return x.count - 1
}

// match gives the field of each name, or -1. No field is given twice.
func (x *fieldIndex) match(names []string) []int {
	fields, used := make([]int, len(names)), map[int]bool{}
	for i, name := range names {
		if field, ok := x.exact[name]; ok && !used[field] {
			fields[i], used[field] = field, true
		} else {
			fields[i] = -1
		}
	}
	for i, name := range names {
		if field, ok := x.folded[strings.ToLower(name)]; ok && fields[i] < 0 && !used[field] {
			fields[i], used[field] = field, true
		}
	}
	return fields
}

// matchKeys gives the field of each of a file's folder keys, or -1 where a column of the file has that very name.
func (x *fieldIndex) matchKeys(l *layout, keys []pattern.Key) []int {
	if len(keys) == 0 {
		return nil
	}
	columns := l.names()
	return x.match(slices.Concat(columns, keyNames(keys)))[len(columns):]
}

// columnsOf gives the place among names of each field, or -1.
func (x *fieldIndex) columnsOf(names []string) []int {
	columns := make([]int, x.count)
	for field := range columns {
		columns[field] = -1
	}
	for column, field := range x.match(names) {
		if field >= 0 {
			columns[field] = column
		}
	}
	return columns
}
