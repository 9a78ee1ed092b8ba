// Package failedrows writes the rows that fail a scan, and those that pass it, in one file for each container.
package failedrows

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
)

// Format is how the files are written. It is also their extension.
type Format string

// The formats.
const (
	Parquet Format = "parquet"
	CSV     Format = "csv"
)

// Destination is where one kind of rows goes. Without a Dir, they are not written.
type Destination struct {
	Dir    string
	Format Format
}

// Options say which rows of a scan are written.
type Options struct {
	Failed, Passed Destination
	// Unmasked writes all values in the clear.
	Unmasked bool
}

// Output takes the files of one scan. It is safe for concurrent use.
type Output struct {
	// Either folder may be nil.
	failed, passed *folder
	unmasked       bool

	mu    sync.Mutex
	notes map[string][]string
}

// Open removes the files that an earlier run left in the folders, unless that touches source, the path of what is
// scanned. The folders themselves are made by Prepare.
func Open(options Options, source string) (*Output, error) {
	passed, passedErr := openFolder(options.Passed, passedRows, source)
	failed, failedErr := openFolder(options.Failed, failedRows, source)
	if err := cmp.Or(passedErr, failedErr); err != nil {
		return nil, err
	}
	return &Output{failed: failed, passed: passed, unmasked: options.Unmasked, notes: map[string][]string{}}, nil
}

// Prepare makes the folders, and finds out before any row is read whether they can be written.
func (o *Output) Prepare() error { return errors.Join(o.failed.prepare(), o.passed.prepare()) }

// Unmasked reports whether values are written in the clear.
func (o *Output) Unmasked() bool { return o.unmasked }

// Files lists the finished files: those of passed rows, and then those of failing ones, each by path.
func (o *Output) Files() []File { return slices.Concat(o.passed.files(), o.failed.files()) }

// Notes are sentences on what the files do not show, by container.
func (o *Output) Notes() (notes []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, container := range slices.Sorted(maps.Keys(o.notes)) {
		notes = append(notes, o.notes[container]...)
	}
	return notes
}

func (o *Output) setNotes(container string, notes []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.notes[container] = notes
}
