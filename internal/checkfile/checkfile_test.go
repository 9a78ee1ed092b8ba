package checkfile

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

var update = flag.Bool("update", false, "write the JSON Schema anew")

const sample = `version: 1
containers:
  orders:
    tags: [billing]
    key: id
    incremental: ordered_at
    separator: '\t'
    header_row: 0
    null_values: [N/A, NULL]
    types: {zip: text}
    glob: 'orders/*.txt'
    files: latest
    encoding: windows-1252
    units_row: true
    footer_rows: 2
    records: data.items
    date_order: dmy
    decimal_mark: ','
    trim: false
    fields:
      email: {tags: [pii], masked: yes}
    checks:
      - {name: id_unique, rule: unique, field: 2024, status: draft}
      - rule: between
        field: amount
        min: 0.10
        max: 100000000000000000000.01
        coverage: .999
        filter: |
          city <> 'Zürich'
          AND id > 0
      - {rule: expected_values, field: code, values: [NO, 007, "1", 1.50, null, 2026-01-01, "L'Aquila", 'a\b', "<<"]}
      - {rule: exists_in, field: customer_id, ref: {container: customers, field: id}, tags: [nightly]}
      - {rule: expected_schema, fields: {id: integer, amount: decimal}}
      - {rule: entity_resolution, field: id, match: [name, {field: city, weight: 2}]}
templates:
  - name: ids
    containers: ['stg_*']
    exclude: ['*_old']
    fields: ['*_id']
    checks:
      - {name: present, rule: not_null}
      - {rule: volumetric, min: 1}
`

