package infer_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/testengine"
)

func TestEachLevelAddsItsRules(t *testing.T) {
	d := profiletest.AsFiles(t, orders(1, 1000), customers())
	var before []string
	for _, step := range []struct {
		level infer.Level
		adds  string
	}{
		{infer.Off, ""},
		{infer.Basic, "expected_schema; volumetric; not_null id; unique id; expected_values status; not_negative price; not_future ordered_at"},
		{infer.Standard, "max_value price; max_length note; is_type quantity; matches_pattern sku; matches_pattern email; exists_in customer_id"},
		{infer.Thorough, "determined_by city; predicted_by total; greater_than_field shipped_at; not_null shipped_at"},
	} {
		got := labels(inferred(t, request(d, "orders", step.level)).Proposals)
		for added := range strings.SplitSeq(step.adds, "; ") {
			if added != "" && (!slices.Contains(got, added) || slices.Contains(before, added)) {
				t.Errorf("%s does not add %s: %q", step.level, added, got)
			}
		}
		if step.level == infer.Off && len(got) > 0 {
			t.Errorf("off inferred %q", got)
		}
		before = got
	}
}

func TestCleanDataStaysQuietAsItGrows(t *testing.T) {
	for seed := range uint64(5) {
		all := orders(seed, 3000)
		earlier := all
		earlier.Rows = all.Rows[:[]int{25, 60, 150, 700, 2100}[seed]]
		result := inferred(t, request(profiletest.AsFiles(t, earlier, customers()), "orders", infer.Thorough))
		sourcetest.Equal(t, result.Key, []string{"id"})
		sourcetest.Equal(t, findings(t, profiletest.AsFiles(t, all, customers()), "orders", now(), result.Proposals...), "")
	}
}

func TestWhatGrowthWillBreakIsNotInferred(t *testing.T) {
	meters := single("pump", 1200, func(i int) string { return fmt.Sprint("pump-", 1+i%8) })
	meters.Columns = append(meters.Columns, "litres bigint", "pressure bigint", "tier text")
	for i, row := range meters.Rows {
		meters.Rows[i] = append(row, strconv.Itoa(1000*(i%8)+3*i), strconv.Itoa(100+i*7%50), fmt.Sprint("tier", 1+i%3))
	}
	got := labels(inferred(t, request(profiletest.AsFiles(t, meters), "t", infer.Standard)).Proposals)
	for name, want := range map[string]bool{
		"expected_values pump": false, "max_value litres": false, "expected_values tier": true, "max_value pressure": true,
	} {
		if slices.Contains(got, name) != want {
			t.Errorf("%s inferred: want %v, in %q", name, want, got)
		}
	}
}

func TestLaterFaultsAreCaught(t *testing.T) {
	earlier := orders(7, 1000)
	earlier.Rows = earlier.Rows[:700]
	proposals := inferred(t, request(profiletest.AsFiles(t, earlier, customers()), "orders", infer.Standard)).Proposals
	each := func(spoil func(row []string)) func([][]string) [][]string {
		return func(rows [][]string) [][]string {
			for _, row := range rows {
				spoil(row)
			}
			return rows
		}
	}
	for name, fault := range map[string]struct {
		spoil func(later [][]string) [][]string
		want  string
	}{
		"NULLs":               {each(func(row []string) { row[city] = "" }), "not_null city: 300"},
		"more NULLs":          {each(func(row []string) { row[note] = "" }), "metric note"},
		"cents":               {each(func(row []string) { row[price] = strings.Replace(row[price], ".", "", 1) }), "max_value price"},
		"thousands":           {each(func(row []string) { row[total] = "0.05" }), "min_value total: 300"},
		"a new format":        {each(func(row []string) { row[sku] = row[sku][4:] }), "matches_pattern sku: 300"},
		"another date format": {each(func(row []string) { row[orderedAt] = strings.ReplaceAll(row[orderedAt], "-", "/") }), "matches_pattern ordered_at: 300"},
		"swapped fields":      {each(func(row []string) { row[zip], row[city] = row[city], row[zip] }), "matches_pattern city: 300; matches_pattern zip: 300"},
		"orphans":             {each(func(row []string) { row[customerID] = "9999" }), "exists_in customer_id: 300"},
		"repeated rows":       {func(rows [][]string) [][]string { return append(rows, rows[:5]...) }, "unique id: 10"},
		"half the volume": {func(rows [][]string) [][]string {
			return slices.DeleteFunc(rows, func(row []string) bool { return row[id][len(row[id])-1]%2 == 0 })
		}, "aggregation_comparison"},
	} {
		all := orders(7, 1000)
		all.Rows = append(all.Rows[:700:700], fault.spoil(all.Rows[700:])...)
		got := findings(t, profiletest.AsFiles(t, all, customers()), "orders", now(), proposals...)
		if !strings.HasPrefix(got, fault.want) || strings.Count(got, ";") != strings.Count(fault.want, ";") {
			t.Errorf("%s: found %q, want %q", name, got, fault.want)
		}
	}
	earlier.Rows = earlier.Rows[:350]
	sourcetest.Equal(t, findings(t, profiletest.AsFiles(t, earlier, customers()), "orders", now(), proposals...), "volumetric")
}

