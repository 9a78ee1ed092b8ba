package infer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

// graded scans the first table, and gives the findings that fail the scan and those that are suspects.
func graded(t *testing.T, proposals []infer.Proposal, tables ...profiletest.Table) (faults, suspects string) {
	t.Helper()
	d := profiletest.AsFiles(t, tables...)
	bySeverity := map[rule.Severity][]infer.Proposal{}
	for _, p := range proposals {
		sourcetest.Equal(t, p.Suspect, p.Spec.Severity == rule.Warn)
		bySeverity[p.Spec.Severity] = append(bySeverity[p.Spec.Severity], p)
	}
	return findings(t, d, tables[0].Name, now(), bySeverity[""]...), findings(t, d, tables[0].Name, now(), bySeverity[rule.Warn]...)
}

func standard(t *testing.T, tables ...profiletest.Table) []infer.Proposal {
	t.Helper()
	return inferred(t, request(profiletest.AsFiles(t, tables...), tables[0].Name, infer.Standard)).Proposals
}

func TestOnlyCertainFaultsFailAFirstScan(t *testing.T) {
	table := orders(3, 1000)
	table.Rows[901][id], table.Rows[20][customerID], table.Rows[50][quantity] = "900", "777", "two"
	table.Rows[60][orderedAt] = "2025-02-30 10:00:00"
	table.Rows[10][city], table.Rows[40][status], table.Rows[70][price] = "", "lost", "99999.00"
	faults, suspects := graded(t, standard(t, table, customers()), table, customers())
	sourcetest.Equal(t, faults, "exists_in customer_id: 1; is_type ordered_at: 1; is_type quantity: 1; unique id: 2")
	sourcetest.Equal(t, suspects, "expected_values status: 1; max_value price: 1; not_null city: 1")
}

func TestWhatWasSuspectFailsOnceItIsCommon(t *testing.T) {
	table := orders(4, 1000)
	table.Rows[10][city] = ""
	proposals := standard(t, table)
	for _, row := range table.Rows[700:] {
		row[city] = ""
	}
	faults, _ := graded(t, proposals, table)
	sourcetest.Equal(t, faults, "not_null city: 301")
}

func TestAConventionForMissingValuesIsOneWarning(t *testing.T) {
	for _, c := range []struct {
		marker             string
		rows, every, width int
	}{{"N/A", 200, 5, 1}, {"NA", 200, 5, 1}, {`\N`, 200, 5, 1}, {":", 200, 25, 1}, {":", 200, 5, 1}, {"(D)", 200, 5, 1}, {"<5", 200, 3, 1}, {"N/A", 20, 5, 60}} {
		table := profiletest.Table{Name: "t", Rows: make([][]string, c.rows)}
		for field := range c.width {
			table.Columns = append(table.Columns, fmt.Sprint("rate", field, " text"))
			for row := range table.Rows {
				value := money(100 + (row+1)*(field+37)*7919%900)
				if (row+field)%c.every == 3%c.every {
					value = c.marker
				}
				table.Rows[row] = append(table.Rows[row], value)
			}
		}
		proposals := standard(t, table)
		sourcetest.Equal(t, find(t, proposals, "is_type rate0").Spec.Type, "decimal")
		faults, suspects := graded(t, proposals, table)
		if faults != "" || !strings.HasPrefix(suspects, "no_null_markers") || strings.Contains(suspects, ";") {
			t.Errorf("%+v: the faults are %q and the suspects %q", c, faults, suspects)
		}
		table.Rows[1][0] = "oops"
		faults, _ = graded(t, proposals, table)
		sourcetest.Equal(t, faults, "is_type rate0: 1")
	}
}

func TestAMarkerIsSuspectOnlyWhereItIsNoHabit(t *testing.T) {
	for every, want := range map[int]string{500: "satisfies_expression code: 2", 30: ""} {
		table := single("code", 1000, func(i int) string {
			if i%every == 7 {
				return "N/A"
			}
			return word(i)
		})
		sourcetest.Equal(t, firstScan(t, infer.Standard, table), want)
	}
}

func TestARareCategoryThatRecursIsMeant(t *testing.T) {
	for rare, want := range map[string]string{"cheque": "", "trasnfer": "expected_values method: 5"} { //nolint:misspell // the slip is the case
		table := single("method", 2000, func(i int) string {
			if i%400 == 399 {
				return rare
			}
			return []string{"card", "cash", "transfer"}[i%3]
		})
		faults, suspects := graded(t, standard(t, table), table)
		sourcetest.Equal(t, []string{faults, suspects}, []string{"", want})
	}
}

func TestAKindOfRowThatBreaksARuleIsLeftOutOfIt(t *testing.T) {
	table := profiletest.Table{Name: "t", Columns: []string{"scope text", "manager text"}}
	for i := range 1000 {
		table.Rows = append(table.Rows, []string{word(i % 70), word(i)})
		if i%100 == 0 {
			table.Rows[i] = []string{"nationwide", ""}
		}
	}
	proposals := standard(t, table)
	table.Rows[1][1] = ""
	faults, suspects := graded(t, proposals, table)
	sourcetest.Equal(t, []string{faults, suspects}, []string{"not_null manager: 1", ""})
}

func TestSuspectsAreFoundOnEveryEngine(t *testing.T) {
	table := profiletest.Table{Name: "t", Columns: []string{"id bigint", "zip text", "town text", "fee decimal(6,2)"}}
	for i := range 900 {
		place := i * i % 61
		table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), fmt.Sprintf("%05d", place), word(3000 + 53*place), money(150 + 50*(place%9))})
	}
	right := table.Rows[400][2]
	table.Rows[400][2], table.Rows[500][3] = table.Rows[401][2], "2.00"
	profiletest.OnEveryEngine(t, table, func(t *testing.T, d *profiletest.Datastore) {
		proposals := inferred(t, request(d, "t", infer.Standard)).Proposals
		sourcetest.Equal(t, findings(t, d, "t", now(), proposals...), "not_suspect fee: 1; not_suspect town: 1")
		list := find(t, proposals, "not_suspect town")
		sourcetest.Equal(t, []string{list.Name, list.Spec.Suspects[0].Suggestion.Text}, []string{"town_suspects", right})

		redacted, _ := infer.Redact(list.Spec, mask.New(mask.Policy{Masked: []string{"town", "id"}}))
		encoded, _ := json.Marshal(redacted)
		if text := string(encoded); strings.Contains(text, right) || strings.Contains(text, table.Rows[401][2]) || strings.Contains(text, "401") {
			t.Errorf("a masked value is in %s", text)
		}
		d.Mask = mask.New(mask.Policy{Masked: []string{"town"}})
		masked := inferred(t, request(d, "t", infer.Standard)).Proposals
		sourcetest.Equal(t, slices.Contains(labels(masked), "not_suspect town"), false)
	})
}

func TestInferredChecksHaveNamesOfTheirOwn(t *testing.T) {
	table := orders(5, 1000)
	table.Rows[10][city], table.Rows[11][note], table.Rows[12][note] = "", "N/A", " padded"
	var names []string
	for _, p := range inferred(t, request(profiletest.AsFiles(t, table, customers()), "orders", infer.Thorough)).Proposals {
		if slices.Contains(names, p.Name) {
			t.Errorf("two checks are named %s", p.Name)
		}
		names = append(names, p.Name)
	}
	for _, name := range strings.Fields("row_count_drop city_not_null city_not_null_rate note_placeholders note_padding shipped_at_at_least_ordered_at") {
		if !slices.Contains(names, name) {
			t.Errorf("no check is named %s among %q", name, names)
		}
	}
}
