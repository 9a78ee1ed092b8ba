package files

import (
	"sync"
	"sync/atomic"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/sql/local"
)

// A session that reads a file many times parses it once. One pass writes its cells, column by column, to a
// temporary file, and later passes read just the columns that they want from there. The cache holds cells, not values,
// so both kinds of pass convert them with the same code. Where it cannot be written, the file is parsed each time.

// maxCachedChunk keeps files of huge records out of the cache, since a block is put together in memory.
const maxCachedChunk = 8 << 20

// rowCache holds the parsed files of one session. It is safe for concurrent use.
type rowCache struct {
	engine *local.Engine
	// failed means that nothing more is written.
	failed atomic.Bool

	mu    sync.Mutex
	temp  *local.TempFile
	files map[cacheKey]*cachedFile
}

// cacheKey names one version of a file as one container reads it.
type cacheKey struct {
	layout      *layout
	path, stamp string
}

// cachedFile is what parsing a file gave.
type cachedFile struct {
	key     cacheKey
	columns columnSet
	chunks  []*cachedChunk
	damage  *damage
	// While it is written, parsing counts the chunks that threads still hold, and ended means that the last
	// is among them.
	parsing int
	ended   bool
}

// cachedChunk has the blocks that were made of a chunk. Line and size are the chunk's.
type cachedChunk struct {
	line   int64
	size   int
	blocks []*cachedBlock
	// incomplete means that a block could not be written.
	incomplete bool
}

func cacheKeyOf(file schema.File, l *layout) cacheKey { return cacheKey{l, file.Path, stampOf(file)} }

// find gives a file that was cached to its end, or nil.
func (c *rowCache) find(key cacheKey) *cachedFile {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.files[key]
}

// hasRoom makes the temporary file if need be, and reports whether so many bytes may be added to it.
func (c *rowCache) hasRoom(size int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.temp == nil && !c.failed.Load() {
		temp, err := c.engine.NewTempFile()
		c.temp, c.files = temp, map[cacheKey]*cachedFile{}
		c.failed.Store(err != nil)
	}
	return !c.failed.Load() && size <= c.temp.Room()
}

// begin starts to cache some columns of a file, which have about the given size. It gives nil where there is no room.
func (c *rowCache) begin(key cacheKey, columns columnSet, size int64) *cachedFile {
	if !c.hasRoom(size) {
		return nil
	}
	return &cachedFile{key: key, columns: columns, damage: &damage{spoiled: &sync.Map{}}}
}

// addChunk makes the entry that the thread which parses a chunk fills in.
func (f *cachedFile) addChunk(chunk record.Chunk) *cachedChunk {
	added := &cachedChunk{line: chunk.Line, size: len(chunk.Data), incomplete: len(chunk.Data) > maxCachedChunk}
	f.chunks, f.parsing, f.ended = append(f.chunks, added), f.parsing+1, chunk.Last
	return added
}

// endChunk notes that a thread has parsed a chunk, and lets passes find the file once all of it is written.
func (c *rowCache) endChunk(f *cachedFile) {
	if f.parsing--; f.parsing > 0 || !f.ended {
		return
	}
	for _, chunk := range f.chunks {
		if chunk.incomplete {
			c.failed.Store(true)
			return
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files[f.key] = f
}

// write appends data to the temporary file, and is false where it cannot.
func (c *rowCache) write(data []byte) (offset int64, ok bool) {
	if c.failed.Load() {
		return 0, false
	}
	offset, err := c.temp.Append(data)
	if err != nil {
		c.failed.Store(true)
	}
	return offset, err == nil
}

func (c *rowCache) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	temp := c.temp
	if c.temp = nil; temp == nil {
		return nil
	}
	return temp.Close()
}
