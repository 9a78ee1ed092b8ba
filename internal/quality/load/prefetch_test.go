package load_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// longFeed has 80 days, so that the first are old. It has enough rows for each field to be grouped apart, and some copies.
func longFeed() profiletest.Table {
	table := profiletest.Table{Name: "t", Columns: []string{
		"made_at TIMESTAMP", "buyer_id INTEGER", "country VARCHAR(9)", "price DECIMAL(10,2)", "note VARCHAR(20)",
	}}
	start := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	for row := range 80 * 360 {
		i := row
		if row%97 == 1 {
			i--
		}
		note := []string{"", "N/A", "call " + strconv.Itoa(i%700), " Été"}[i*7%4]
		at := start.Add(time.Duration(i) * 4 * time.Minute).Format(time.DateTime)
		table.Rows = append(table.Rows, []string{at, strconv.Itoa(i * i % 1009), []string{"DE", "FR", "de"}[i*i%7%3], fmt.Sprintf("%d.%02d", i%41, i%97), note})
	}
	return table
}

// apart has a request send each query by itself, and count values in pairs, as on an engine that shares no rows.
func apart(request load.Request) load.Request {
	open := request.Open
	request.Open = func(files []string) (*plan.Table, error) {
		table, err := open(files)
		if err == nil {
			table.Dialect, table.Relation.Columnar = dialect.Trino, false
		}
		return table, err
	}
	return request
}

func wantSameLoads(t *testing.T, got, want *load.History) {
	t.Helper()
	sourcetest.Equal(t, verdictsOf(got.Loads), verdictsOf(want.Loads))
	for i, l := range got.Loads {
		if fields, rows := l.Differences(want.Loads[i]); len(fields) > 0 || rows || l.Counts() != want.Loads[i].Counts() {
			t.Fatalf("%s has %s, and differs in %v; want %s", l.Name, l.Counts(), fields, want.Loads[i].Counts())
		}
	}
}

func TestOneReadGivesTheFiguresOfSeveral(t *testing.T) {
	table := longFeed()
	reference := profiletest.AsFiles(t, table)
	planned := planOf(reference, load.Settings{Segments: []string{"country"}})
	want := update(t, &load.History{Plan: planned}, apart(requestOf(t, reference)))
	sourcetest.Equal(t, want.Loads[0].Brief && !want.Loads[79].Brief, true)

	profiletest.OnEveryEngine(t, table, func(t *testing.T, d *profiletest.Datastore) {
		request := requestOf(t, d)
		request.Rows = new(int64(len(table.Rows)))
		expectQueries := func(h *load.History, queries int) {
			t.Helper()
			d.Queries = 0
			if wantSameLoads(t, update(t, h, request), want); len(d.Containers[0].Files) == 0 {
				sourcetest.Equal(t, d.Queries, queries)
			}
		}
		h := &load.History{Plan: planned}
		expectQueries(h, 1)
		expectQueries(h, 1)

		misled := planned
		misled.Sampled = planned.Sampled[70:] // so the old loads are not expected
		expectQueries(&load.History{Plan: misled}, 2)
	})
}

func TestANewSnapshotTakesOneRead(t *testing.T) {
	table := longFeed()
	table.Rows = table.Rows[:500]
	planned := load.Plan{Kind: load.ByScan, Dimensions: []load.Dimension{{Field: "country"}}}
	want := update(t, &load.History{Plan: planned}, apart(requestOf(t, profiletest.AsFiles(t, table))))
	profiletest.OnEveryEngine(t, table, func(t *testing.T, d *profiletest.Datastore) {
		request := requestOf(t, d)
		request.Rows = new(int64(len(table.Rows)))
		if wantSameLoads(t, update(t, &load.History{Plan: planned}, request), want); len(d.Containers[0].Files) == 0 {
			sourcetest.Equal(t, d.Queries, 1)
		}
	})
}
