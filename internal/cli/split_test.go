package cli

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/testengine"
)

// order is a generated row of the table t. A nil cell is NULL.
type order [5]*string

const (
	seqCell = iota
	idCell
	parentCell
	amountCell
	noteCell
)

const orderColumns = "seq INTEGER, id INTEGER, parent INTEGER, amount DECIMAL(9, 2), note TEXT"

func orderFields() []string { return []string{"seq", "id", "parent", "amount", "note"} }

func (o order) String() string {
	text, _ := json.Marshal(o) // strings always marshal
	return string(text)
}

func (o order) number(cell int) (n float64, isNumber bool) {
	if o[cell] == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(*o[cell], 64)
	return n, err == nil
}

// rowCheck is a check with its meaning in Go.
type rowCheck struct {
	name, spec string
	fails      func(o order, all []order) bool
	isWarning  bool
}

func rowChecks() []rowCheck {
	return []rowCheck{
		{name: "present", spec: "rule: not_null, field: parent", fails: func(o order, _ []order) bool { return o[parentCell] == nil }},
		{name: "positive", spec: "rule: positive, field: amount, filter: id > 20", fails: func(o order, _ []order) bool {
			id, _ := o.number(idCell)
			amount, _ := o.number(amountCell)
			return id > 20 && o[amountCell] != nil && amount <= 0
		}},
		{name: "tolerant", spec: "rule: max_value, field: id, value: 110, coverage: 0.01", fails: func(o order, _ []order) bool {
			id, _ := o.number(idCell)
			return id > 110
		}},
		{name: "once", spec: "rule: unique, field: id", fails: func(o order, all []order) bool {
			return len(slices.DeleteFunc(slices.Clone(all), func(other order) bool { return *other[idCell] != *o[idCell] })) > 1
		}},
		{name: "known", spec: "rule: exists_in, field: parent, ref: {container: parents, field: id}", fails: func(o order, _ []order) bool {
			parent, _ := o.number(parentCell)
			return parent > 8
		}},
		// The engines cannot spell this rule, and no note is a card number.
		{name: "card", spec: "rule: is_credit_card, field: note, filter: id < 15", fails: func(o order, _ []order) bool {
			id, _ := o.number(idCell)
			return id < 15 && o[noteCell] != nil
		}},
	}
}

// splitCase is one random table with its checks, in one kind of source.
type splitCase struct {
	t            *testing.T
	random       *rand.Rand
	kind, dir    string
	target       string
	server, duck *sql.DB
	rows         []order
	checks       []rowCheck
	// brokenLines counts those of the file as it was last written.
	brokenLines int
}

// TestEveryRowLandsInExactlyOneFile holds the two files against the checks' meanings, worked out in Go.
func TestEveryRowLandsInExactlyOneFile(t *testing.T) {
	for _, kind := range []string{"csv", "jsonl", "json", "parquet", "postgres"} {
		for seed := range 6 {
			t.Run(fmt.Sprint(kind, seed), func(t *testing.T) {
				t.Parallel()
				c := newSplitCase(t, kind, seed)
				c.addRows(40)
				switch seed % 3 {
				case 0:
					c.scan(c.rows)
				case 1:
					c.scan(c.rows[:25], "--limit", "25")
				default:
					c.scan(c.rows, "--incremental")
					c.scan(nil, "--incremental")
					c.addRows(20)
					c.scan(c.rows[40:], "--incremental")
					// A new check reads every row, so the others must judge them all again.
					c.checks = append(c.checks, rowCheck{name: "added", spec: "rule: not_null, field: seq", fails: func(order, []order) bool { return false }})
					c.scan(c.rows, "--incremental")
				}
			})
		}
	}
}

func newSplitCase(t *testing.T, kind string, seed int) *splitCase {
	c := &splitCase{t: t, kind: kind, dir: t.TempDir(), target: "data", random: rand.New(rand.NewPCG(uint64(seed), uint64(len(kind))))}
	var err error
	c.duck, err = sql.Open("duckdb", "?autoinstall_known_extensions=false&threads=1")
	sourcetest.Must(t, err)
	t.Cleanup(func() { c.duck.Close() })
	c.server = c.duck
	if kind == "postgres" {
		database := testengine.Postgres(t)
		c.server, c.target = database.DB, database.URL
	}
	c.exec("CREATE TABLE t (" + orderColumns + "); CREATE TABLE parents AS SELECT n AS id FROM generate_series(1, 8) AS g(n)")
	sourcetest.Must(t, os.Mkdir(filepath.Join(c.dir, "data"), 0o700))
	c.write("data/parents.csv", "id\n1\n2\n3\n4\n5\n6\n7\n8\n")
	for i, check := range rowChecks() {
		check.isWarning = c.random.IntN(5) == 0
		if seed > 0 && (i == 0 || c.random.IntN(5) > 0) { // the first case has no row check at all
			c.checks = append(c.checks, check)
		}
	}
	return c
}

