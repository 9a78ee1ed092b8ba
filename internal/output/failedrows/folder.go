// Package failedrows writes the rows that fail a scan to a folder, in one file for each container.
package failedrows

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Format is how the files are written. It is also their extension.
type Format string

// The formats.
const (
	Parquet Format = "parquet"
	CSV     Format = "csv"
)

const (
	// indexName lists the files that Assay has put in a folder, so that the next run removes those and no others.
	indexName  = ".assay-failed-rows"
	nameMark   = ".failed."
	unfinished = ".part"
)

// Folder takes the files of one scan. It is safe for concurrent use.
type Folder struct {
	dir    string
	format Format

	mu sync.Mutex
	// owners holds the container of each file name, in lower case since some file systems ignore case.
	owners  map[string]string
	written map[string]File
}

// File is a finished file.
type File struct {
	Path string
	Rows int64
}

// Open removes the files that an earlier run left in dir, unless that touches source, the path of what is scanned.
// The folder itself is made by Prepare.
func Open(dir string, format Format, source string) (*Folder, error) {
	if err := checkApart(dir, source); err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, format: format, owners: map[string]string{}, written: map[string]File{}}
	index, err := os.ReadFile(f.path(indexName))
	if err != nil {
		return f, f.explain(unlessMissing(err))
	}
	for _, name := range strings.Fields(string(index)) {
		if name == filepath.Base(name) && strings.Contains(name, nameMark) {
			err = errors.Join(err, remove(f.path(name)), remove(f.path(name+unfinished)))
		}
	}
	if err == nil {
		err = remove(f.path(indexName))
	}
	return f, f.explain(err)
}

func checkApart(dir, source string) error {
	if scanned, err := os.Stat(source); err == nil && liesIn(dir, scanned) {
		return problem.New(problem.Invalid, "the folder %s for failing rows lies in %s, which is being scanned", dir, source).
			WithCure("choose one outside it, so that those rows are never taken for data")
	}
	if folder, err := os.Stat(dir); err == nil && strings.Contains(filepath.Base(source), nameMark) && liesIn(source, folder) {
		return problem.New(problem.Invalid, "%s is being scanned, and this run's failing rows would replace it", source).WithCure("choose another folder")
	}
	return nil
}

// Prepare makes the folder, and finds out before any row is read whether it can be written.
func (f *Folder) Prepare() error {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return f.explain(err)
	}
	return f.explain(f.addToIndex(""))
}

func liesIn(path string, folder fs.FileInfo) bool {
	path, _ = filepath.Abs(path) // fails only without a working folder, and then so does making the folder
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
		path = filepath.Dir(path)
	}
}

// Files lists the finished files, by path.
func (f *Folder) Files() []File {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.SortedFunc(maps.Values(f.written), func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
}

// reserve gives the path of a container's file, which is the same each time.
func (f *Folder) reserve(container string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	stem := harmless(container)
	if owner, taken := f.owners[strings.ToLower(stem)]; stem != container || taken && owner != container {
		stem += fmt.Sprintf("-%.4x", sha256.Sum256([]byte(container)))
	}
	name := stem + nameMark + string(f.format)
	if f.owners[strings.ToLower(stem)] == container {
		return f.path(name), nil
	}
	if _, err := os.Lstat(f.path(name)); err == nil {
		return "", problem.New(problem.Conflict, "%s is in the way, and is not from an earlier scan", f.path(name)).WithCure("move it, or choose another folder")
	}
	f.owners[strings.ToLower(stem)] = container
	return f.path(name), f.explain(f.addToIndex(name + "\n"))
}

// harmless makes the start of a short, visible file name that has no meaning to a shell or a file system.
func harmless(container string) string {
	const longest = 120 // bytes
	stem := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, container)
	stem = strings.TrimLeft(stem, ".-")
	return cmp.Or(strings.ToValidUTF8(stem[:min(len(stem), longest)], ""), "_")
}

// withdraw removes what an earlier try wrote for a container.
func (f *Folder) withdraw(container string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	file, exists := f.written[container]
	if !exists {
		return nil
	}
	delete(f.written, container)
	return f.explain(remove(file.Path))
}

func (f *Folder) publish(container string, file File) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := os.Rename(file.Path+unfinished, file.Path); err != nil {
		return err
	}
	f.written[container] = file
	return nil
}

func (f *Folder) addToIndex(text string) error {
	index, err := os.OpenFile(f.path(indexName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = index.WriteString(text)
	return errors.Join(err, index.Close())
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *Folder) explain(err error) error {
	if err == nil {
		return nil
	}
	return problem.New(problem.Unavailable, "cannot write failing rows to %s: %w", f.dir, err).WithCure("choose a folder that you may write and that has room")
}

func remove(path string) error { return unlessMissing(os.Remove(path)) }

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
