package load_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/load/loadtest"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

func shopTable(loads []loadtest.Load) profiletest.Table {
	table := profiletest.Table{Name: "shop", Columns: []string{
		"ordered_at TIMESTAMP", "order_id INTEGER", "country VARCHAR(20)", "channel VARCHAR(10)", "product VARCHAR(40)",
		"price DECIMAL(10,2)", "quantity INTEGER", "coupon VARCHAR(10)",
	}}
	for _, l := range loads {
		table.Rows = append(table.Rows, l.Rows...)
	}
	return table
}

func update(t *testing.T, h *load.History, request load.Request) *load.History {
	t.Helper()
	sourcetest.Must(t, h.Update(t.Context(), request))
	return h
}

func firstScan(t *testing.T, d *profiletest.Datastore, settings load.Settings) *load.History {
	t.Helper()
	return update(t, &load.History{Plan: planOf(d, settings)}, requestOf(t, d))
}

func TestEveryEngineGivesTheSameFigures(t *testing.T) {
	feed := loadtest.Shop(1, 0)
	feed.Loads[14], _ = feed.Broken(14, loadtest.Convert("cents", "price", 100, 0).In("country", "Germany"))
	var first *load.History
	profiletest.OnEveryEngine(t, shopTable(feed.Loads[:15]), func(t *testing.T, d *profiletest.Datastore) {
		h := &load.History{Plan: planOf(d, load.Settings{})}
		d.Queries = 0
		update(t, h, requestOf(t, d))
		if len(d.Containers[0].Files) == 0 {
			sourcetest.Equal(t, d.Queries, 1)
		}
		sourcetest.Equal(t, h.Plan.Describe(), "each day of ordered_at, with segments by country and channel")
		if first == nil {
			first = h
		}
		sourcetest.Equal(t, verdictsOf(h.Loads), verdictsOf(first.Loads))
		sourcetest.Equal(t, h.Failing()[0].Message, first.Failing()[0].Message)
		for i, l := range h.Loads {
			if fields, rows := l.Differences(first.Loads[i]); len(fields) > 0 || rows {
				t.Errorf("%s differs in %v, and in its rows: %v", l.Name, fields, rows)
			}
		}

		before := h.Loads[14].Figures
		update(t, h, requestOf(t, d))
		if !bytes.Equal(before, h.Loads[14].Figures) || len(h.Failing()) != 1 {
			t.Error("scanning the same rows again changed the load")
		}
	})
}

func TestPeriodsFollowTheRows(t *testing.T) {
	start := time.Date(2021, time.March, 1, 0, 0, 0, 0, time.UTC)
	for want, c := range map[string]struct {
		step  time.Duration
		batch int
	}{
		"each hour of at": {2 * time.Minute, 1}, "each day of at": {time.Hour, 1},
		"each week of at": {7 * 24 * time.Hour, 100}, "each month of at": {31 * 24 * time.Hour, 100},
	} {
		table := profiletest.Table{Name: "t", Columns: []string{"at TIMESTAMP", "v INTEGER"}}
		for i := range 1500 {
			table.Rows = append(table.Rows, []string{start.Add(time.Duration(i/c.batch) * c.step).Format(time.DateTime), strconv.Itoa(i * i % 97)})
		}
		h := firstScan(t, profiletest.AsFiles(t, table), load.Settings{})
		sourcetest.Equal(t, h.Plan.Describe(), want)
		if h.Newest() == nil || len(h.Standing()) > 0 {
			t.Errorf("%s: got the verdicts %s, want a good one last", want, verdictsOf(h.Loads))
		}
	}
}

func TestBatchesAndNamesOverCodes(t *testing.T) {
	table := profiletest.Table{Name: "t", Columns: []string{"batch_id INTEGER", "shop_code TEXT", "shop TEXT", "v INTEGER"}}
	for i := range 15 * 3 {
		table.Rows = append(table.Rows, []string{strconv.Itoa(i / 3), fmt.Sprint("S", i%3), []string{"Harbour", "Market", "Station"}[i%3], strconv.Itoa(900 + i%7)})
	}
	h := firstScan(t, profiletest.AsFiles(t, table), load.Settings{By: "batch_id"})
	sourcetest.Equal(t, h.Plan.Describe(), "each batch of batch_id, with segments by shop")
	sourcetest.Equal(t, h.Newest().Name, "14")
}

