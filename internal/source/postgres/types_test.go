package postgres_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

func TestValuesAreCanonicalWhateverTheDefaults(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, `CREATE TYPE pair AS (a int, b int); CREATE TABLE t AS SELECT
		9000000000000000000 AS big, 100000000000000000000.01::numeric(30, 2) AS wide, 'NaN'::numeric AS nan,
		0.1::real AS single, 0.1::float8 + 0.2 AS double, '-Infinity'::float8 AS low, 1234.5::money AS cash, true AS yes,
		'ab'::char(5) AS padded, 'é\'::varchar(9) AS odd, 7::oid AS object, 'infinity'::date AS never, date '2024-02-29' AS day,
		time '10:00:00.50' AS clock, timestamp '2024-01-02 03:04:05.25' AS at, timestamptz '2024-01-02 03:04:05+05:30' AS instant,
		'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid AS id, '{"a":1}'::json AS doc, ARRAY[1, NULL] AS list, '\xff00fe'::bytea AS bytes,
		''::bytea AS nobytes, '10.0.0.1'::inet AS host, interval '26 hours' AS span, (NULL, NULL)::pair AS hollow, NULL::int AS missing`)
	for _, setting := range []string{"DateStyle = 'SQL, DMY'", "extra_float_digits = -3", "bytea_output = escape", "TimeZone = 'Asia/Tokyo'"} {
		db.Exec(t, "ALTER DATABASE "+db.Name+" SET "+setting)
	}
	s := open(t, db.URL)
	r := st.Read(t, s, "t")
	r.WantFirstRow(t, s, map[string]string{
		"big": "9000000000000000000", "wide": "100000000000000000000.01", "nan": "NaN", "single": "0.1", "double": "0.30000000000000004",
		"low": "-Infinity", "cash": "1234.50", "yes": "true", "padded": "ab", "odd": `é\`, "object": "7", "never": "infinity",
		"day": "2024-02-29", "clock": "10:00:00.5", "at": "2024-01-02 03:04:05.25", "instant": "2024-01-01 21:34:05Z",
		"id": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "doc": `{"a":1}`, "list": "{1,NULL}", "bytes": "0xFF00FE", "nobytes": "0x",
		"host": "10.0.0.1", "span": "26:00:00", "hollow": "(,)", "missing": "NULL",
	})
	r.Want(t, "true|true", sqlexpr.IsNotNull(r.Operand("hollow").Presence()),
		sqlexpr.Compare(sqlexpr.FnLe, r.Operand("single").Typed, sqlexpr.Lit(schema.FloatValue(0.1))))
}

func TestTextIsExactWhateverItsType(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, `CREATE SCHEMA ext; CREATE EXTENSION citext SCHEMA ext; CREATE TYPE letter AS ENUM ('a', 'A');
		CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
		CREATE DOMAIN loosely AS text COLLATE loose;
		CREATE TABLE t (folded ext.citext, collated text COLLATE loose, inherited loosely, padded char(3), listed letter);
		INSERT INTO t VALUES ('a', 'a', 'a', 'a', 'a'), ('A', 'A', 'A', 'A', 'A')`)
	r := st.Read(t, open(t, db.URL), "t")
	for _, operand := range r.Operands {
		t.Run(operand.Field.Name, func(t *testing.T) {
			st.Equal(t, operand.Field.Type, schema.Text)
			r.Want(t, "1|1|0|2|A",
				sqlexpr.CountWhere(sqlexpr.Test(sqlexpr.FnEq, operand.Typed, sqlexpr.Str("a"))),
				sqlexpr.CountWhere(sqlexpr.Matches(operand.Typed, "^a$")),
				sqlexpr.CountWhere(sqlexpr.In{Value: operand.Typed, List: []schema.Value{schema.TextValue("a "), schema.TextValue("z")}}),
				sqlexpr.Aggregate{Fn: sqlexpr.Count, Arg: operand.Typed, Distinct: true},
				sqlexpr.Aggregate{Fn: sqlexpr.Min, Arg: operand.Typed})
		})
	}
}

func TestMembersOfDocuments(t *testing.T) {
	db := testengine.Postgres(t)
	db.Exec(t, `CREATE TABLE t (address jsonb, plain json, note text); CREATE TABLE empty (address jsonb); INSERT INTO t VALUES
		('{"city": "L''Aquila", "geo": {"lat": 42.35}, "fax": null}', '{"it''s $1": true}'),
		('{"city": null, "geo": {"lat": 1}}', NULL), ('{"geo": {"lat": "n/k"}}', '[]'), ('7', NULL)`)
	s := open(t, db.URL)
	r := st.Read(t, s, "t")
	member := func(name string, typ schema.Type) (faces struct{ typed, written, fits sqlexpr.Expr }) {
		operand, exists := r.Member(name)
		if !exists || operand.Field.Type != typ {
			t.Fatalf("%s: exists is %t, and the type %q", name, exists, operand.Field.Type)
		}
		faces.typed, faces.written, faces.fits = operand.Typed, operand.Written, operand.Fits
		return faces
	}
	r.Want(t, "L'Aquila\nNULL\nNULL\nNULL", member("address.city", schema.Text).typed)
	lat := member("address.geo.lat", schema.Decimal)
	r.Want(t, "42.35|42.35|true\n1|1|true\nNULL|n/k|false\nNULL|NULL|true", lat.typed, lat.written, lat.fits)
	r.Want(t, "true\nNULL\nNULL\nNULL", member("plain.it's $1", schema.Boolean).typed)
	member("address.fax", schema.Text)
	for _, name := range []string{"address.citty", "note.city", "nothing.city", "address"} {
		if _, exists := r.Member(name); exists {
			t.Errorf("%s resolves", name)
		}
	}
	if _, exists := st.Read(t, s, "empty").Member("address.city"); !exists {
		t.Error("a member of an empty table does not resolve")
	}
}
