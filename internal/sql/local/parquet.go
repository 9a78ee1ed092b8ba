package local

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
)

// WriteParquet writes the rows of a query to a new file in the engine's private folder, the only place where it may
// write, and gives its path. Unless the rows are to stay in order, a feed is read on all threads. rowBytes is the
// usual size of a row, or 0 if that is not known.
func (c *Conn) WriteParquet(
	ctx context.Context, query string, keepOrder bool, rowBytes int64,
) (path string, err error) {
	dir, err := c.engine.TempDir()
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, rand.Text()+".parquet")
	const groupBytes, maxGroupRows = 32 << 20, 122_880 // each thread holds a row group in memory
	groupRows := max(BatchRows, min(maxGroupRows, groupBytes/max(rowBytes, 1)))
	// Large dictionaries and Bloom filters take a fifth of the time, and do little for a file that is loaded once.
	statement := fmt.Sprintf(`COPY (%s) TO %s (FORMAT parquet, PRESERVE_ORDER %t, ROW_GROUP_SIZE %d,
		DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false)`, query, Literal(path), keepOrder, groupRows)
	if err := c.Exec(ctx, statement); err != nil {
		_ = os.Remove(path) // if it stays, it goes with the folder
		return "", err
	}
	return path, nil
}
