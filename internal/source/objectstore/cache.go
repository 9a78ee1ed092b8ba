package objectstore

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/sql/local"
)

const (
	limitVariable = "ASSAY_CACHE_LIMIT"
	keepVariable  = "ASSAY_CACHE_KEEP"
	defaultLimit  = 10_000_000_000
	contentName   = "content"
	// entryBytes is what an entry takes on disk besides its content.
	entryBytes = 4096
)

// cache holds copies of objects, and if asked keeps them for the next operation. An operation reads through hard links
// in a folder of its own, so any process may drop any entry at any time.
// An entry is a folder whose time is its last use.
type cache struct {
	dir     string
	keeps   bool
	inUse   *local.Scratch
	fetches singleflight.Group
	room
}

func openCache(dir string) (*cache, error) {
	limit := int64(defaultLimit)
	if text := os.Getenv(limitVariable); text != "" {
		var ok bool
		if limit, ok = local.ParseSize(text); !ok && text != "0" {
			return nil, problem.New(problem.Invalid, "%s is %q, which is not a size", limitVariable, text).
				WithCure("write it as 10GB")
		}
	}
	keeps, err := strconv.ParseBool(cmp.Or(os.Getenv(keepVariable), "false"))
	if err != nil {
		return nil, problem.New(problem.Invalid, "%s is %q", keepVariable, os.Getenv(keepVariable)).
			WithCure("set it to true or false")
	}
	c := &cache{keeps: keeps && dir != "" && limit > 0}
	c.limit, c.holders = cmp.Or(limit, defaultLimit), semaphore.NewWeighted(allHolders)
	if dir != "" {
		c.dir = filepath.Join(dir, "objects")
	}
	if c.inUse, err = local.NewScratch(dir); err != nil {
		return nil, err
	}
	c.inUse.RemoveAfterCrash()
	return c, nil
}

// filling writes an object's content, and says whether that is worth keeping.
type filling func(into io.Writer) (keep bool, err error)

// nameOf is the name of a version's entry and of its link.
func nameOf(version string) string {
	digest := sha256.Sum256([]byte(version))
	return hex.EncodeToString(digest[:])
}

// get gives the path of a version's content, which stays while a claim is held.
func (c *cache) get(version string, fill filling) (string, error) {
	name := nameOf(version)
	path, entry := filepath.Join(c.inUse.Dir, name), filepath.Join(c.dir, name)
	_, err, _ := c.fetches.Do(name, func() (any, error) {
		if _, err := os.Stat(path); err == nil {
			return nil, nil
		}
		defer c.count(name)
		// Keeping is best effort: without it, the object is fetched again.
		if c.keeps && os.Link(filepath.Join(entry, contentName), path) == nil {
			_ = os.Chtimes(entry, time.Time{}, time.Now())
			return nil, nil
		}
		keep, err := download(path, fill)
		if err == nil && keep && c.keeps && os.MkdirAll(entry, 0o700) == nil {
			_ = os.Link(path, filepath.Join(entry, contentName))
			_ = os.Chtimes(entry, time.Time{}, time.Now())
		}
		return nil, err
	})
	return path, err
}

func download(path string, fill filling) (keep bool, err error) {
	partial, err := os.OpenFile(path+".partial", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return false, diskError(err)
	}
	defer os.Remove(partial.Name())
	defer partial.Close()
	if keep, err = fill(diskWriter{partial}); err != nil {
		return false, err
	}
	if err := errors.Join(partial.Sync(), os.Rename(partial.Name(), path)); err != nil {
		return false, diskError(err)
	}
	return keep, nil
}

// diskWriter fails in a way that cannot be taken for a fault of the network.
type diskWriter struct{ file *os.File }

func (w diskWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if err != nil {
		err = diskError(err)
	}
	return n, err
}

func diskError(err error) error {
	return problem.New(problem.Unavailable, "cannot keep a copy of an object: %w", err).
		WithCure("make room on the disk of ASSAY_HOME, or lower %s", limitVariable)
}

// close leaves the entries that were used last, as many as are within the limit.
func (c *cache) close() error {
	limit := c.limit
	if !c.keeps {
		limit = 0
	}
	return errors.Join(c.inUse.Remove(), readShelf(c.dir).trim(limit))
}
