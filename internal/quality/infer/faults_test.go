package infer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

// wantGrades infers on the first table, and compares its faults and suspects with "faults | suspects".
func wantGrades(t *testing.T, name, want string, tables ...profiletest.Table) {
	t.Helper()
	faults, suspects := graded(t, standard(t, tables...), tables...)
	if got := strings.TrimSpace(faults + " | " + suspects); got != want {
		t.Errorf("%s: found %q, want %q", name, got, want)
	}
}

// sales is a clean table whose fields are a key, a date, a town and an amount.
func sales(name string, rows int) profiletest.Table {
	random := rand.New(rand.NewPCG(6, 6))
	table := profiletest.Table{Name: name, Columns: []string{"sale_id bigint", "sold_on date", "town text", "amount decimal"}}
	for i := range rows {
		soldOn := now().AddDate(-2, 0, i/2).Format("2006-01-02")
		table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), soldOn, word(20 + random.IntN(4)), money(500 + random.IntN(8500))})
	}
	return table
}

// withCopies appends a table's last rows once more.
func withCopies(table profiletest.Table, rows int) profiletest.Table {
	table.Rows = slices.Concat(table.Rows, table.Rows[len(table.Rows)-rows:])
	return table
}

func TestCopiedRowsAreReportedHoweverMany(t *testing.T) {
	for _, copied := range []int{15, 200, 600} {
		name := fmt.Sprint(copied, " copies")
		wantGrades(t, name, fmt.Sprintf("unique sale_id: %d |", 2*copied), withCopies(sales("sales", 600), copied))
		wantGrades(t, name, fmt.Sprintf("unique sale_id: %d |", 2*copied), withCopies(sales("export", 600), copied))
	}
	large := sales("export", 30000)
	for i, row := range large.Rows {
		row[1] = now().AddDate(-2, 0, i/100).Format("2006-01-02")
	}
	wantGrades(t, "a table that is sampled", "unique sale_id: 60000 |", withCopies(large, 30000))
	wantGrades(t, "a small table", "unique sale_id: 16 |", withCopies(sales("sales", 8), 8))

	panel := sales("t", 600)
	panel.Columns = panel.Columns[1:]
	for i, row := range panel.Rows {
		panel.Rows[i] = []string{row[1], word(20 + i%2), row[3]}
	}
	wantGrades(t, "a key of two fields", "unique sold_on,town: 160 |", withCopies(panel, 80))

	keyless := profiletest.Table{Name: "t", Columns: []string{"a decimal", "b decimal", "c decimal", "d decimal"}}
	random := rand.New(rand.NewPCG(7, 7))
	amount := func() string { return money(1000 + random.IntN(90000)) }
	for range 300 {
		keyless.Rows = append(keyless.Rows, []string{amount(), amount(), amount(), amount()})
	}
	wantGrades(t, "no key", "| unique a,b,c,d: 600", withCopies(keyless, 300))
}

func TestRowsThatShareAKeyAndDiffer(t *testing.T) {
	lines := sales("sales", 600)
	for i, row := range lines.Rows {
		row[0] = strconv.Itoa(1 + i/3)
	}
	wantGrades(t, "lines", "|", lines)

	numbered := sales("sales", 600)
	numbered.Columns = append(numbered.Columns, "line_no bigint")
	for i, row := range numbered.Rows {
		if numbered.Rows[i] = append(row, "1"); i%12 == 11 {
			numbered.Rows[i][0], numbered.Rows[i][4] = strconv.Itoa(i), "2"
		}
	}
	wantGrades(t, "a few second lines", "|", numbered)
	wantGrades(t, "lines loaded twice", "unique sale_id,line_no: 1200 |", withCopies(numbered, 600))

	for reused, want := range map[int]string{20: "unique sale_id: 40 |", 60: "| unique sale_id: 120"} {
		table := sales("sales", 600)
		for i, row := range table.Rows[600-reused:] {
			row[0] = strconv.Itoa(i + 1)
		}
		wantGrades(t, "reused ids", want, table)
	}
}

func TestCopiesThatChanceExplainsAreNoFault(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	table := profiletest.Table{Name: "views", Columns: []string{"user_id bigint", "page_id bigint", "title text"}}
	for range 600 {
		page := random.IntN(40)
		table.Rows = append(table.Rows, []string{strconv.Itoa(random.IntN(100)), strconv.Itoa(page), word(100 + 37*page)})
	}
	wantGrades(t, "views", "|", table)
}

func TestCertainFaultsAreReportedAtAnySizeAndShare(t *testing.T) {
	noKey := func(row []string) { row[0] = "" }
	farAhead := func(row []string) { row[1] = "2152" + row[1][4:] }
	notYet := func(row []string) { row[1] = "2199-12-31" }
	for _, c := range []struct {
		rows, last int
		spoil      func(row []string)
		want       string
	}{
		{12, 1, noKey, "not_null sale_id: 1 |"}, {99, 1, noKey, "not_null sale_id: 1 |"}, {600, 8, noKey, "not_null sale_id: 8 |"},
		{600, 250, noKey, "not_null sale_id: 250 |"}, {600, 400, noKey, "| not_null sale_id: 400"},
		{30, 1, farAhead, "not_future sold_on: 1 |"}, {600, 15, farAhead, "not_future sold_on: 15 |"},
		{600, 200, farAhead, "not_future sold_on: 200 |"}, {600, 400, farAhead, "| not_future sold_on: 400"},
		{600, 60, notYet, "|"},
	} {
		table := sales("sales", c.rows)
		for _, row := range table.Rows[c.rows-c.last:] {
			c.spoil(row)
		}
		wantGrades(t, fmt.Sprint(c.last, " of ", c.rows), c.want, table)
	}
}