func parsed(t *testing.T, text string) File {
	t.Helper()
	file, err := Parse("dir/checks.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestValuesAreKeptAsWritten(t *testing.T) {
	file := parsed(t, sample)
	orders := file.Containers[0]
	between := orders.Checks[1]
	var values []string
	for _, value := range orders.Checks[2].Spec.Values {
		values = append(values, value.Text)
	}
	got := fmt.Sprintf("%s %v %q %v %d %v %s %s %s %s %s %q", file.ID, orders.Key, orders.Settings.Separator, orders.Settings.NullValues,
		*orders.Settings.HeaderRow, *orders.Fields[0].Masked, orders.Checks[0].Spec.Field,
		between.At, between.Spec.Min.Text, between.Spec.Max.Text, between.Spec.Coverage.Text, values)
	want := `checks [id] "\t" [N/A NULL] 0 true 2024 dir/checks.yaml:24 0.10 100000000000000000000.01 0.999 ` +
		`["NO" "007" "1" "1.50" "" "2026-01-01" "L'Aquila" "a\\b" "<<"]`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPatternInABlockHasNoLineBreakAtItsEnd(t *testing.T) {
	file := parsed(t, "containers:\n t:\n  checks:\n  - rule: matches_pattern\n    field: a\n    pattern: |\n      ^x$\n")
	if got := file.Containers[0].Checks[0].Spec.Pattern; got != "^x$" {
		t.Errorf("got %q", got)
	}
}

func TestEveryFileSettingCanBeWritten(t *testing.T) {
	for setting, value := range reflect.ValueOf(parsed(t, sample).Containers[0].Settings).Fields() {
		if value.IsZero() {
			t.Errorf("the sample does not set %s", setting.Name)
		}
	}
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(sample)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(sample, "\n", "\r"),
		"byte-order mark":  "\ufeff" + sample,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"no final newline": strings.TrimSpace(sample),
		"document marks":   "# ours\n---\n" + sample + "---\n",
		"quoted version":   strings.Replace(sample, "version: 1", `version: "1"`, 1),
	} {
		if diff := cmp.Diff(parsed(t, sample), parsed(t, text), cmpopts.IgnoreTypes(Position{})); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	file := parsed(t, sample)
	for _, ruleType := range rule.Types() {
		check, err := ParseCheck("rule: " + ruleType.Name + ", " + ruleType.Example)
		if err != nil {
			t.Fatalf("the example of %s: %v", ruleType.Name, err)
		}
		check.Evidence, check.Description = "one line\nrule: two\x00", "yes: \"a\" #\x7f\u0085 "
		file.Containers[0].Checks = append(file.Containers[0].Checks, check)
	}
	var out bytes.Buffer
	if err := Write(&out, file); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(file, parsed(t, out.String()), cmpopts.IgnoreTypes(Position{}), cmpopts.IgnoreFields(Check{}, "Evidence")); diff != "" {
		t.Errorf("%s\n%s", diff, &out)
	}
}

func TestMistakesNameTheLineAndTheCure(t *testing.T) {
	const head = "version: 1\ncontainers:\n  orders:\n    checks:\n      - {rule: unique, field: id}\n"
	for text, want := range map[string][2]string{
		"":                                       {":1:", "is empty"},
		"- {rule: unique}":                       {":1:", "not a checks file"},
		"```yaml\nversion: 1\n```":               {":1:", "Markdown"},
		"version:\u00a01\n# a\n\ncontainers: {}": {":1:", "no-break space"},
		"containers:\n  a:\n    key:\u00a0id":    {":3:", "no-break space"},
		"id: a\nversion:\u00a01\ncontainers: {}": {":2:", "no-break space"},
		head + "      - {rule: expected_values, field: a, values: 'x, y'}": {":6:", "square brackets"},
		"version: 1\n":                                                                                    {":1:", "neither"},
		"version: 2\ncontainers: {}":                                                                      {":1:", "version 2"},
		"version: 1\ncontainer: {}":                                                                       {":2:", `did you mean "containers"`},
		"containers:\n  orders:\n    - {rule: unique}":                                                    {":3:", "`checks:`"},
		head + "      - {rule: not_nul, field: id}":                                                       {":6:", `did you mean "not_null"`},
		head + "      - {rul: not_null, field: id}":                                                       {":6:", `did you mean "rule"`},
		head + "      - rule: between\n        feild: id":                                                 {":7:", `did you mean "field"`},
		head + "      - rule: max_value\n        field: a\n        value:":                                {":8:", "value has no value"},
		head + "      - {rule: between, field: a, min: 0, max: 1,000}":                                    {":6:", "comma in quotes"},
		head + "      - {rule: not_null, field:id}":                                                       {":6:", "space after the colon"},
		head + "      - {rule: exists_in, field: a, ref: {contaner: b}}":                                  {":6:", `did you mean "container"`},
		head + "      - {rule: unique, field: a, field: b}":                                               {":6:", "given twice"},
		head + "      - {rule: unique, field: a, status: drat}":                                           {":6:", `did you mean "draft"`},
		head + "      - {rule: unique, field: a\n      - {rule: unique}\n":                                {":6:", "close the bracket"},
		head + "     - {rule: unique, field: a}\n\n# end\n":                                               {":6:", "indentation"},
		head + "\t- {rule: unique, field: a}\n":                                                           {":6:", "not tabs"},
		head + `      - {rule: matches_pattern, field: a, pattern: "\d"}`:                                 {":6:", "single quotes"},
		head + "      - {rule: matches_pattern, field: a, pattern: [a-z]}":                                {":6:", "single quotes"},
		head + "    files: newest":                                                                        {":6:", "files cannot be"},
		head + "# caf\xe9\n":                                                                              {":6:", "save the file as UTF-8"},
		head + "---\ncontainers: {}":                                                                      {":7:", "second YAML document"},
		head + "  orders: {}":                                                                             {":6:", "first on line 3"},
		head + "      - rule: matches_pattern\n        field: a\n        pattern: (?=a)":                  {":8:", "pattern"},
		head + "      - {name: a, rule: unique, field: a}\n      - {name: a, rule: not_null, field: a}":   {":7:", "already used on line 6"},
		head + "      - rule: not_null\n        field: a\n        filter: \"a = 1; DROP TABLE orders\"\n": {":8:", "filter"},
	} {
		_, err := Parse("c.yaml", []byte(text))
		if err == nil || !strings.Contains(err.Error(), "c.yaml"+want[0]) || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestAliasesAndMerges(t *testing.T) {
	file := parsed(t, `
anchors: {soft: &soft {severity: warn, field: x}}
containers:
  a: {checks: &shared [{<<: *soft, rule: not_null, field: id}]}
  b: {checks: *shared}`)
	if got := file.Containers[1].Checks[0].Spec; got.Field != "id" || got.Severity != rule.Warn {
		t.Errorf("got %+v", got)
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for name, text := range map[string]string{
		"aliases":   bomb,
		"long text": "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 100) + "]",
		"a cycle":   "a: &a [*a]",
		"depth":     strings.Repeat("[", 200) + strings.Repeat("]", 200),
		"values":    "[" + strings.Repeat("1,", yamldoc.MaxValues+1) + "]",
		"size":      strings.Repeat("#", yamldoc.MaxBytes+1),
	} {
		if _, err := Parse("c.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTemplateExpands(t *testing.T) {
	template := parsed(t, sample).Templates[0]
	fields := []Tagged{{Name: "Customer_ID"}, {Name: "amount"}}
	var got []string
	for _, check := range template.Expand(Tagged{Name: "stg_orders"}, fields) {
		got = append(got, check.String())
	}
	want := []string{"{name: Customer_ID_present, rule: not_null, field: Customer_ID}", "{rule: volumetric, min: 1}"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for _, other := range []string{"orders", "stg_orders_old"} {
		if checks := template.Expand(Tagged{Name: other}, fields); len(checks) > 0 {
			t.Errorf("%s got %v", other, checks)
		}
	}
}

func TestLoadTakesFoldersAndRefusesASharedID(t *testing.T) {
	folder := t.TempDir()
	write := func(name string) string {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("containers: {}"), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	first := write("a.yaml")
	for _, name := range []string{"sub/b.YML", ".git/c.yaml", "notes.txt"} {
		write(name)
	}
	if files, err := Load(folder, first); err != nil || len(files) != 2 || files[1].ID != "b" {
		t.Errorf("got %v, %v", files, err)
	}
	write("sub/a.yaml")
	if _, err := Load(folder); err == nil || !strings.Contains(err.Error(), `both have the id "a"`) {
		t.Errorf("got %v", err)
	}
}

func TestJSONSchemaIsCurrent(t *testing.T) {
	const path = "../../docs/checks.schema.json"
	want, err := JSONSchema()
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, want, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is stale (%v); run go test ./internal/checkfile -update", path, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("c.yaml", []byte(text))
		if err != nil {
			return
		}
		var out bytes.Buffer
		if err := Write(&out, file); err != nil {
			t.Fatal(err)
		}
		parsed(t, out.String())
	})
}

func TestTheManualsExamplesAreValid(t *testing.T) {
	manual, err := os.ReadFile("../../docs/checks-file.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := strings.Split(string(manual), "```yaml\nversion: 1\n")[1:]
	if len(blocks) == 0 {
		t.Fatal("the manual has no example")
	}
	for _, block := range blocks {
		example, _, _ := strings.Cut(block, "```")
		parsed(t, example)
	}
}