func (c *splitCase) exec(statement string, args ...any) {
	_, err := c.server.Exec(statement, args...)
	sourcetest.Must(c.t, err)
}

func (c *splitCase) write(name, text string) {
	sourcetest.Must(c.t, os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o600))
}

func (c *splitCase) addRows(count int) {
	isText := c.kind != "parquet" && c.kind != "postgres"
	notes := []string{"007", "=1+1", "", " padded ", "N/A", "a,b", `say "hi"`, "two\nlines", "é"}
	orNull := func(text string) *string { return []*string{&text, nil}[c.random.IntN(10)/9] }
	for i := range count {
		row := order{
			new(strconv.Itoa(len(c.rows) + 1)), new(strconv.Itoa(c.random.IntN(120))), orNull(strconv.Itoa(1 + c.random.IntN(9))),
			orNull(fmt.Sprintf("%d.50", c.random.IntN(30)-3)), orNull(notes[c.random.IntN(len(notes))]),
		}
		switch {
		case i%10 == 2:
			row = c.rows[len(c.rows)-1] // a twin
		case i == 7 && isText:
			row[amountCell] = new("lots")
		case c.kind == "csv" && row[noteCell] != nil && *row[noteCell] == "":
			row[idCell] = new("77") // checks take a pair of quotes for NULL, so the one on notes must leave it out
		}
		c.rows = append(c.rows, row)
		if !isText {
			c.exec("INSERT INTO t VALUES ($1, $2, $3, $4, $5)", lists.Map(row[:], cellArgument)...)
		}
	}
	switch c.kind {
	case "postgres":
	case "parquet":
		c.exec("COPY t TO '" + filepath.Join(c.dir, "data", "t.parquet") + "'")
	default:
		c.write("data/t."+c.kind, c.text())
	}
}

func cellArgument(cell *string) any {
	if cell == nil {
		return nil
	}
	return *cell
}

// text spells the rows as a file of text, with one broken line after the tenth.
func (c *splitCase) text() string {
	lines := lists.Map(c.rows, func(row order) string {
		cells := make([]string, len(row))
		for i, cell := range row {
			_, isNumber := row.number(i)
			quoted, _ := json.Marshal(cell) // a string always marshals
			switch {
			case isNumber && i != noteCell:
				cells[i] = *cell
			case c.kind != "csv":
				cells[i] = string(quoted)
			case cell != nil:
				cells[i] = `"` + strings.ReplaceAll(*cell, `"`, `""`) + `"`
			}
			if c.kind != "csv" {
				cells[i] = strconv.Quote(orderFields()[i]) + ":" + cells[i]
			}
		}
		if c.kind == "csv" {
			return strings.Join(cells, ",")
		}
		return "{" + strings.Join(cells, ",") + "}"
	})
	lines, c.brokenLines = slices.Insert(lines, 10, brokenLine), 1
	switch c.kind {
	case "csv":
		lines = slices.Insert(lines, 0, strings.Join(orderFields(), ","))
	case "json":
		return "[" + strings.Join(lines, ",") + "]"
	}
	return strings.Join(lines, "\n") + "\n"
}

const brokenLine = "[1,2]"

