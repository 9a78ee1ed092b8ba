package profile_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/mysql"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/testengine"
)

func field(t *testing.T, p profile.Profile, name string) profile.Field {
	t.Helper()
	f, ok := p.Field(name)
	if !ok || f.Error != "" {
		t.Fatalf("field %s: found %v, error %q", name, ok, f.Error)
	}
	return f
}

func stored(t *testing.T, p profile.Profile) string {
	t.Helper()
	encoded, err := json.Marshal(p)
	sourcetest.Must(t, err)
	return string(encoded)
}

func counts(list []profile.Count) string {
	var texts []string
	for _, count := range list {
		texts = append(texts, fmt.Sprintf("%s=%d", count.Value, count.Rows))
	}
	return strings.Join(texts, ", ")
}

func binned(f profile.Field) (rows int64) {
	for _, bin := range f.Histogram {
		rows += bin.Rows
	}
	return rows
}

func onPostgres(t *testing.T, setup string) *profiletest.Datastore {
	t.Helper()
	db := testengine.Postgres(t)
	db.Exec(t, setup)
	return profiletest.Open(t, postgres.Connector, db.URL)
}

func TestFiguresAgreeOnEveryEngine(t *testing.T) {
	table := profiletest.Table{
		Name:    "Line Items",
		Columns: []string{"group text", "unit price decimal(10,2)", "ship.city text", "Qty bigint", "day date"},
		Rows: [][]string{
			{"a", "1.50", "Rome", "1", "2026-01-01"},
			{"A", "2.50", "Rome", "2", "2026-01-03"},
			{"a", "3.50", "Köln 1", "3", "2026-01-05"},
			{"\t", "4.50", "", "10", ""},
			{"", "", "Rome", "", "2026-01-07"},
		},
	}
	profiletest.OnEveryEngine(t, table, func(t *testing.T, d *profiletest.Datastore) {
		p := d.Profile("Line Items").Profile
		sourcetest.Equal(t, d.Queries, 2)
		sourcetest.Equal(t, p.Rows, 5)
		for _, f := range p.Fields {
			sourcetest.Equal(t, fmt.Sprint(f.Name, f.Nulls, f.Approximate, f.Error), fmt.Sprint(f.Name, int64(1), []string{}, ""))
		}
		group, city, qty, day := field(t, p, "group"), field(t, p, "ship.city"), field(t, p, "Qty"), field(t, p, "day")
		sourcetest.Equal(t, fmt.Sprint(group.Distinct, group.Blanks, group.Max), "3 1 a")
		sourcetest.Equal(t, counts(city.Common), "Rome=3, Köln 1=1")
		sourcetest.Equal(t, counts(city.Shapes), "Aaaa=3, Aaaa 9=1")
		sourcetest.Equal(t, *city.Lengths, profile.Lengths{Min: 4, Max: 6, Mean: 4.5})
		sourcetest.Equal(t, fmt.Sprint(qty.Min, qty.Q1, qty.Median, qty.Q3, qty.Max, qty.Mean), "1 1.75 2.5 4.75 10 4")
		if deviation, _ := qty.Deviation.Float(); math.Abs(deviation-4.0825) > 1e-3 {
			t.Errorf("deviation %v", deviation)
		}
		sourcetest.Equal(t, fmt.Sprint(len(qty.Histogram), binned(qty), qty.Histogram[9].Rows), "10 4 1")
		sourcetest.Equal(t, fmt.Sprint(day.Min, day.Median, day.Max, binned(day)), "2026-01-01 2026-01-04 2026-01-07 4")
	})
}

func TestEmptyTable(t *testing.T) {
	profiletest.OnEveryEngine(t, profiletest.Table{Name: "t", Columns: []string{"a bigint", "b text"}}, func(t *testing.T, d *profiletest.Datastore) {
		p := d.Profile("t").Profile
		sourcetest.Equal(t, fmt.Sprint(p.Rows, field(t, p, "a").Min, field(t, p, "b").Distinct), "0 NULL 0")
	})
}