func TestFirstScanReportsEachFaultOnce(t *testing.T) {
	table := orders(3, 1000)
	for row, cell := range map[int]struct {
		field int
		value string
	}{
		10: {customerID, ""}, 20: {customerID, "777"}, 30: {status, "Pending"}, 40: {status, "lost"}, 50: {quantity, "n/k"}, 60: {price, "-5.00"},
		70: {price, "99999.00"}, 80: {sku, "SKU-123"}, 90: {email, "nobody"}, 100: {zip, "0x371"}, 110: {city, word(7131) + "s"},
		120: {orderedAt, "2099-01-01 00:00:00"}, 130: {orderedAt, "1970-01-01 00:00:00"}, 140: {note, "N/A"}, 150: {total, "7.77"}, 901: {id, "900"},
	} {
		table.Rows[row][cell.field] = cell.value
	}
	table.Rows[120][shippedAt], table.Rows[120][status] = "", "pending"
	want := "after_date_time ordered_at: 1; %sexists_in customer_id: 1; expected_values status: 2; is_type quantity: 1; matches_pattern email: 1; " +
		"matches_pattern sku: 1; matches_pattern zip: 1; max_value price: 1; not_future ordered_at: 1; not_negative price: 1; not_null customer_id: 1; " +
		"%ssatisfies_expression note: 1; unique id: 2"
	sourcetest.Equal(t, firstScan(t, infer.Standard, table, customers()), fmt.Sprintf(want, "", "not_suspect city: 1; "))
	sourcetest.Equal(t, firstScan(t, infer.Thorough, table, customers()), fmt.Sprintf(want, "determined_by city: 1; ", "predicted_by total: 1; "))
}

func TestInferredRulesDoNotFailTheirOwnData(t *testing.T) {
	table := profiletest.Table{Name: "Line Items", Columns: []string{"group text", "ship.mode text"}}
	for i := range 600 {
		digits := strconv.Itoa(i * 7)
		if i%3 == 0 {
			digits = ""
		}
		table.Rows = append(table.Rows, []string{digits, "label " + word(i%30)})
	}
	profiletest.OnEveryEngine(t, table, func(t *testing.T, d *profiletest.Datastore) {
		proposals := inferred(t, request(d, table.Name, infer.Thorough)).Proposals
		sourcetest.Equal(t, findings(t, d, table.Name, now(), proposals...), "")
		sourcetest.Equal(t, slices.Contains(labels(proposals), "not_null group"), false)
		sourcetest.Equal(t, len(find(t, proposals, "expected_values ship.mode").Spec.Values), 30)
	})
}