func TestEqualRowsAreAFaultOnlyAsABlock(t *testing.T) {
	scattered, sorted := sales("tickets", 600), sales("tickets", 600)
	for i := 599; i >= 0; i-- {
		if i%4 == 0 {
			scattered.Rows = slices.Insert(scattered.Rows, i, scattered.Rows[i])
		}
		if i >= 450 {
			sorted.Rows = slices.Insert(sorted.Rows, i, sorted.Rows[i])
		}
	}
	wantGrades(t, "two tickets in some sales", "|", scattered)
	wantGrades(t, "a second load, sorted in", "unique sale_id: 300 |", sorted)
	scattered.Name = "sales"
	wantGrades(t, "the table's own key", "unique sale_id: 300 |", scattered)
}

func TestRepeatsThatAreMeantAreNoSuspects(t *testing.T) {
	payments, versions, lines := sales("payments", 600), sales("sales", 600), sales("sales", 600)
	versions.Columns[1] = "valid_from date"
	for i, place := range rand.New(rand.NewPCG(9, 9)).Perm(600) {
		key := strconv.Itoa(place + 1)
		payments.Rows[i][0], versions.Rows[i][0], lines.Rows[i][0] = key, key, key
	}
	for i := 301; i < 600; i += 6 {
		payments.Rows[i][0], versions.Rows[i][0] = payments.Rows[i-300][0], versions.Rows[i-300][0]
		lines.Rows[i][0] = lines.Rows[i-1][0]
	}
	wantGrades(t, "a reference that comes first", "|", payments)
	wantGrades(t, "versions", "|", versions)
	wantGrades(t, "lines without a number", "|", lines)
}

func TestPlannedDatesAreNoFault(t *testing.T) {
	for _, months := range []int{2, 16} {
		table := sales("sales", 600)
		for i := 0; i < 600; i += 14 {
			table.Rows[i][1] = now().AddDate(0, months, i/4).Format("2006-01-02")
		}
		wantGrades(t, fmt.Sprint(months, " months ahead"), "|", table)
	}
}

func TestAPlaceholderIsNoOrphan(t *testing.T) {
	for _, placeholder := range []string{"0", "-1"} {
		table := single("customer_id", 500, func(i int) string {
			if i%5 == 0 {
				return placeholder
			}
			return strconv.Itoa(1 + i*7%200)
		})
		wantGrades(t, placeholder, "|", table, customers())
		table.Rows[3][1] = "207"
		wantGrades(t, placeholder+" and an orphan", "exists_in customer_id: 1 |", table, customers())
	}
}

func TestManyOrphansAreSuspects(t *testing.T) {
	for percent, want := range map[int]string{8: "exists_in customer_id: 40 |", 15: "| exists_in customer_id: 75", 70: "| exists_in customer_id: 350"} {
		table := single("customer_id", 500, func(i int) string {
			if i%100 < percent {
				return strconv.Itoa(201 + i%30)
			}
			return strconv.Itoa(1 + i*7%200)
		})
		wantGrades(t, fmt.Sprint(percent, "%"), want, table, customers())
	}
}

// amounts has a text in place of the amount in the rows that are picked.
func amounts(text string, isPicked func(row int) bool) profiletest.Table {
	table := sales("sales", 600)
	for i, row := range table.Rows {
		if isPicked(i) {
			row[3] = text
		}
	}
	return table
}

func TestAWordThatRecursAmongNumbersOnlyWarns(t *testing.T) {
	throughout := func(row int) bool { return row%30 == 7 }
	for text, want := range map[string]string{
		"G": "| satisfies_expression amount: 20", "One size": "| satisfies_expression amount: 20", "B1": "| satisfies_expression amount: 20",
		"<LOD": "| no_null_markers amount", "BDL": "| no_null_markers amount",
		"#DIV/0!": "is_type amount: 20 |", "ERROR": "is_type amount: 20 |", "1..5": "is_type amount: 20 |",
	} {
		wantGrades(t, text, want, amounts(text, throughout))
	}
	wantGrades(t, "one load", "is_type amount: 20 |", amounts("G", func(row int) bool { return row >= 580 }))
	wantGrades(t, "too many for a type", "| is_type amount: 120", amounts("abc", func(row int) bool { return row%5 == 0 }))

	table := amounts("G", throughout)
	table.Rows[100][3] = "abc"
	wantGrades(t, "junk beside it", "is_type amount: 1 | satisfies_expression amount: 20", table)
}

func TestALaterMisfitFailsOneCheck(t *testing.T) {
	for _, level := range []infer.Level{infer.Standard, infer.Thorough} {
		table := orders(9, 1000)
		proposals := inferred(t, request(profiletest.AsFiles(t, table, customers()), "orders", level)).Proposals
		table.Rows[10][price], table.Rows[20][customerID], table.Rows[30][total], table.Rows[40][quantity] = "abc", "abc", "abc", "abc"
		table.Rows[50][orderedAt] = "abc"
		got := findings(t, profiletest.AsFiles(t, table, customers()), "orders", now(), proposals...)
		sourcetest.Equal(t, got, "is_type customer_id: 1; is_type ordered_at: 1; is_type price: 1; is_type quantity: 1; is_type total: 1")
	}
	// The basic level has no is_type, so the other rules must not pass it over.
	table := sales("sales", 600)
	proposals := inferred(t, request(profiletest.AsFiles(t, table), "sales", infer.Basic)).Proposals
	table.Rows[10][3] = "abc"
	sourcetest.Equal(t, findings(t, profiletest.AsFiles(t, table), "sales", now(), proposals...), "not_negative amount: 1")
}
