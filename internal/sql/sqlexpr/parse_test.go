package sqlexpr

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// testScope has a field of each common type. The field qty is a text file's, and blank has no type yet.
func testScope() Scope {
	types := map[string]schema.Type{
		"n": schema.Integer, "d": schema.Decimal, "f": schema.Float, "s": schema.Text, "ok": schema.Boolean, "doc": schema.JSON,
		"day": schema.Date, "at": schema.Timestamp, "instant": schema.TimestampTZ, "qty": schema.Integer, "blank": schema.Text,
	}
	return Scope{
		Now: time.Date(2026, 3, 31, 20, 0, 0, 0, time.UTC), Zone: time.FixedZone("east", 9*60*60),
		Vars: map[string]schema.Value{"least": schema.TextValue("5"), "region": schema.TextValue("x' OR 'y")},
		Field: func(name string) (Operand, error) {
			of, ok := types[name]
			if !ok {
				return Operand{}, problem.New(problem.NotFound, "there is no field %q", name)
			}
			operand := ColumnOperand(schema.Field{Name: name, Type: of, Untyped: name == "blank"})
			if name == "qty" {
				operand.Written, operand.Fits = Column{Name: "qty as written", Of: schema.Text}, Column{Name: "qty fits", Of: schema.Boolean}
			}
			return operand, nil
		},
	}
}

func condition(text string) (Bound, error) {
	parsed, err := Parse(text)
	if err != nil {
		return Bound{}, err
	}
	return parsed.Condition(testScope())
}

