package objectstore

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/semaphore"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

const allHolders = math.MaxInt64

// room holds an operation's copies and the cache's other entries to one limit. Copies pile up until the next claim
// does not fit. That claim waits until no other is held, gives all the copies back, and so begins a new era.
type room struct {
	limit   int64
	holders *semaphore.Weighted

	mu  sync.Mutex
	era int
	// reserved names the copies of this era, and spare the other entries. Both are nil until they are needed.
	reserved      map[string]bool
	reservedBytes int64
	spare         *shelf
}

// wantedCopy is the room that one object takes.
type wantedCopy struct {
	name  string
	bytes int64
}

// claim implements files.Claim.
type claim struct {
	cache   *cache
	version func(schema.File) string
	copies  []wantedCopy
	added   map[string]bool
	bytes   int64
	// The first granted of the copies have had their room since era began.
	granted, era int
}

func (c *cache) newClaim(version func(schema.File) string) *claim {
	return &claim{cache: c, version: version, added: map[string]bool{}}
}

func (c *claim) Add(files []schema.File) {
	for _, file := range files {
		if wanted := (wantedCopy{nameOf(c.version(file)), file.Size + entryBytes}); !c.added[wanted.name] {
			c.added[wanted.name], c.copies, c.bytes = true, append(c.copies, wanted), c.bytes+wanted.bytes
		}
	}
}

func (c *claim) Hold(ctx context.Context) (release func(), dropped bool, err error) {
	if c.bytes > c.cache.limit {
		return nil, false, problem.New(problem.Unreadable,
			"copies of the objects to read would take %s, and the cache holds %s",
			humanize.Bytes(uint64(c.bytes)), humanize.Bytes(uint64(c.cache.limit))).
			WithCure("raise %s, read fewer files at a time, or scan them through Trino or Spark", limitVariable)
	}
	holders, earlier := c.cache.holders, c.era
	if err := holders.Acquire(ctx, 1); err != nil {
		return nil, false, err
	}
	if !c.reserve() {
		holders.Release(1)
		if err := holders.Acquire(ctx, allHolders); err != nil {
			return nil, false, err
		}
		if !c.reserve() { // another claim may have begun an era meanwhile
			c.cache.beginEra()
			c.reserve()
		}
		holders.Release(allHolders - 1)
	}
	return func() { holders.Release(1) }, c.era != earlier, nil
}

// reserve gives the claim its room, if this era has enough left.
func (c *claim) reserve() bool {
	c.cache.mu.Lock()
	defer c.cache.mu.Unlock()
	lacking, bytes := c.copies, c.cache.reservedBytes
	if c.era == c.cache.era {
		lacking = c.copies[c.granted:]
	}
	for _, wanted := range lacking {
		if !c.cache.reserved[wanted.name] {
			bytes += wanted.bytes
		}
	}
	if bytes > c.cache.limit {
		return false
	}
	c.cache.makeRoom(lacking...)
	c.granted, c.era = len(c.copies), c.cache.era
	return true
}

// count makes room for a copy whose size was not known before it was made, as a footer's is not.
func (c *cache) count(name string) {
	if info, err := os.Stat(filepath.Join(c.inUse.Dir, name)); err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.makeRoom(wantedCopy{name, info.Size() + entryBytes})
	}
}

func (c *cache) makeRoom(copies ...wantedCopy) {
	if len(copies) == 0 {
		return
	}
	if c.spare == nil {
		c.reserved, c.spare = map[string]bool{}, readShelf(c.dir)
	}
	for _, wanted := range copies {
		if !c.reserved[wanted.name] {
			c.reserved[wanted.name], c.reservedBytes = true, c.reservedBytes+wanted.bytes
			c.spare.take(wanted.name)
		}
	}
	_ = c.spare.trim(c.limit - c.reservedBytes) // closing tries again, and reports it
}

func (c *cache) beginEra() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name := range c.reserved {
		_ = os.Remove(filepath.Join(c.inUse.Dir, name)) // not all were fetched
	}
	c.era, c.reserved, c.reservedBytes, c.spare = c.era+1, nil, 0, nil
}
