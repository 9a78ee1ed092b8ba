package operationtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/series"
)

// scanShops writes so many rows for each shop, and scans them a day later.
func (w *workspace) scanShops(rows map[string]int, exit int, want string) report.Check {
	w.t.Helper()
	text := "shop,amount\n"
	for _, shop := range slices.Sorted(maps.Keys(rows)) {
		text += strings.Repeat(shop+",10\n", rows[shop])
	}
	w.pass(24 * time.Hour)
	w.write("t.csv", text)
	return w.expect(settings{}, exit, want).Containers[0].Checks[0]
}

func shopsOf(check report.Check) (shops []string) {
	for _, example := range check.Examples {
		shops = append(shops, example.Row[0].Value.String())
	}
	return shops
}

func onLearnedShops(t *testing.T) *workspace {
	t.Helper()
	w := onFiles(t, "t.csv", "shop,amount\nlarge,1\n").add("name: rows, rule: volumetric, comparison: learned, group_by: [shop]")
	for day := range 7 {
		w.pass(24 * time.Hour)
		w.write("t.csv", "shop,amount\n"+strings.Repeat("large,1\n", 1000+day%3)+strings.Repeat("small,1\n", 30+day%2)+strings.Repeat(",1\n", 50))
		equal(t, verdicts(w.run(settings{})), []string{"rows skipped"})
	}
	return w
}

func TestEachGroupIsJudgedByItsOwnHistory(t *testing.T) {
	w := onLearnedShops(t)
	contains(t, w.scanShops(map[string]int{"large": 1001, "small": 30, "": 50, "new": 7}, 0, "rows pass").Message, "1 group had too little history")
	equal(t, shopsOf(w.scanShops(map[string]int{"large": 1000, "small": 60, "": 50}, 1, "rows fail")), []string{"small"})

	anomaly := w.anomalies()[0].ID
	w.accept(anomaly)
	w.scanShops(map[string]int{"large": 1002, "small": 61, "": 50}, 0, "rows pass")
	must(w.Accept.Undo(w.ctx, anomaly))(t)
	equal(t, shopsOf(w.scanShops(map[string]int{"large": 1000, "small": 60, "": 50}, 1, "rows fail")), []string{"small"})
}

func TestAGroupThatVanishesFailsUntilThatIsAccepted(t *testing.T) {
	w := onLearnedShops(t)
	for range 2 {
		check := w.scanShops(map[string]int{"large": 1001}, 1, "rows fail")
		equal(t, shopsOf(check), []string{"NULL", "small"})
		contains(t, fmt.Sprint(check.Examples[1].Row), "vanished")
	}
	w.accept(w.anomalies()[0].ID)
	contains(t, w.scanShops(map[string]int{"large": 1001}, 0, "rows pass").Message, "holds for 1 group")
}

func TestGroupValuesAreSealedAndPurged(t *testing.T) {
	w := onLearnedShops(t)
	id := w.check("t", "rows").ID
	for _, measurement := range must(series.Latest(w.ctx, w.Store().Queries, id))(t) {
		equal(t, len(measurement.Detail) > 0 && !strings.Contains(string(measurement.Detail), "small"), true)
	}
	w.maskField("shop")
	equal(t, len(must(series.Latest(w.ctx, w.Store().Queries, id))(t)), 0)
	w.pass(time.Hour)
	w.run(settings{})
	check := w.scanShops(map[string]int{"large": 1000, "": 50}, 1, "rows fail")
	equal(t, len(check.Examples) == 1 && !strings.Contains(fmt.Sprint(check), "small"), true)
}

func TestAGroupsHistoryIsWorkedOutFromTheTimesOfItsRows(t *testing.T) {
	w := onPostgres(t, `CREATE TABLE t AS SELECT shop, timestamp '2026-06-01 06:00' - day * interval '1 day' AS created_at
		FROM (VALUES ('a', 200), ('b', 40), ('c', 40)) shops (shop, size), generate_series(0, 40) day, generate_series(1, 202) n
		WHERE n <= size + day % 3 AND NOT (day = 0 AND (shop = 'c' OR shop = 'b' AND n > 10))`).
		add(`name: rows, rule: volumetric, comparison: learned, group_by: [shop], filter: "created_at > now() - INTERVAL '1 day'"`)
	equal(t, shopsOf(w.expect(settings{}, 1, "rows fail").Containers[0].Checks[0]), []string{"b", "c"})
}

func TestADistributionStaysLikeItsOwnPast(t *testing.T) {
	amounts := func(from int, kinds string) string {
		text := "amount,kind\n"
		for i := range 500 {
			text += fmt.Sprintf("%d,%c\n", from+i%100, kinds[i%len(kinds)])
		}
		return text
	}
	w := onFiles(t, "t.csv", amounts(0, "ab")).add("name: amount, rule: distribution, field: amount", "name: kind, rule: distribution, field: kind")
	equal(t, verdicts(w.run(settings{})), []string{"amount skipped", "kind skipped"})
	w.write("t.csv", amounts(1, "ba"))
	w.expect(settings{}, 0, "amount pass", "kind pass")
	w.write("t.csv", amounts(500, "abc"))
	for range 2 {
		checks := w.expect(settings{}, 1, "amount fail", "kind fail").Containers[0].Checks
		contains(t, checks[0].Message, "values above 99 in 100% of the rows")
		contains(t, checks[1].Message, `"c" in 33.2% of the rows against 0%`)
	}
	for _, anomaly := range w.anomalies() {
		w.accept(anomaly.ID)
	}
	w.expect(settings{}, 0, "amount pass", "kind pass")
	w.write("t.csv", amounts(560, "abc"))
	w.expect(settings{}, 1, "amount fail", "kind pass")
}