func TestAnExtractThatStopsInMidDayIsNotCutShort(t *testing.T) {
	feed := loadtest.Shop(1, 0)
	feed.Loads[20], _ = feed.Broken(20, loadtest.Keep(0.3))
	d := profiletest.AsFiles(t, shopTable(feed.Loads[:21]))
	h := firstScan(t, d, load.Settings{})
	sourcetest.Equal(t, verdictsOf(update(t, h, requestOf(t, d)).Loads[19:]), "good filling")
}

func TestLateRowsBackfillsAndMissingDays(t *testing.T) {
	feed := loadtest.Shop(2, 0)
	loads := slices.Clone(feed.Loads[:30])
	h := &load.History{Plan: planOf(profiletest.AsFiles(t, shopTable(loads)), load.Settings{})}
	scan := func() {
		table := shopTable(loads)
		request := requestOf(t, profiletest.AsFiles(t, table))
		request.Rows = new(int64(len(table.Rows)))
		update(t, h, request)
	}
	scan()
	loads[18], _ = feed.Broken(18, loadtest.Twice())
	scan()
	sourcetest.Equal(t, h.Failing()[0].Cause, load.LoadedTwice)
	loads[18] = feed.Loads[18]
	loads = append(loads, feed.Loads[31])
	scan()
	if failing := h.Failing(); len(h.Standing()) != 1 || failing[0].Since != feed.Loads[30].Name() || failing[0].Cause != load.LoadMissing {
		t.Fatalf("got %+v, want only the missing day", h.Standing())
	}
	loads = append(loads, feed.Loads[30])
	scan()
	sourcetest.Equal(t, len(h.Standing()), 0)
	// Rows that are deleted for their age are no fault.
	loads = loads[12:]
	loads[0], _ = feed.Broken(12, loadtest.Keep(0.2))
	scan()
	sourcetest.Equal(t, len(h.Standing()), 0)
}

func TestSnapshots(t *testing.T) {
	feed := loadtest.Meters(1, 0)
	h := &load.History{}
	scan := func(i int, l loadtest.Load) {
		table := profiletest.Table{Name: "t", Columns: []string{"meter TEXT", "total REAL", "peak REAL", "voltage REAL"}}
		for _, row := range l.Rows {
			table.Rows = append(table.Rows, row[1:])
		}
		d := profiletest.AsFiles(t, table)
		if i == 0 {
			h.Plan = planOf(d, load.Settings{})
		}
		request := requestOf(t, d)
		request.Now = now.AddDate(0, 0, i)
		update(t, h, request)
	}
	for i, l := range feed.Loads[:14] {
		scan(i, l)
	}
	scan(14, feed.Loads[13])
	sourcetest.Equal(t, len(h.Loads), 14)
	broken, _ := feed.Broken(14, loadtest.Convert("unit", "voltage", 1000, 0).In("meter", "M-007"))
	scan(15, broken)
	sourcetest.Equal(t, h.Failing()[0].Where(), []load.Segment{{Field: "meter", Value: "M-007"}})
	scan(16, feed.Loads[14])
	sourcetest.Equal(t, verdictsOf(h.Loads[14:]), "withdrawn good")
}

func TestFilesOfOneDateAreOneLoad(t *testing.T) {
	feed, folder := loadtest.Tickets(1, 0), t.TempDir()
	for _, l := range feed.Loads[:12] {
		partition := filepath.Join(folder, "dt="+l.Name())
		sourcetest.Must(t, os.Mkdir(partition, 0o700))
		for i, rows := range [][][]string{l.Rows[:1], l.Rows[1:]} {
			feed.Name = fmt.Sprint("part-", i)
			sourcetest.Must(t, feed.Write(partition, loadtest.Load{Date: l.Date, Rows: rows}))
		}
	}
	h := firstScan(t, profiletest.Open(t, files.Connector, folder), load.Settings{})
	sourcetest.Equal(t, len(h.Loads), 12)
	sourcetest.Equal(t, h.Newest().Rows, int64(len(feed.Loads[11].Rows)))
}

