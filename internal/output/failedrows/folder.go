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

// kind is one of the two halves of a container's rows.
type kind struct {
	// word stands in the names of files, and adjective in messages.
	word, adjective string
}

var failedRows, passedRows = kind{"failed", "failing"}, kind{"passed", "passed"}

// indexName names the list of the files that Assay has put in a folder, so that the next run removes no others.
func (k kind) indexName() string { return ".assay-" + k.word + "-rows" }

func (k kind) nameMark() string { return "." + k.word + "." }

const unfinished = ".part"

// folder takes one kind of files of one scan. It is safe for concurrent use. A nil folder has no files.
type folder struct {
	dir    string
	format Format
	kind   kind

	mu sync.Mutex
	// owners holds the container of each file name, in lower case since some file systems ignore case.
	owners  map[string]string
	written map[string]File
}

// File is a finished file.
type File struct {
	Path string
	Rows int64
	// Adjective is "failing" or "passed".
	Adjective string
}

// openFolder removes the files that an earlier run left at the destination.
func openFolder(to Destination, k kind, source string) (*folder, error) {
	if to.Dir == "" {
		return nil, nil
	}
	f := &folder{dir: to.Dir, format: to.Format, kind: k, owners: map[string]string{}, written: map[string]File{}}
	if err := f.checkApart(source); err != nil {
		return nil, err
	}
	index, err := os.ReadFile(f.path(k.indexName()))
	if err != nil {
		return f, f.explain(unlessMissing(err))
	}
	for _, name := range strings.Fields(string(index)) {
		if name == filepath.Base(name) && strings.Contains(name, k.nameMark()) {
			err = errors.Join(err, remove(f.path(name)), remove(f.path(name+unfinished)))
		}
	}
	if err == nil {
		err = remove(f.path(k.indexName()))
	}
	return f, f.explain(err)
}

func (f *folder) checkApart(source string) error {
	if scanned, err := os.Stat(source); err == nil && liesIn(f.dir, scanned) {
		return problem.New(problem.Invalid, "the folder %s for %s rows lies in %s, which is being scanned",
			f.dir, f.kind.adjective, source).
			WithCure("choose one outside it, so that those rows are never taken for data")
	}
	if dir, err := os.Stat(f.dir); err == nil && strings.Contains(filepath.Base(source), f.kind.nameMark()) &&
		liesIn(source, dir) {
		return problem.New(problem.Invalid, "%s is being scanned, and this run's %s rows would replace it",
			source, f.kind.adjective).
			WithCure("choose another folder")
	}
	return nil
}

func (f *folder) prepare() error {
	if f == nil {
		return nil
	}
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return f.explain(err)
	}
	return f.explain(f.addToIndex(""))
}

func liesIn(path string, dir fs.FileInfo) bool {
	path, _ = filepath.Abs(path) // fails only without a working folder, and then so does making the folder
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, dir) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
		path = filepath.Dir(path)
	}
}

// files lists the finished files, by path.
func (f *folder) files() []File {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.SortedFunc(maps.Values(f.written), func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
}

// reserve gives the path of a container's file, which is the same each time.
func (f *folder) reserve(container string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	stem := harmless(container)
	if owner, taken := f.owners[strings.ToLower(stem)]; stem != container || taken && owner != container {
		stem += fmt.Sprintf("-%.4x", sha256.Sum256([]byte(container)))
	}
	name := stem + f.kind.nameMark() + string(f.format)
	if f.owners[strings.ToLower(stem)] == container {
		return f.path(name), nil
	}
	if _, err := os.Lstat(f.path(name)); err == nil {
		return "", problem.New(problem.Conflict, "%s is in the way, and is not from an earlier scan", f.path(name)).
			WithCure("move it, or choose another folder")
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
func (f *folder) withdraw(container string) error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	file, exists := f.written[container]
	if !exists {
		return nil
	}
	delete(f.written, container)
	return f.explain(remove(file.Path))
}

func (f *folder) publish(container string, file File) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := os.Rename(file.Path+unfinished, file.Path); err != nil {
		return err
	}
	f.written[container] = file
	return nil
}

func (f *folder) addToIndex(text string) error {
	index, err := os.OpenFile(f.path(f.kind.indexName()), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = index.WriteString(text)
	return errors.Join(err, index.Close())
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) explain(err error) error {
	if err == nil || problem.Is(err, problem.Invalid) {
		return err
	}
	return problem.New(problem.Unavailable, "cannot write %s rows to %s: %w", f.kind.adjective, f.dir, err).
		WithCure("choose a folder that you may write and that has room")
}

func remove(path string) error { return unlessMissing(os.Remove(path)) }

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