func TestHugeNumbersStayExact(t *testing.T) {
	row := []string{"9000000000000000000", "100000000000000000000.01"}
	table := profiletest.Table{Name: "t", Columns: []string{"a bigint", "b decimal(30,2)"}, Rows: [][]string{row, row}}
	profiletest.OnEveryEngine(t, table, func(t *testing.T, d *profiletest.Datastore) {
		p := d.Profile("t").Profile
		sourcetest.Equal(t, []string{field(t, p, "a").Max.Text, field(t, p, "b").Max.Text}, row)
		sourcetest.Equal(t, field(t, p, "a").Mean.Text, "9e+18")
	})
}

func TestOddTypesOfPostgres(t *testing.T) {
	p := onPostgres(t, `
		CREATE TABLE t (f float8, n numeric, huge float8, j json, list int[], b bytea, ok boolean, u uuid, at timestamptz, clock time, gap interval, spot point);
		INSERT INTO t (f, n, huge) VALUES ('NaN', 'NaN', 1e308), ('Infinity', 2, -1e308), ('-Infinity', 4, 1e308);
		INSERT INTO t VALUES (1, NULL, NULL, '{"a": 1}', '{1,2}', '\xFF00FE', true, gen_random_uuid(), 'infinity', '10:30', '1 day', '(1,2)');
		INSERT INTO t (j) VALUES ('{"a": 1}')`).Profile("t").Profile
	f, n := field(t, p, "f"), field(t, p, "n")
	sourcetest.Equal(t, fmt.Sprint(f.Nulls, f.NonFinite, f.Distinct, f.Min, f.Max, f.Mean, binned(f)), "1 3 4 -Infinity Infinity 1 1")
	sourcetest.Equal(t, fmt.Sprint(n.NonFinite, n.Max, n.Mean), "1 4 3")
	sourcetest.Equal(t, binned(field(t, p, "huge")), 3)
	sourcetest.Equal(t, counts(field(t, p, "j").Common), `{"a": 1}=2`)
	for _, name := range []string{"list", "b", "ok", "u", "at", "clock", "gap", "spot"} {
		sourcetest.Equal(t, fmt.Sprint(name, field(t, p, name).Nulls, field(t, p, name).Distinct), fmt.Sprint(name, 4, 1))
	}
	var back profile.Profile
	sourcetest.Must(t, json.Unmarshal([]byte(stored(t, p)), &back))
	sourcetest.Equal(t, back, p)
}

func TestZeroDateOfMySQL(t *testing.T) {
	db := testengine.MySQL(t)
	db.Exec(t, `SET sql_mode = ''; CREATE TABLE t (at datetime, f double, j json, b blob);
		INSERT INTO t VALUES ('2026-01-01 10:00:00', 1.5, '[1]', x'FF00FE'), ('0000-00-00 00:00:00', 2.5, NULL, NULL), (NULL, NULL, NULL, NULL)`)
	p := profiletest.Open(t, mysql.Connector, db.URL).Profile("t").Profile
	at := field(t, p, "at")
	sourcetest.Equal(t, fmt.Sprint(p.Rows, at.Nulls, at.Misfits, at.Distinct, at.Min), "3 1 1 2 2026-01-01 10:00:00")
	sourcetest.Equal(t, fmt.Sprint(field(t, p, "f").Median, field(t, p, "j").Distinct, field(t, p, "b").Distinct), "2 1 1")
}

func TestUnreadableFieldCostsOnlyItself(t *testing.T) {
	p := onPostgres(t, `CREATE TABLE raw (s text); INSERT INTO raw VALUES ('1'), ('al@b.org');
		CREATE VIEW v AS SELECT s::int AS n, length(s) AS size FROM raw`).Profile("v").Profile
	sourcetest.Equal(t, field(t, p, "size").Max.Text, "8")
	if n, _ := p.Field("n"); !strings.Contains(n.Error, "aa@a.aaa") {
		t.Errorf("the error was %q", n.Error)
	}
}