func TestAMaskedFieldLeavesNoValues(t *testing.T) {
	table := shopTable(loadtest.Shop(1, 0).Loads[:12])
	gate := mask.New(mask.Policy{Masked: []string{"country", "price"}})
	later := firstScan(t, profiletest.AsFiles(t, table), load.Settings{})
	later.Purge(gate)
	d := profiletest.AsFiles(t, table)
	d.Mask = gate
	for _, h := range []*load.History{later, firstScan(t, d, load.Settings{})} {
		sourcetest.Equal(t, h.Plan.SegmentFields(), []string{"channel"})
		sourcetest.Equal(t, len(h.Chart(load.Ref{Figure: "level", Field: "price"}, false, "")), 0)
		sourcetest.Equal(t, len(h.Chart(load.Ref{Figure: "missing", Field: "price"}, false, "")), 12)
		if stored := fmt.Sprint(h.Plan) + h.Loads[11].Unpacked(); bytes.Contains([]byte(stored), []byte("United States")) {
			t.Error("a masked value is stored")
		}
	}
}

// wideTable has two days of a field of 30 segments, and of numbers up to so many fields.
func wideTable(fields, rows int) profiletest.Table {
	table := profiletest.Table{Name: "t", Columns: []string{"day DATE", "shop TEXT"}}
	for i := 2; i < fields; i++ {
		table.Columns = append(table.Columns, fmt.Sprintf("v%d REAL", i))
	}
	for r := range rows {
		row := []string{fmt.Sprintf("2021-03-0%d", 1+2*r/rows), fmt.Sprint("Shop ", r%30)}
		for i := 2; i < fields; i++ {
			row = append(row, strconv.FormatFloat(float64((r+1)*(r+i)*i%99991-9000)/1000, 'f', 3, 64))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func TestStoredFiguresStayWithinBounds(t *testing.T) {
	for fields, bound := range map[int]int{20: 20_000, 520: 60_000} {
		h := firstScan(t, profiletest.AsFiles(t, wideTable(fields, 600)), load.Settings{})
		if size := len(h.Loads[1].Figures); size > bound || len(h.Segments()) != 30 {
			t.Errorf("a load of %d fields and %d segments takes %d bytes, want 30 segments in at most %d", fields, len(h.Segments()), size, bound)
		}
	}
}

func TestASegmentFieldMayExplode(t *testing.T) {
	feed := loadtest.Shop(1, 0)
	h := firstScan(t, profiletest.AsFiles(t, shopTable(feed.Loads[:15])), load.Settings{})
	for i := range 6000 {
		row := slices.Clone(feed.Loads[15].Rows[i%100])
		row[2] = fmt.Sprint("country ", i)
		feed.Loads[15].Rows = append(feed.Loads[15].Rows, row)
	}
	update(t, h, requestOf(t, profiletest.AsFiles(t, shopTable(feed.Loads[:16]))))
	if l := h.Newest(); l.Verdict != load.Faulty || len(l.Figures) > 20_000 {
		t.Errorf("the load is %s and takes %d bytes", l.Verdict, len(l.Figures))
	}
}

func TestDamagedFiguresCountAsNone(t *testing.T) {
	h := firstScan(t, profiletest.AsFiles(t, shopTable(loadtest.Shop(1, 0).Loads[:12])), load.Settings{})
	packed := h.Loads[11].Figures
	for _, damaged := range [][]byte{nil, packed[:len(packed)/2], {9, 9, 9}} {
		h.Loads[11] = &load.Load{Name: "damaged", Order: h.Loads[11].Order, Figures: damaged}
		sourcetest.Equal(t, len(h.Chart(load.Ref{Figure: "missing", Field: "price"}, false, "")), 0)
	}
}

func TestAFieldThatIsFilledInLaterIsLeftAlone(t *testing.T) {
	feed := loadtest.Shop(2, 0)
	h := firstScan(t, profiletest.AsFiles(t, shopTable(feed.Loads[:20])), load.Settings{})
	var verdicts []*load.Load
	for i := 20; i < 24; i++ {
		newest, _ := feed.Broken(i, loadtest.Set("not yet known", "product", 0.9, ""))
		update(t, h, requestOf(t, profiletest.AsFiles(t, shopTable(append(slices.Clone(feed.Loads[:i]), newest)))))
		verdicts = append(verdicts, new(*h.Newest()))
	}
	sourcetest.Equal(t, verdictsOf(verdicts), "faulty faulty good good")
	sourcetest.Equal(t, h.Plan.RewrittenFields(), []string{"product"})
}
