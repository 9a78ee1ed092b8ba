package objectstore

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func TestTheCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	t.Setenv(limitVariable, fmt.Sprint(2*(entryBytes+1)))
	dir, downloads := t.TempDir(), ""
	reading, err := openCache(dir)
	must(t, err)
	defer reading.close()
	use := func(c *cache, version string) string {
		path, err := c.get(version, func(into io.Writer) (bool, error) {
			downloads += version
			_, err := io.WriteString(into, version)
			return true, err
		})
		must(t, err)
		return path
	}
	held := use(reading, "x")
	for _, version := range strings.Split("abacab", "") {
		c, err := openCache(dir)
		must(t, err)
		use(c, version)
		must(t, c.close())
	}
	if content, _ := os.ReadFile(held); downloads != "xabcb" || string(content) != "x" {
		t.Errorf("downloaded %s, and a dropped entry in use holds %q", downloads, content)
	}
}

// diskUse counts a file with several links once.
func diskUse(dir string) (bytes int64) {
	var seen []fs.FileInfo
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() && !slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			seen, bytes = append(seen, info), bytes+info.Size()
		}
		return nil
	})
	return bytes
}

func TestTheLimitHoldsDuringAnOperation(t *testing.T) {
	client, fetched, secret, target := newAzureLake(t)
	part := parquet(t, "SELECT 1 n, md5(i::VARCHAR) h FROM range(5000) t(i)")
	text := []byte("n,h\n" + strings.Repeat("1,"+strings.Repeat("h", len(part)/5000-3)+"\n", 5000))
	for _, key := range strings.Fields("a_1.parquet a_2.parquet b_1.parquet b_2.parquet c_1.csv c_2.csv d_1.parquet d_2.parquet d_3.parquet d_4.parquet") {
		content := part
		if filepath.Ext(key) == ".csv" {
			content = text
		}
		_, err := client.NewBlockBlobClient(key).UploadBuffer(t.Context(), content, nil)
		must(t, err)
	}
	limit, dir := int64(len(part)*7/2), t.TempDir()
	t.Setenv(limitVariable, fmt.Sprint(limit))
	lake := sourcetest.Open(t, AzureBlob, target("lake", secret), source.Env{CacheDir: dir})
	sum := func(r *sourcetest.Reader) error {
		q := &sqlexpr.Select{From: r.From, Items: []sqlexpr.Item{{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: r.Operand("n").Typed}}}}
		return r.Query(t.Context(), q, func(row []schema.Value) error {
			if row[0].Text != "10000" {
				return fmt.Errorf("the sum of %s is %s", r.Container.Name, row[0])
			}
			return nil
		})
	}

	readers := []*sourcetest.Reader{sourcetest.Read(t, lake, "a"), sourcetest.Read(t, lake, "b"), sourcetest.Read(t, lake, "c")}
	for _, r := range slices.Concat(readers, readers) {
		must(t, sum(r))
		if used := diskUse(dir); used > limit {
			t.Errorf("after %s the copies take %d bytes, and the limit is %d", r.Container.Name, used, limit)
		}
	}
	var together errgroup.Group
	for _, r := range readers {
		together.Go(func() (err error) {
			for i := 0; i < 3 && err == nil; i++ {
				err = sum(r)
			}
			return err
		})
	}
	must(t, together.Wait())

	tooLarge := sourcetest.Read(t, lake, "d")
	fetched.Store(0)
	sourcetest.WantProblem(t, sum(tooLarge), problem.Unreadable, limitVariable)
	sourcetest.Equal(t, fetched.Load(), 0)
}

func TestNoCopyIsKeptUnlessAskedFor(t *testing.T) {
	dir := t.TempDir()
	for _, step := range []struct {
		keep  string
		bytes int64
	}{{"", 0}, {"true", 5}, {"", 0}} {
		t.Setenv(keepVariable, step.keep)
		c, err := openCache(dir)
		must(t, err)
		_, err = c.get("v", func(into io.Writer) (bool, error) {
			_, err := io.WriteString(into, "value")
			return true, err
		})
		must(t, err)
		must(t, c.close())
		sourcetest.Equal(t, diskUse(dir), step.bytes)
	}
}