func TestLargeTableIsSampled(t *testing.T) {
	// An estimate of the rows would save a query.
	d := onPostgres(t, `CREATE TABLE t WITH (autovacuum_enabled = false) AS
		SELECT i AS id, i % 4 AS kind, i / 5 AS fifth, 'n' || i % 3000 AS name, i % 2 AS a, i % 2 AS b, i % 2 AS c,
		i % 2 AS d, i % 2 AS e, i % 2 AS f, i % 2 AS g FROM generate_series(1, 200000) i`)
	result := d.Profile("t")
	sourcetest.Equal(t, d.Queries, 3)
	if result.Sample.Whole || result.Sample.Rows > 25_000 {
		t.Errorf("the sample has %d rows", result.Sample.Rows)
	}
	near := func(what string, got, want float64) {
		if math.Abs(got-want) > 0.04*want {
			t.Errorf("%s is %v, want about %v", what, got, want)
		}
	}
	id, kind := field(t, result.Profile, "id"), field(t, result.Profile, "kind")
	median, _ := id.Median.Float()
	near("the median", median, 100_000)
	near("the distinct ids", float64(id.Distinct), 200_000)
	near("the distinct fifths", float64(field(t, result.Profile, "fifth").Distinct), 40_000)
	near("the commonest kind", float64(kind.Common[0].Rows), 50_000)
	sourcetest.Equal(t, fmt.Sprint(id.Max, id.Mean, binned(id), id.Common, id.Approximate), "200000 100000.5 200000 [] [distinct quartiles histogram]")
	name := field(t, result.Profile, "name")
	sourcetest.Equal(t, fmt.Sprint(name.Distinct, name.IsApproximate(profile.Distinct), name.IsApproximate(profile.Shapes)), "3000 false true")
}

func TestVeryWideTable(t *testing.T) {
	var columns []string
	for i := range 1500 {
		columns = append(columns, fmt.Sprintf("(i + %d)::smallint AS c%[1]d", i))
	}
	d := onPostgres(t, "CREATE TABLE t AS SELECT "+strings.Join(columns, ", ")+" FROM generate_series(1, 3) i")
	last := field(t, d.Profile("t").Profile, "c1499")
	sourcetest.Equal(t, fmt.Sprint(last.Min, last.Median, last.Distinct), "1500 1501 3")
	if d.Queries > 15 {
		t.Errorf("%d queries", d.Queries)
	}
}

func TestMasking(t *testing.T) {
	d := onPostgres(t, `CREATE TABLE t AS SELECT 'kim' || i || '@mail.org' AS contact, 4111111111111111 AS pan, '078-05-1120' AS tin, 73519 AS pay,
		'Quentin' AS name, 'call kim@mail.org' AS note, repeat('x', 990) || ' kim@mail.org' AS essay, 'help@shop.org' AS desk,
		CASE i WHEN 1 THEN 4111111111111111 ELSE i END AS mixed FROM generate_series(1, 3) i`)
	d.Mask = mask.New(mask.Policy{Masked: []string{"pay"}, Unmasked: []string{"desk"}})
	result := d.Profile("t")
	p := result.Profile
	sourcetest.Equal(t, fmt.Sprint([]mask.Kind{field(t, p, "contact").Personal, field(t, p, "pan").Personal, field(t, p, "tin").Personal}), "[email credit-card ssn]")
	sourcetest.Equal(t, result.Request.Target.Mask.Masked("contact"), true)
	sourcetest.Equal(t, counts(field(t, p, "note").Common), "call aaa@aaaa.aaa=3")
	sourcetest.Equal(t, field(t, p, "desk").Max.Text, "help@shop.org")
	later := p.Masked(mask.New(mask.Policy{Masked: []string{"name"}}))
	for _, secret := range []string{"kim", "4111", "4.111", "078-", "73519", "Quentin"} {
		if strings.Contains(stored(t, later), secret) {
			t.Errorf("%s is in %s", secret, stored(t, later))
		}
	}
	sourcetest.Equal(t, field(t, p, "name").Max.Text, "Quentin")
}

func TestChosenFields(t *testing.T) {
	request := onPostgres(t, `CREATE TABLE t (a int, b int)`).Request("t")
	request.Fields = []string{"B"}
	result, err := profile.Run(t.Context(), request)
	sourcetest.Must(t, err)
	sourcetest.Equal(t, fmt.Sprint(len(result.Profile.Fields), result.Profile.Fields[0].Name), "1b")
	request.Fields = []string{"z"}
	_, err = profile.Run(t.Context(), request)
	sourcetest.WantProblem(t, err, problem.NotFound, `"z"`)
}
