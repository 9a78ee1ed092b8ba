package files

import (
	"os"
	"path/filepath"
	"testing"
)

func TestADatabasesLogCountsAsItsData(t *testing.T) {
	f := newFixture(t, tree{"x.db": "x", "x.db-wal": "x", "other/y.db": "y"})
	in := func(name string) string { return filepath.Join(f.dir, name) }
	f.must(os.Symlink(in("x.db"), in("other/link.db")))
	f.must(os.Symlink(in("x.db-wal"), in("other/log")))
	for _, target := range []string{in("x.db"), in("other/link.db"), f.dir} {
		for name, want := range map[string]bool{
			"x.db": true, "x.db-wal": true, "x.db-shm": true, "x.db-journal": true, "x.db.wal": true, "other/log": true,
			"x.db.html": false, "z.db-wal": false,
		} {
			if got := Takes(t.Context(), target, in(name)); got != want {
				t.Errorf("Takes(%s, %s) is %t", target, name, got)
			}
		}
	}
}