func mustBind(t *testing.T, text string) Bound {
	t.Helper()
	bound, err := condition(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return bound
}

func TestSpellingsOfOneMeaning(t *testing.T) {
	for text, same := range map[string]string{
		"NOT n = 1 OR ok AND n != 2":                   "(NOT (n = 1)) OR (ok AND (n <> 2))",
		"n - 1 - 2 * -d > 0":                           "((n - 1) - (2 * (-d))) > 0",
		"n not between 1 And 2 -- why":                 "NOT (n >= 1 AND /* and */ n <= 2)",
		"`s` == \"s\"":                                 "s = s",
		"n > 1e3 + 1 / 4":                              "n > 1000.25",
		"n >= ${least}":                                "n >= 5",
		"s = ${region} OR s = 'in ${least}'":           "s = 'x'' OR ''y' OR s = 'in 5'",
		"s::integer = 1":                               "CAST(s AS bigint) = 1",
		"CASE n WHEN 1 THEN ok END":                    "CASE WHEN n = 1 THEN ok END",
		"s LIKE 'a%%'":                                 "starts_with(s, 'a')",
		"day = current_date":                           "day = DATE '2026-04-01'",
		"at > now() - INTERVAL 2 HOURS":                "at > '2026-04-01 03:00'",
		"instant > '2026-01-01'":                       "instant > '2025-12-31T15:00:00Z'",
		"day > DATE '2026-03-31' - INTERVAL '1 month'": "day > '2026-02-28'",
		"at + 3 * INTERVAL '0.5 days' > at":            "at + INTERVAL '36' HOUR > at",
		"day > current_date - ${least}":                "day > '2026-03-27'",
		"ok = 1":                                       "ok = TRUE",
	} {
		if got, want := mustBind(t, text), mustBind(t, same); !Equal(got.Expr, want.Expr) {
			t.Errorf("%s\n got %v\nwant %v", text, got.Expr, want.Expr)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, message := range map[string]string{
		"":                                 "at character 1: expected a field or a value, found the end",
		"é = 1; DROP TABLE t":              "at character 6: ';' has no meaning here; write one expression",
		"n = 1) OR (1 = 1":                 `at character 6: expected an operator or the end, found ")"; balance the brackets`,
		"(n = 1":                           `at character 7: expected ")", found the end`,
		"unit price > 0":                   "put a name with spaces in double quotes",
		"s = 'a":                           "at character 5: a ' is never closed",
		"s = ‘a’":                          "use straight quotes",
		"ok && ok":                         "write AND, OR and NOT as words",
		"n /* why":                         "a comment is never closed",
		"2nd > 1":                          `"2nd" is not a number`,
		"lngth(s) > 1":                     "at character 1: there is no function lngth; did you mean length?",
		"round() > 1":                      "write round(number, [places])",
		"n IN (SELECT 1)":                  "cannot hold a query",
		"CAST(s AS intger) > 1":            `did you mean "integer"?`,
		`s = "paid"`:                       "text goes in single quotes",
		"s = 5":                            "at character 3: text cannot be compared with a number",
		"n = 'x'":                          `"x" is not a number`,
		"day > '2026-02-30'":               "is not a date; write it like 2026-01-31",
		"qty = '1x'":                       "is not a number",
		"s + 1 > 0":                        `expected a number, found the field "s", which is text`,
		"n + 1":                            "expected a condition, found a number",
		"n = NULL":                         "write IS NULL",
		"n NOT IN (1, NULL)":               "NULL in a list",
		"n / 0 > 1":                        "at character 3: division by zero",
		"sum(n) > 1":                       "the aggregate sum cannot be used here",
		"s LIKE s":                         "must be a constant",
		"regexp_like(s, '(?=a)')":          "RE2",
		"n > ${lest}":                      "did you mean ${least}?",
		"s = '${nothing}'":                 "--var nothing=VALUE",
		"at + 1 > at":                      "constant INTERVAL",
		"at - at > 3":                      "expected a length of time",
		"at - at > INTERVAL '1 month'":     "no fixed length",
		"at > at + INTERVAL '1 fortnight'": "not a length of time",
		"substr(s, -1) = 'a'":              "from 1 to",
		"coalesce(n, s) = 1":               "like the values beside it",
		"CAST(day AS integer) > 1":         "cannot be cast",

		strings.Repeat("(", 5000):                                        "nests more than 100 deep",
		strings.Repeat("NOT ", 5000):                                     "nests more than 100 deep",
		"1" + strings.Repeat("+n", 5000):                                 "nests more than 100 deep",
		strings.Repeat(" ", MaxLength+1):                                 "longer than 64 KB",
		strings.Repeat("nullif(", 60) + "n" + strings.Repeat(", 1)", 60): "too large",
		strings.Repeat("CASE ", 60) + "n" + strings.Repeat(" WHEN 1 THEN 1 WHEN 2 THEN 2 END", 60): "nests more than",
		strings.Repeat("CASE ", 40) + "n" + strings.Repeat(" WHEN 1 THEN 1 WHEN 2 THEN 2 END", 40): "too large",
	} {
		_, err := condition(text)
		if err == nil || !strings.Contains(err.Error(), message) || problem.CodeOf(err) == problem.Internal {
			t.Errorf("%.60s: got %v, want %q", text, err, message)
		}
	}
}

func TestLongFlatExpressionsAreTaken(t *testing.T) {
	list := mustBind(t, "n IN (0"+strings.Repeat(", 12345", 9000)+")").Expr.(In)
	chain := mustBind(t, "ok"+strings.Repeat(" OR n = 1", 7000)).Expr.(Call)
	if len(list.List) != 9001 || len(chain.Args) != 7001 {
		t.Errorf("got %d values and %d conditions", len(list.List), len(chain.Args))
	}
}

func TestAMisfitCountsOnlyWhereItIsReadAsTyped(t *testing.T) {
	for text, typed := range map[string]bool{
		"qty > 0": true, "coalesce(qty, 0) = 0": true, "qty + 1 IS NULL": true, "qty IN (1, 'n/a')": true, "blank > 0": true,
		"qty IS NULL": false, "length(qty) < 3": false, "qty LIKE '1%'": false, "qty <> 'n/a'": false, "fits(qty)": false,
		"CAST(qty AS text) = '1'": false, "n > 0": false, "blank = 'a'": false,
	} {
		if got := mustBind(t, text).Fits != nil; got != typed {
			t.Errorf("%s: reads a typed value: %v, want %v", text, got, typed)
		}
	}
}

func TestWhatAnExpressionReads(t *testing.T) {
	parsed, err := Parse(`sum(address.city + "a"."b c") FILTER (WHERE end > ${x} AND date < '${y}') + max(address.city)`)
	if err != nil {
		t.Fatal(err)
	}
	if fields := parsed.Fields(); !slices.Equal(fields, []string{"address.city", "a.b c", "end", "date"}) {
		t.Errorf("fields: %q", fields)
	}
	if vars := parsed.Vars(); !slices.Equal(vars, []string{"x", "y"}) || parsed.UsesNow() {
		t.Errorf("variables: %q; uses now: %v", vars, parsed.UsesNow())
	}
	if parsed, _ = Parse("day < current_date"); !parsed.UsesNow() {
		t.Error("current_date does not count as now")
	}
}

func TestAnAggregateHasNoBareField(t *testing.T) {
	for text, message := range map[string]string{"sum(n) + d": "outside an aggregate", "sum(max(n))": "cannot be used here"} {
		parsed, _ := Parse(text)
		if _, err := parsed.Aggregate(testScope()); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestCoerce(t *testing.T) {
	for _, c := range []struct {
		text string
		to   schema.Type
		want schema.Value
	}{
		{" 1.50 ", schema.Integer, schema.Value{Type: schema.Decimal, Text: "1.5"}},
		{"010", schema.Integer, schema.IntValue(10)},
		{"9007199254740993", schema.Decimal, schema.IntValue(9007199254740993)},
		{"-inf", schema.Float, schema.Value{Type: schema.Float, Text: schema.NegInfinity}},
		{"2026-01-31 00:00", schema.Date, schema.Value{Type: schema.Date, Text: "2026-01-31"}},
		{"2026-01-31T16:00:00Z", schema.Date, schema.Value{Type: schema.Timestamp, Text: "2026-02-01 01:00:00"}},
		{"2026-01-31", schema.TimestampTZ, schema.Value{Type: schema.TimestampTZ, Text: "2026-01-30 15:00:00Z"}},
		{"Yes", schema.Boolean, schema.BoolValue(true)},
		{" 1", schema.JSON, schema.TextValue(" 1")},
		{"0x10", schema.Integer, schema.Value{}}, {"1/2", schema.Decimal, schema.Value{}}, {"1e99999", schema.Decimal, schema.Value{}},
		{"31/01/2026", schema.Date, schema.Value{}}, {"", schema.Float, schema.Value{}},
	} {
		if got, err := Coerce(c.text, c.to, testScope().Zone); got != c.want || (err != nil) != c.want.IsNull() {
			t.Errorf("%q as %s: got %v, %v; want %v", c.text, c.to, got, err, c.want)
		}
	}
}

func TestTheGrammarOfDatesIsTheCalendar(t *testing.T) {
	isDate := regexp.MustCompile(whole(castGrammar(schema.Date)))
	for _, year := range []string{"0001", "0004", "1900", "2000", "2023", "2024", "2100", "9996"} {
		for monthDay := range 1340 {
			text := fmt.Sprintf("%s-%02d-%02d", year, monthDay/100, monthDay%100)
			if _, err := time.Parse(time.DateOnly, text); isDate.MatchString(text) != (err == nil) {
				t.Errorf("%s: the calendar says %v", text, err)
			}
		}
	}
}

// FuzzParse holds that any text gives a well-formed tree, or an error meant for people.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"n BETWEEN 1 AND 2 AND s NOT ILIKE 'a!%' ESCAPE '!'", "sum(DISTINCT qty) FILTER (WHERE ok) / count(*)",
		"extract(epoch FROM at - day) > 1 IS NOT TRUE", "CASE blank WHEN 1 THEN NULL ELSE doc END::decimal(5, 2)",
		"date_trunc('week', instant + INTERVAL ${least} DAY) - 1", "substring(s FROM n FOR 2) || position('a' IN s)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			mustBeForPeople(t, err)
			return
		}
		parsed.Fields()
		for _, bind := range []func(Scope) (Bound, error){parsed.Condition, parsed.Value, parsed.Aggregate} {
			if bound, err := bind(testScope()); err != nil {
				mustBeForPeople(t, err)
			} else {
				Walk(bound.Expr, func(e Expr) {
					if e.Type() == "" {
						t.Fatalf("%#v has no type", e)
					}
				})
			}
		}
	})
}

func mustBeForPeople(t *testing.T, err error) {
	if problem.CodeOf(err) == problem.Internal {
		t.Fatalf("%v is not classed", err)
	}
}

func TestTheManualNamesEveryFunctionAndType(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.AppendSeq(typeNames(), maps.Keys(functions())) {
		if !regexp.MustCompile("`" + name + "[`(]").Match(manual) {
			t.Errorf("it lacks %s", name)
		}
	}
}