func TestOrdinaryFieldsRaiseNothing(t *testing.T) {
	seed := rand.NewPCG(9, 9)
	random := rand.New(seed)
	zipf := rand.NewZipf(random, 1.3, 1, 400)
	for name, value := range map[string]func(i int) string{
		"heavy_tail": func(int) string { return money(int(500 * math.Exp(2*random.NormFloat64()))) },
		"power_law":  func(int) string { return strconv.Itoa(int(1 / math.Pow(random.Float64(), 0.9))) },
		"reading":    func(int) string { return fmt.Sprintf("%.2f", 12+5*random.NormFloat64()) },
		"odometer":   func(i int) string { return strconv.Itoa(i * i) },
		"brand":      func(int) string { return word(100 + 97*int(zipf.Uint64())) },
		"ticket":     func(i int) string { return "T-" + strconv.Itoa(8100+i) },
		"airfield": func(int) string {
			code := make([]byte, 3)
			for i := range code {
				if code[i] = byte('A' + random.IntN(26)); random.IntN(8) == 0 {
					code[i] = byte('0' + random.IntN(10))
				}
			}
			return string(code)
		},
		"release": func(i int) string { return "r" + strconv.Itoa(i/200) },
		"street": func(int) string {
			return fmt.Sprintf("%d %s Road", zipf.Uint64()+1, strings.Repeat(word(random.IntN(900))+" ", 1+random.IntN(50)/49))
		},
		"symbol":  func(i int) string { return word(100 + 97*(i/450)) },
		"digest":  func(i int) string { return fmt.Sprintf("%x", sha256.Sum256([]byte{byte(i / 450)}))[:24] },
		"due_on":  func(i int) string { return now().Add(time.Duration(i-1390) * day).Format(time.DateOnly) },
		"outcome": func(i int) string { return []string{"done", "refunded"}[(i%100+1)/100] },
	} {
		seed.Seed(9, 9) // a map has no order
		all := single(name, 2000, value)
		earlier := all
		earlier.Rows = all.Rows[:1400]
		proposals := inferred(t, request(profiletest.AsFiles(t, earlier), "t", infer.Thorough)).Proposals
		if got := findings(t, profiletest.AsFiles(t, all), "t", now(), proposals...); got != "" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestPluralityAmongSources(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	table := profiletest.Table{Name: "quotes", Columns: []string{"source text", "item text", "weight text", "maker text"}}
	var wrong, empty int
	for source := range 20 {
		for item := range 50 {
			weight, maker := word(500+item), word(900+item)
			switch luck := random.IntN(10); {
			case luck < 3:
				weight, wrong = word(2000+random.IntN(5000)), wrong+1
			case luck < 5:
				weight, empty = "", empty+1
			case luck < 8:
				maker = word(2000 + random.IntN(5000))
			}
			table.Rows = append(table.Rows, []string{word(source), "item " + word(item), weight, maker})
		}
	}
	got := firstScan(t, infer.Thorough, table)
	if want := fmt.Sprintf("determined_by weight: %d; not_null weight: %d", wrong, empty); !strings.HasSuffix(got, want) || strings.Contains(got, "item") {
		t.Errorf("found %q, want %q", got, want)
	}
	if got := firstScan(t, infer.Standard, table); strings.Contains(got, "determined_by") || strings.Contains(got, "not_null") {
		t.Errorf("the standard level found %q", got)
	}
}

func TestRobustLine(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	table := profiletest.Table{Name: "t", Columns: []string{"celsius decimal", "fahrenheit decimal"}}
	for i := range 500 {
		celsius := 40*random.Float64() - 10
		fahrenheit := 32 + 1.8*celsius + 0.1*random.NormFloat64()
		if i%100 == 50 {
			fahrenheit += 15
		}
		table.Rows = append(table.Rows, []string{fmt.Sprintf("%.2f", celsius), fmt.Sprintf("%.2f", fahrenheit)})
	}
	sourcetest.Equal(t, firstScan(t, infer.Thorough, table), "predicted_by fahrenheit: 5")
}

func TestMisspellings(t *testing.T) {
	table := single("town", 2000, func(i int) string {
		town := word(3000 + i%80*53)
		if i%500 == 7 {
			return town[:2] + "q" + town[3:]
		}
		return town
	})
	sourcetest.Equal(t, firstScan(t, infer.Thorough, table), "satisfies_expression town: 4")
}

func TestPlacesKeepTheirHabits(t *testing.T) {
	places := func(write func(town, land string) []string) profiletest.Table {
		table := profiletest.Table{Name: "t", Columns: []string{"town text", "land text"}}
		for i := range 400 {
			table.Rows = append(table.Rows, write("T"+word(500+i%50), "L"+word(900+max(i%3, i%2*(i%47/2)))))
		}
		return table
	}
	usual := places(func(town, land string) []string { return []string{town, land} })
	usual.Rows[7][1], usual.Rows[8][1], usual.Rows[9][1] = "Lone", "Lone", "Lone" // which keeps the list of lands open
	proposals := inferred(t, request(profiletest.AsFiles(t, usual), "t", infer.Standard)).Proposals
	for want, write := range map[string]func(town, land string) []string{
		"satisfies_expression town": func(town, land string) []string { return []string{land, town} },
		"matches_pattern town":      func(town, land string) []string { return []string{strings.ToUpper(town), land} },
		"min_length land":           func(town, land string) []string { return []string{town, land[:2]} },
	} {
		if got := findings(t, profiletest.AsFiles(t, places(write)), "t", now(), proposals...); !strings.HasPrefix(got, want) {
			t.Errorf("found %q, want %s", got, want)
		}
	}
}

func TestSpoiltText(t *testing.T) {
	numbers := single("strength", 1000, func(i int) string { return cmp.Or(map[int]string{0: "N/A", 1: "0.05%", 8: "N/A"}[i%10], money(i)) })
	sourcetest.Equal(t, firstScan(t, infer.Thorough, numbers), "is_type strength: 300")
	names := single("title", 1000, func(i int) string {
		return cmp.Or(map[int]string{5: "CafÃ© Nord", 6: "K\uFFFDln", 7: " Oslo", 8: "São Paulo"}[i], word(i))
	})
	sourcetest.Equal(t, firstScan(t, infer.Thorough, names), "satisfies_expression title: 1; satisfies_expression title: 2")
}

func TestDeclaredAndFoundKeys(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, `CREATE TABLE regions (a int, b int, PRIMARY KEY (a, b)); INSERT INTO regions VALUES (1, 1);
		CREATE TABLE shops (x int, y int, FOREIGN KEY (x, y) REFERENCES regions); INSERT INTO shops VALUES (1, 1);
		CREATE TABLE categories AS SELECT i AS id, nullif(i / 2, 0) AS parent_id FROM generate_series(1, 30) i;
		CREATE TABLE products AS SELECT 'P' || i AS sku FROM generate_series(1, 40) i;
		CREATE TABLE stock AS SELECT 'P' || i AS sku, j AS main_category_id, j AS shelf_id, j + 100 AS product_id
			FROM generate_series(1, 40) i, generate_series(1, 10) j`)
	d := profiletest.Open(t, postgres.Connector, db.URL)
	for container, want := range map[string]string{
		"regions":    "[a b] []",
		"shops":      "[] [x,y>regions]",
		"categories": "[id] [parent_id>categories]",
		"products":   "[sku] []",
		"stock":      "[sku main_category_id] [main_category_id>categories sku>products]",
	} {
		result := inferred(t, request(d, container, infer.Standard))
		var references []string
		for _, p := range result.Proposals {
			if p.Spec.Rule == "exists_in" {
				references = append(references, strings.Join(p.Spec.Judged(), ",")+">"+p.Spec.Ref.Container)
			}
		}
		slices.Sort(references)
		sourcetest.Equal(t, fmt.Sprint(result.Key, references), want)
	}
}

func TestLargeTableIsConfirmedInTheSource(t *testing.T) {
	db := testengine.Postgres(t)
	// Each visit_id occurs twice, which a small sample seldom shows; the faults are too few to be in one.
	db.Exec(t, `CREATE TABLE t AS SELECT i / 2 AS visit_id, CASE WHEN i = 70001 THEN -1 ELSE i % 97 END AS amount,
		CASE WHEN i = 90001 THEN 'lost' WHEN i % 2 = 0 THEN 'new' ELSE 'paid' END AS status FROM generate_series(1, 150000) i`)
	d := profiletest.Open(t, postgres.Connector, db.URL)
	result := inferred(t, request(d, "t", infer.Standard))
	sourcetest.Equal(t, findings(t, d, "t", now(), result.Proposals...), "expected_values status: 1; not_negative amount: 1")
	sourcetest.Equal(t, find(t, result.Proposals, "not_negative amount").Evidence, "149,999 of 150,000 values are 0 or more.")
}

func TestProfilingAgainLoosensNothing(t *testing.T) {
	table := orders(2, 1000)
	var existing []rule.Spec
	for _, p := range inferred(t, request(profiletest.AsFiles(t, table, customers()), "orders", infer.Thorough)).Proposals {
		existing = append(existing, p.Spec)
	}
	table.Columns = append(table.Columns, "fee bigint")
	for i, row := range table.Rows {
		if table.Rows[i] = append(row, "3"); i%4 == 0 && row[status] == "pending" {
			table.Rows[i][status] = "lost"
		}
	}
	again := request(profiletest.AsFiles(t, table, customers()), "orders", infer.Thorough)
	again.Existing, again.Others = existing, nil
	proposals := inferred(t, again).Proposals
	for _, p := range proposals {
		if !slices.Equal(p.Spec.Judged(), []string{"fee"}) {
			t.Errorf("proposed %s", p.Spec.Describe())
		}
	}
	find(t, proposals, "expected_schema")
}

func TestNoMaskedValueIsProposed(t *testing.T) {
	table := orders(6, 1000)
	for i, row := range table.Rows {
		row[note] = []string{"ask kim@mail.org", "none needed"}[i%2]
		row[city] = "kim@mail.org/" + row[id]
	}
	d := profiletest.AsFiles(t, table, customers())
	open := inferred(t, request(d, "orders", infer.Thorough)).Proposals
	d.Mask = mask.New(mask.Policy{All: true})
	hidden := inferred(t, request(d, "orders", infer.Thorough)).Proposals
	find(t, hidden, "matches_pattern sku")
	for _, p := range open {
		p.Spec, _ = infer.Redact(p.Spec, d.Mask)
		hidden = append(hidden, p)
	}
	for secret, proposals := range map[string][]infer.Proposal{"kim": open, "pending": hidden, "SKU": hidden, "2025-": hidden, `\"shipped\"`: hidden, "'shipped'": hidden} {
		if encoded, _ := json.Marshal(proposals); strings.Contains(string(encoded), secret) {
			t.Errorf("%s is in %s", secret, encoded)
		}
	}
	for wanted, reveals := range map[string]bool{"max_value price": true, "expected_values status": true, "max_length note": false, "not_null id": false, "matches_pattern email": false} {
		if _, changed := infer.Redact(find(t, open, wanted).Spec, d.Mask); changed != reveals {
			t.Errorf("Redact of %s: changed is %v", wanted, changed)
		}
	}
}

func TestAnIntegerWrittenAsAFraction(t *testing.T) {
	everyNth := func(n int) profiletest.Table {
		return single("stock", 1000, func(i int) string { return fmt.Sprint(i*7%500) + map[bool]string{true: ".0"}[i%n == n-1] })
	}
	sourcetest.Equal(t, firstScan(t, infer.Standard, everyNth(400)), "is_type stock: 2")
	sourcetest.Equal(t, firstScan(t, infer.Standard, everyNth(4)), "")
}

func TestThePaceIsKeptOnlyBesideThinLoads(t *testing.T) {
	for gap, want := range map[time.Duration]bool{5 * 24 * time.Hour: true, 20 * time.Minute: false} {
		const rows = 1500
		table := single("id", rows, func(i int) string { return strconv.Itoa(i + 1) })
		table.Columns = append(table.Columns, "created_at timestamp")
		for i, row := range table.Rows {
			table.Rows[i] = append(row, now().Add(-time.Duration(rows-i)*gap).Format(time.DateTime))
		}
		asked := request(profiletest.AsFiles(t, table), "t", infer.Standard)
		asked.Loads.Off = false
		got := labels(inferred(t, asked).Proposals)
		if !slices.Contains(got, "load_drift") || slices.Contains(got, "aggregation_comparison") != want {
			t.Errorf("a row every %v: want the pace %v, in %q", gap, want, got)
		}
	}
}
