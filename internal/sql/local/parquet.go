package local

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
)

// WriteParquet writes the rows of a query to a new file in the engine's private folder, the only place where it may
// write, and gives its path. Unless the rows are to stay in order, a feed is read on all threads.
func (c *Conn) WriteParquet(ctx context.Context, query string, keepOrder bool) (path string, err error) {
	dir, err := c.engine.TempDir()
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, rand.Text()+".parquet")
	// Large dictionaries and Bloom filters take a fifth of the time, and do little for a file that is loaded once.
	const options = "FORMAT parquet, ROW_GROUP_SIZE 32768, DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false"
	if err := c.Exec(ctx, fmt.Sprintf("COPY (%s) TO %s (%s, PRESERVE_ORDER %t)", query, Literal(path), options, keepOrder)); err != nil {
		_ = os.Remove(path) // if it stays, it goes with the folder
		return "", err
	}
	return path, nil
}