// scan runs the checks, and expects the two files to hold exactly the input.
func (c *splitCase) scan(input []order, flags ...string) {
	c.t.Helper()
	checks := "version: 1\ncontainers:\n  t:\n    key: [seq]\n    checks:\n      - {name: large, rule: volumetric, measure: rows, min: 1000}\n"
	for _, check := range c.checks {
		checks += fmt.Sprintf("      - {name: %s, %s, severity: %s}\n", check.name, check.spec, map[bool]string{true: "warn", false: "error"}[check.isWarning])
	}
	if c.kind == "postgres" {
		checks += "    incremental: seq\n"
	} else if len(input) > 0 && slices.Contains(flags, "--incremental") {
		input = c.rows // a file that has changed is read whole
	}
	c.write("checks.yaml", checks)
	format := []string{"csv", "parquet"}[c.random.IntN(2)]
	c.assay(append([]string{"scan", c.target, "--checks", "checks.yaml", "--profile", "off",
		"--failed-rows", "out", "--passed-rows", "out", "--passed-rows-format", format}, flags...)...)

	passed, failed := c.expect(input)
	from := "'" + filepath.Join(c.dir, "out", "t.passed."+format) + "'"
	if format == "csv" {
		from = "read_csv(" + from + ", header = true, all_varchar = true, allow_quoted_nulls = false)"
	}
	got := c.read("SELECT to_json([seq::TEXT, id::TEXT, parent::TEXT, amount::TEXT, note])::TEXT FROM " + from)
	if c.kind == "postgres" || c.kind == "json" { // neither a table nor the records of one line keep an order
		slices.Sort(got)
		slices.Sort(passed)
	}
	sourcetest.Equal(c.t, got, passed)

	got = nil
	if path := filepath.Join(c.dir, "out", "t.failed.parquet"); len(failed) > 0 || fileExists(path) {
		reasons := "seq || ' ' || array_to_string(list_sort(_failed_checks), ' ')"
		if c.brokenLines > 0 {
			reasons = "coalesce(_broken_line, " + reasons + ")"
		}
		got = c.read("SELECT " + reasons + " FROM '" + path + "'")
	}
	sourcetest.Equal(c.t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(failed)))
}

func (c *splitCase) expect(input []order) (passed, failed []string) {
	for _, row := range input {
		var names []string
		isHeld := false
		for _, check := range c.checks {
			if check.fails(row, c.rows) {
				names, isHeld = append(names, check.name), isHeld || !check.isWarning
			}
		}
		if slices.Sort(names); isHeld {
			failed = append(failed, *row[seqCell]+" "+strings.Join(names, " "))
		} else {
			passed = append(passed, row.String())
		}
	}
	if len(input) > 0 && c.brokenLines > 0 {
		failed = append(failed, brokenLine)
	}
	return passed, failed
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (c *splitCase) read(query string) (texts []string) {
	rows, err := c.duck.Query(query)
	sourcetest.Must(c.t, err)
	defer rows.Close()
	for rows.Next() {
		var text string
		sourcetest.Must(c.t, rows.Scan(&text))
		texts = append(texts, text)
	}
	sourcetest.Must(c.t, rows.Err())
	return texts
}

// TestPassedParquetKeepsItsTypes compares a file of nested and narrow types with its passed rows.
func TestPassedParquetKeepsItsTypes(t *testing.T) {
	t.Parallel()
	c := newSplitCase(t, "parquet", 0)
	input, output := filepath.Join(c.dir, "data", "t.parquet"), filepath.Join(c.dir, "out", "t.passed.parquet")
	c.exec(`COPY (SELECT n::TINYINT AS id, 1.1::FLOAT AS ratio, {'a': n, 'b': ['x', NULL]} AS nested, MAP {'k': 1.50} AS pairs,
		'\xFF'::BLOB AS bytes, TIMESTAMP_NS '2026-01-01 00:00:00.000000001' AS moment, INTERVAL 1 DAY AS span, uuid() AS tag
		FROM range(5) AS r(n)) TO '` + input + "'")
	c.write("checks.yaml", "version: 1\ncontainers:\n  t:\n    checks:\n      - {rule: positive, field: nested.a}\n")
	c.assay("scan", "data", "--checks", "checks.yaml", "--passed-rows", "out", "--failed-rows", "out")
	for _, query := range []string{"SELECT t::TEXT FROM '%s' t WHERE id > 0", "SELECT typeof(t) FROM '%s' t LIMIT 1"} {
		sourcetest.Equal(t, c.read(fmt.Sprintf(query, output)), c.read(fmt.Sprintf(query, input)))
	}
	sourcetest.Equal(t, c.read("SELECT count(*)::TEXT FROM '"+output+"'"), []string{"4"})
}

// assay runs a scan in which some check fails.
func (c *splitCase) assay(args ...string) {
	c.t.Helper()
	command := exec.Command("assay", args...)
	command.Dir, command.Env = c.dir, append(os.Environ(), "ASSAY_HOME="+filepath.Join(c.dir, "home"))
	if printed, err := command.CombinedOutput(); command.ProcessState.ExitCode() != 1 {
		c.t.Fatalf("%v\n%s", err, printed)
	}
}
