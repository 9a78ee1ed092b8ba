package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/testengine"
)

// place is somewhere that tables are stored.
type place struct {
	name string
	host func(*testing.T, *local.Engine) host
	// notHeld names the cases whose rows it cannot hold, so that no other is passed over unseen.
	notHeld []string
}

const (
	misfitCase    = "values that are not of their field's type"
	zeroDateCase  = "the zero date"
	emptyTextCase = "the empty text is a value"
	nanCase       = "NaN and infinity"
	wideCase      = "numbers beyond a float"
	wideRefCase   = "quotients of aggregates"
	// farTimes is no case. It keeps the years 1000 and 9999 out of random tables.
	farTimes = "times centuries away"
)

func places() []place {
	return []place{
		{"parquet", fileHost(".parquet", isWellTyped, writeParquet), []string{misfitCase, zeroDateCase}},
		{"csv", fileHost(".csv", hasNoEmptyText, writeCSV), []string{emptyTextCase}},
		{"cached csv", cachedHost(fileHost(".csv", hasNoEmptyText, writeCSV)), []string{emptyTextCase}},
		{"sqlite", sqliteHost(), []string{nanCase, wideCase, wideRefCase}},
		{"duckdb", duckDBHost(), []string{misfitCase, zeroDateCase}},
		{"clickhouse", clickHouseHost, []string{misfitCase, zeroDateCase, farTimes}},
		{"postgres", postgresServer().host, []string{misfitCase, zeroDateCase}},
		{"mysql", mySQLServer(testengine.MySQL).host, []string{misfitCase, nanCase}},
		{"mariadb", mySQLServer(testengine.MariaDB).host, []string{misfitCase, nanCase}},
	}
}

func newEngine(t *testing.T) *local.Engine {
	engine := local.New(local.Options{TempDir: t.TempDir()})
	t.Cleanup(func() { engine.Close() })
	return engine
}

func suite(t *testing.T) []testCase {
	cases, err := loadSuite()
	sourcetest.Must(t, err)
	return cases
}

// hasQueries tells the cases that need an engine's own SQL, and all of their tables in that engine.
func hasQueries(c testCase) bool {
	return slices.ContainsFunc(c.Checks, func(check checkCase) bool {
		spec, _ := rule.Decode(check.Check)
		return spec.Query != ""
	})
}

func mustAgree(t *testing.T, results []Result, notHeld []string) {
	t.Helper()
	for _, result := range results {
		if result.Status == Differs || (result.Status == NotHeld) != slices.Contains(notHeld, result.Case) {
			t.Errorf("%s: %s\n\t%s: %s", result.Case, result.Subject, result.Status, result.Detail)
		}
	}
}

func runAll(t *testing.T, r runner, cases []testCase, notHeld []string) {
	t.Helper()
	for i := range cases {
		results, err := r.run(t.Context(), &cases[i])
		if err != nil {
			t.Errorf("%s: %v", cases[i].Name, err)
		}
		mustAgree(t, results, notHeld)
	}
}

func TestStoredTablesAgree(t *testing.T) {
	for _, p := range places() {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			engine := newEngine(t)
			runAll(t, runner{engine: p.name, host: p.host(t, engine), local: engine}, append(suite(t), largeValues(t)), p.notHeld)
		})
	}
}

// largeValues is a case that only a stored table can hold: texts that differ long after a sort key would end.
func largeValues(t *testing.T) testCase {
	long := strings.Repeat("x", 70_000)
	c := testCase{Name: "long text and JSON", table: table{Columns: []string{"body long", "doc json"}}}
	for _, row := range [][2]string{{"a", "[1]"}, {"b", "[2]"}, {"b", "[1]"}} {
		c.Cells = append(c.Cells, []rule.Scalar{{Text: long + row[0]}, {Text: row[1]}})
	}
	c.Checks = []checkCase{
		{Check: []byte(`{"rule": "unique", "field": "body"}`), Want: "fail 3/2", Rows: []int{2, 3}},
		{Check: []byte(`{"rule": "distinct_count", "field": "body", "min": 2, "max": 2}`), Want: "pass"},
		{Check: []byte(`{"rule": "matches_pattern", "field": "body", "pattern": "^x+a$"}`), Want: "fail 3/2", Rows: []int{2, 3}},
		{Check: []byte(`{"rule": "unique", "field": "doc"}`), Want: "fail 3/2", Rows: []int{1, 3}},
		{Check: []byte(`{"rule": "equal_to", "field": "doc", "value": "[1]"}`), Want: "fail 3/1", Rows: []int{2}},
	}
	sourcetest.Must(t, c.prepare())
	return c
}

func TestContainersInTwoDatastoresAgree(t *testing.T) {
	all := places()
	for i, p := range all {
		other := all[(i+1)%len(all)]
		t.Run(p.name+" against "+other.name, func(t *testing.T) {
			t.Parallel()
			engine := newEngine(t)
			compared := slices.DeleteFunc(suite(t), func(c testCase) bool { return c.Ref == nil || hasQueries(c) })
			runAll(t, runner{engine: p.name, host: p.host(t, engine), refHost: other.host(t, engine), local: engine}, compared, slices.Concat(p.notHeld, other.notHeld))
		})
	}
}

func TestVerifyAgreesAndWritesNothing(t *testing.T) {
	for name, s := range map[string]server{
		"postgres": postgresServer(), "mysql": mySQLServer(testengine.MySQL), "mariadb": mySQLServer(testengine.MariaDB),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			engine := newEngine(t)
			db, opened := s.open(t, engine)
			db.Exec(t, "CREATE TABLE theirs (n integer)")
			report, err := Verify(t.Context(), opened, engine, nil)
			sourcetest.Must(t, err)
			notHeld := []string{misfitCase, zeroDateCase}
			if name != "postgres" {
				notHeld = append(notHeld, nanCase)
			}
			mustAgree(t, report.Results, notHeld)
			sourcetest.Equal(t, report.Dialect, name)
			sourcetest.Equal(t, report.Containers, 1)
			sourcetest.Equal(t, len(sourcetest.List(t, opened)), 1)
			sourcetest.Equal(t, report.Count(Agrees), len(report.Results)-len(notHeld))
		})
	}
}

func TestEveryRuleHasPassingFailingAndEmptyCases(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range suite(t) {
		for _, check := range c.Checks {
			spec, err := rule.Decode(check.Check)
			sourcetest.Must(t, err)
			kind, _, _ := strings.Cut(check.Want, " ")
			if len(c.Rows) == 0 {
				kind = "empty"
			}
			seen[spec.Rule+" "+kind] = true
		}
	}
	for _, ruleType := range rule.Types() {
		if ruleType.Name == rule.LoadDrift { // it needs a history, and package load compares the engines' figures
			continue
		}
		for _, kind := range []string{"pass", "fail", "empty"} {
			if !seen[ruleType.Name+" "+kind] {
				t.Errorf("the rule %s has no %s case", ruleType.Name, kind)
			}
		}
	}
}

func TestAKnownGapFailsOnceItCloses(t *testing.T) {
	trial := &trial{runner: runner{engine: "odd"}, testCase: &testCase{}}
	known := gaps{"odd": "it rounds"}
	sourcetest.Equal(t, trial.result("check", "got 1", known).Status, KnownGap)
	sourcetest.Equal(t, trial.result("check", "", known).Status, Differs)
	sourcetest.Equal(t, trial.result("check", "got 1", gaps{"other": "it rounds"}).Status, Differs)
}
