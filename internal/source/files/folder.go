package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

// folder is the Storage of a local folder, or of one file in it.
type folder struct {
	root, name string
	only       string

	mu sync.Mutex
	// roots holds the datastore's own path, and then the targets of the links in it.
	roots []string
}

// openFolder takes a path as pattern.Escape writes it. The paths of the files that it lists are written so too.
func openFolder(target string) (*folder, error) {
	target = pattern.Unescape(target)
	resolved, err := filepath.EvalSymlinks(target)
	if err != nil {
		return nil, pathError(target, err)
	}
	if resolved, err = filepath.Abs(resolved); err != nil {
		return nil, pathError(target, err)
	}
	info, err := os.Stat(resolved)
	switch {
	case err != nil:
		return nil, pathError(target, err)
	case info.IsDir():
		return &folder{root: resolved, name: escapedBase(target), roots: []string{resolved}}, nil
	case !info.Mode().IsRegular():
		return nil, problem.New(problem.Invalid, "%s is a pipe or a device, which cannot be read twice", target).
			WithCure("save it to a file first")
	}
	dir := filepath.Dir(target)
	return &folder{root: dir, name: escapedBase(dir), only: escapedBase(target), roots: []string{resolved}}, nil
}

// OpenFolder opens a local folder as a Storage.
func OpenFolder(path string) (Storage, error) {
	f, err := openFolder(pattern.Escape(path))
	if err != nil {
		return nil, err
	}
	return f, nil
}

func escapedBase(path string) string { return pattern.Escape(filepath.Base(path)) }

func (f *folder) local(file string) string {
	return filepath.Join(f.root, filepath.FromSlash(pattern.Unescape(file)))
}

func fileOf(path string, info fs.FileInfo) schema.File {
	return schema.File{Path: path, Size: info.Size(), Modified: info.ModTime().UTC()}
}

func fileWithInode(path string, info fs.FileInfo) schema.File {
	file := fileOf(path, info)
	file.Inode = inodeOf(info)
	return file
}

// spellInode takes an inode's number and when it last changed, which no program can set.
func spellInode(number uint64, changedNanoseconds int64) string {
	return fmt.Sprintf("@%x.%x", number, changedNanoseconds)
}

func (f *folder) List(ctx context.Context) (Listing, error) {
	listing := Listing{Root: f.name, Single: f.only != "", Closed: map[string]string{}}
	if listing.Single {
		info, err := os.Stat(f.local(f.only))
		if err != nil {
			return Listing{}, pathError(f.local(f.only), err)
		}
		listing.Files = []schema.File{fileWithInode(f.only, info)}
		return listing, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.roots = f.roots[:1:1]
	if err := f.walk(ctx, ".", &listing); err != nil {
		return Listing{}, pathError(f.root, err)
	}
	return listing, ctx.Err()
}

func (f *folder) ListFolder(ctx context.Context, dir string) ([]schema.File, error) {
	if !filepath.IsLocal(filepath.FromSlash(dir)) {
		return nil, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	listing := Listing{Closed: map[string]string{}}
	if err := f.walk(ctx, dir, &listing); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, pathError(f.local(dir), err)
	}
	return listing.Files, ctx.Err()
}

func (f *folder) walk(ctx context.Context, dir string, listing *Listing) error {
	entries, err := os.ReadDir(f.local(dir))
	for _, entry := range entries {
		if pattern.IsIgnored(entry.Name()) || entry.Name() == "lost+found" || ctx.Err() != nil {
			continue
		}
		name := path.Join(dir, pattern.Escape(entry.Name()))
		switch info, err := os.Stat(f.local(name)); {
		case err != nil: // it is reported when it is opened
			listing.Files = append(listing.Files, schema.File{Path: name})
		case entry.Type()&fs.ModeSymlink != 0 && !f.follow(name, info):
		case info.IsDir():
			if err := f.walk(ctx, name, listing); err != nil {
				listing.Closed[name] = pathError(pattern.Unescape(name), err).Error()
			}
		case info.Mode().IsRegular() && !isTestReport(f.local(name)):
			listing.Files = append(listing.Files, fileWithInode(name, info))
		}
	}
	return err
}

// isTestReport recognises JUnit XML, which a scan may have written beside the data.
func isTestReport(path string) bool {
	if !strings.EqualFold(filepath.Ext(path), ".xml") {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := file.Read(head) // what cannot be read is listed, and so reported
	return bytes.Contains(head[:n], []byte("<testsuite"))
}

// follow notes the target of a link. A link to a folder that is walked anyway is not followed, since it would
// give its records twice.
func (f *folder) follow(link string, info fs.FileInfo) bool {
	target, err := filepath.EvalSymlinks(f.local(link))
	if err != nil {
		return false
	}
	within := func(inner, outer string) bool {
		separator := string(filepath.Separator)
		return strings.HasPrefix(inner+separator, strings.TrimSuffix(outer, separator)+separator)
	}
	overlaps := func(root string) bool { return within(target, root) || within(root, target) }
	if info.IsDir() && slices.ContainsFunc(f.roots, overlaps) {
		return false
	}
	if !within(target, f.roots[0]) {
		f.roots = append(f.roots, target)
	}
	return true
}

// inPlace is the claim on files that need no copy.
type inPlace struct{}

func (inPlace) Add([]schema.File) {}

func (inPlace) Hold(context.Context) (func(), bool, error) { return func() {}, false, nil }

func (*folder) Claim() Claim { return inPlace{} }

func (f *folder) Fetch(_ context.Context, file schema.File) (string, error) {
	if !filepath.IsLocal(filepath.FromSlash(file.Path)) {
		return "", problem.New(problem.Unreadable, "it lies outside the datastore")
	}
	return f.local(file.Path), nil
}

func (f *folder) Footer(ctx context.Context, file schema.File) (string, error) {
	return f.Fetch(ctx, file)
}

func (f *folder) Unchanged(file schema.File) bool {
	info, err := os.Stat(f.local(file.Path))
	return err == nil && isAsListed(info, file) && inodeOf(info) == file.Inode
}

// A file system's clock moves in ticks, so a second write within one leaves the same times.
const fineTick, coarseTick = 50 * time.Millisecond, 3 * time.Second

func (*folder) Settled(file schema.File) bool {
	_, changed, _ := strings.Cut(file.Inode, ".")
	nanoseconds, err := strconv.ParseInt(changed, 16, 64)
	return err == nil && isPastTick(time.Unix(0, nanoseconds), time.Now())
}

func isPastTick(changed, now time.Time) bool {
	if changed.Nanosecond() == 0 {
		return now.Sub(changed) > coarseTick
	}
	return now.Sub(changed) > fineTick
}

func isAsListed(info fs.FileInfo, file schema.File) bool {
	return info.Size() == file.Size && info.ModTime().Equal(file.Modified)
}

func (f *folder) Roots() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	// The engine cannot be told of a path that is not UTF-8. It reads copies of the files there.
	return slices.DeleteFunc(slices.Clone(f.roots), func(root string) bool { return !utf8.ValidString(root) })
}

func (*folder) Close() error { return nil }
