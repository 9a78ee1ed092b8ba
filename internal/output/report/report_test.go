package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

func scanOf(containers ...Container) Result {
	return Result{Operation: Operation{ID: 7, Type: "scan", Status: "success", Datastore: "shop", Seconds: 0.25}, Containers: containers}
}

func with(checks ...Check) Container {
	return Container{Name: "orders", Status: "available", Checks: checks}
}

func written(t *testing.T, r Result, options Options) string {
	t.Helper()
	var out bytes.Buffer
	if err := r.Write(&out, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestExitCodeAndJUnitAgree(t *testing.T) {
	pass, fail, skipped := Check{Outcome: scan.Pass}, Check{Outcome: scan.Fail}, Check{Outcome: scan.Skipped}
	aborted := scanOf(with(pass))
	aborted.Operation.Status = "aborted"
	for name, c := range map[string]struct {
		result        Result
		plain, strict int
	}{
		"passes":              {scanOf(with(pass)), 0, 0},
		"no container":        {scanOf(), 0, 0},
		"a failure":           {scanOf(with(pass, fail)), 1, 1},
		"a warning":           {scanOf(with(Check{Outcome: scan.Fail, Severity: rule.Warn})), 0, 0},
		"an error wins":       {scanOf(with(fail, Check{Outcome: scan.Error})), 2, 2},
		"a warning's error":   {scanOf(with(Check{Outcome: scan.Error, Severity: rule.Warn})), 2, 2},
		"no outcome":          {scanOf(with(Check{})), 2, 2},
		"skipped":             {scanOf(with(pass, skipped)), 0, 2},
		"no checks":           {scanOf(with()), 0, 2},
		"an earlier fault":    {scanOf(with(Check{Outcome: scan.Pass, Unresolved: 1})), 1, 1},
		"an earlier warning":  {scanOf(with(Check{Outcome: scan.Pass, Unresolved: 1, Severity: rule.Warn})), 0, 0},
		"nothing new to read": {scanOf(with(Check{Outcome: scan.Skipped, Unresolved: 1})), 1, 2},
		"unloadable":          {scanOf(Container{Error: "corrupt"}), 2, 2},
		"a broken file":       {scanOf(Container{BrokenFiles: []BrokenFile{{}}, Checks: []Check{pass}}), 2, 2},
		"a broken row":        {scanOf(Container{BrokenRowCount: 1, Checks: []Check{pass}}), 1, 1},
		"aborted":             {aborted, 2, 2},
	} {
		if plain, strict := c.result.ExitCode(false), c.result.ExitCode(true); plain != c.plain || strict != c.strict {
			t.Errorf("%s: exit codes %d and %d, want %d and %d", name, plain, strict, c.plain, c.strict)
		}
		for strict, code := range map[bool]int{false: c.plain, true: c.strict} {
			var suites junitSuites
			if err := xml.Unmarshal([]byte(written(t, c.result, Options{Format: JUnit, Strict: strict})), &suites); err != nil {
				t.Fatal(err)
			}
			if red := suites.Failures+suites.Errors > 0; red != (code != ExitOK) {
				t.Errorf("%s: JUnit counts %+v beside exit code %d", name, suites.junitCounts, code)
			}
		}
	}
}

func TestJSONIsExactAndHasNoNullList(t *testing.T) {
	const sum = "200000000000000000000.02"
	got := written(t, scanOf(Container{Name: "empty"}, with(
		Check{Observed: Figure{schema.Value{Type: schema.Decimal, Text: sum}}},
		Check{Examples: []Example{{Row: schema.Row{{Field: "x", Value: schema.Value{Type: schema.Float, Text: schema.NaN}}, {Field: "a"}}, File: "a.csv", Line: 3}}},
	)), Options{Format: JSON})
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(got)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"error":null,"fields":[],"checks":[]`, `"asserted":null,"failing":null,"observed":` + sum, `"examples":[]`,
		`"examples":[{"x":"NaN","a":null,"_file":"a.csv","_line":3}]`,
	} {
		if !strings.Contains(compact.String(), want) {
			t.Errorf("%s lacks %s", &compact, want)
		}
	}
}

func TestTextPutsTheSurestFieldFirst(t *testing.T) {
	row := func(id int64, status schema.Value) Example {
		return Example{Row: schema.Row{{Field: "note"}, {Field: "status", Value: status}, {Field: "id", Value: schema.IntValue(id)}}}
	}
	orders := with(
		Check{Name: "gone", Fields: []string{"zip"}, Outcome: scan.Error, Message: "the field is missing", At: "checks.yaml:9"},
		Check{Name: "status_length", Fields: []string{"status"}, Origin: "inferred", Confidence: 0.5, Outcome: scan.Fail, Message: "too long"},
		Check{Name: "id_sign", Fields: []string{"id"}, Origin: "inferred", Confidence: 0.9, Outcome: scan.Fail, Message: "negative", Evidence: "99% are not"},
		Check{
			Name: "status_known", Fields: []string{"status"}, Outcome: scan.Fail, Asserted: new(int64(5000)), Failing: new(int64(12)),
			Examples: []Example{row(7, schema.TextValue("paid ")), row(120, schema.TextValue("NULL")), row(121, schema.Value{})},
		},
		Check{Name: "volume", Outcome: scan.Skipped, Message: "too little history"},
	)
	orders.Records, orders.ActiveChecks, orders.Key = 5000, 19, []string{"id"}
	clean := Container{Name: "customers", Records: 59, Checks: []Check{{Name: "a", Outcome: scan.Pass}}}
	want := `orders  5,000 records, 5 of 19 checks

  FAIL  status  status_known
        12 of 5,000 rows fail
           id  status   note
            7  "paid "  NULL
          120  "NULL"   NULL
          … and 10 more

  FAIL  status  status_length
        too long

  FAIL  id  id_sign
        negative
        inferred: 99% are not

  ERROR zip  gone
        the field is missing
        defined at checks.yaml:9

PASS  customers  59 records  1 check

Skipped: too little history
  orders/volume

No checks ran on: logs

Scanned 5,059 records in 3 containers in 250 ms: 3 failed, 1 error, 1 passed, 1 skipped, 1 container without checks.
`
	if diff := cmp.Diff(want, written(t, scanOf(clean, orders, Container{Name: "logs"}), Options{Examples: 2})); diff != "" {
		t.Error(diff)
	}
}

func TestTextNamesAnEarlierFault(t *testing.T) {
	got := written(t, scanOf(with(Check{Name: "sign", Outcome: scan.Skipped, Unresolved: 11})), Options{})
	if want := "OPEN  sign\n        no new fault, but 11 faults are still active from an earlier read\n"; !strings.Contains(got, want) {
		t.Errorf("%q lacks %q", got, want)
	}
}

func hostileResult(operationType string) Result {
	const text = "<script>x</script>]]>\x1b[2J\x00\xff\uffff\nPASS"
	value := schema.TextValue(text)
	container := Container{
		Name: text, Profiled: true, Notes: []string{text}, Fields: []Field{{Name: text}}, SQL: []string{"SELECT '\x1b'"},
		BrokenFiles: []BrokenFile{{text, text}}, BrokenRowCount: 1, BrokenRows: []BrokenRow{{text, 1, text}},
		Checks: []Check{
			{Name: text, Fields: []string{text}, Outcome: scan.Fail, Message: text, SQL: text, Examples: []Example{{Row: schema.Row{{Field: text, Value: value}}, File: text}}},
			{Name: text, Outcome: scan.Skipped, Message: text},
		},
	}
	container.AddProfile(profile.Profile{Rows: 2, Fields: []profile.Field{{Name: text, Min: value, Common: []profile.Count{{Value: value, Rows: 2}}}}})
	result := scanOf(container)
	result.Operation.Type, result.Operation.Datastore = operationType, text
	return result
}

func TestValuesStayTextInEveryFormat(t *testing.T) {
	for _, operationType := range []string{"scan", "profile", "sync"} {
		result := hostileResult(operationType)
		for _, format := range []Format{Text, JSON, JUnit, HTML} {
			got := written(t, result, Options{Format: format, Verbose: true})
			if strings.ContainsAny(got, "\x1b\x00") || strings.Contains(got, "\xff") || strings.Contains(got, "\nPASS") {
				t.Errorf("%s as %s holds a raw control character:\n%q", operationType, format, got)
			}
			if format == JSON && !json.Valid([]byte(got)) {
				t.Errorf("%s is not JSON", got)
			}
			if format == JUnit || format == HTML {
				assertMarkupWithoutScript(t, got)
			}
		}
	}
}

func assertMarkupWithoutScript(t *testing.T, markup string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(markup)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		}
		if element, isStart := token.(xml.StartElement); err != nil || isStart && element.Name.Local == "script" {
			t.Fatalf("token %v, error %v in:\n%s", token, err, markup)
		}
	}
}

func TestTextKeepsWithinATerminal(t *testing.T) {
	long := schema.TextValue(strings.Repeat("wide ", 60))
	result := scanOf(with(Check{
		Name: "c", Fields: []string{"a"}, Outcome: scan.Fail, Message: long.Text,
		Examples: []Example{{Row: schema.Row{{Field: "a", Value: long}, {Field: "b", Value: long}}}},
	}))
	for line := range strings.SplitSeq(written(t, result, Options{Style: console.Style{Columns: 70}}), "\n") {
		if console.Width(line) > 70 {
			t.Errorf("%q is wider than the terminal", line)
		}
	}
}

func TestProfileShowsHistogramsAndEstimates(t *testing.T) {
	container := Container{Name: "orders", Profiled: true, Records: 1000, Fields: []Field{{Name: "amount", Type: schema.Integer}}}
	container.AddProfile(profile.Profile{Rows: 1000, Fields: []profile.Field{{
		Name: "amount", Nulls: 100, Distinct: 412, Min: schema.IntValue(1), Median: schema.IntValue(20), Max: schema.IntValue(900),
		Histogram: []profile.Bin{{Rows: 600}, {Rows: 299}, {}, {Rows: 1}}, Approximate: []profile.Figure{profile.Distinct},
	}}})
	result := scanOf(container)
	result.Operation.Type = "profile"
	got := strings.Join(strings.Fields(written(t, result, Options{})), " ")
	if want := "amount integer 10% ~412 1 20 900 ▇▄·▁"; !strings.Contains(got, want) {
		t.Errorf("%q lacks %q", got, want)
	}
}
