package load_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/load/loadtest"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

func wantMissing(t *testing.T, h *load.History, loads ...loadtest.Load) {
	t.Helper()
	var got, want []string
	for _, s := range h.Standing() {
		got = append(got, s.Since+" "+string(s.Cause))
	}
	for _, l := range loads {
		want = append(want, l.Name()+" "+string(load.LoadMissing))
	}
	if !slices.Equal(got, want) || len(h.Failing()) != len(want) {
		t.Errorf("got %v, of which %d fail, want %v", got, len(h.Failing()), want)
	}
}

func TestADeletedFileIsMissingUnlessArchived(t *testing.T) {
	feed := takings(0)
	folder := folderOf(t, feed, feed.Loads)
	h := firstScan(t, profiletest.Open(t, files.Connector, folder), load.Settings{})
	scanWithout := func(loads ...loadtest.Load) *load.History {
		for _, l := range loads {
			sourcetest.Must(t, os.Remove(filepath.Join(folder, "t_"+l.Name()+".csv")))
		}
		return update(t, h, requestOf(t, profiletest.Open(t, files.Connector, folder)))
	}
	wantMissing(t, scanWithout(feed.Loads[1:14]...))
	wantMissing(t, scanWithout(feed.Loads[15:20]...))
	for _, l := range []loadtest.Load{feed.Loads[32], feed.Loads[34]} {
		wantMissing(t, scanWithout(l), l)
		wantMissing(t, scanWithout(), l)
		sourcetest.Must(t, feed.Write(folder, l))
		wantMissing(t, scanWithout())
	}
}

func TestADeletedDayOfATableIsMissingUnlessArchived(t *testing.T) {
	loads := loadtest.Shop(2, 0).Loads[:20]
	h := firstScan(t, profiletest.AsFiles(t, shopTable(loads)), load.Settings{})
	scan := func(loads []loadtest.Load) *load.History {
		return update(t, h, requestOf(t, profiletest.AsFiles(t, shopTable(loads))))
	}
	wantMissing(t, scan(slices.Delete(slices.Clone(loads), 17, 18)), loads[17])
	wantMissing(t, scan(loads))
	wantMissing(t, scan(loads[19:]))
}
