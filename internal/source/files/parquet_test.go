package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func TestParquetTypes(t *testing.T) {
	checkReadings(t, "a*.parquet", []reading{
		{name: "values", content: `SELECT 1.1::FLOAT f, 'NaN'::DOUBLE d, '\xFF\x00'::BLOB b, [1, 2] l, {'city': 'Rome', 'at': {'x': 1}} address`,
			want: "f:float|d:float|b:binary|l:array|address:json|address.city:text|address.at:json|address.at.x:integer\n" +
				`1.1|NaN|0xFF00|[1,2]|{"city":"Rome","at":{"x":1}}|Rome|{"x":1}|1`},
		{name: "names that the engine also uses", content: `SELECT 7 file_row_number, 8 file_index, 'x' filename, 9 "ship.city"`,
			want: "file_row_number:integer|file_index:integer|filename:text|ship.city:integer\n7|8|x|9"},
		{name: "not Parquet", content: "a,b\n1,2\n3,4\n5,6\n", want: "a*.parquet cannot be read: it is not a sound Parquet file: it has no footer..."},
		{name: "empty", want: "a*.parquet cannot be read: it is not a sound Parquet file: it is empty..."},
	})
}

func TestParquetFieldsThatChangeBetweenFiles(t *testing.T) {
	f := newFixture(t, tree{
		"t/day=2026-01-01/n=1/part-0.parquet":                          "SELECT 1::INT id, 1.5 amount, 7 code, DATE '2026-01-01' seen, 0 file_row_number",
		"t/day=2026-01-02/n=__HIVE_DEFAULT_PARTITION__/part-0.parquet": "SELECT 'x7' code, 5000000000 ID, 20 amount, TIMESTAMP '2026-01-01 10:00' seen",
		"t/day=2026-01-03/n=3/part-0.parquet":                          "SELECT 'x8' code, 6000000000 ID, 30 amount, NULL::TIMESTAMP seen",
		"t/_SUCCESS":                                                   "",
	})
	c := f.first()
	f.equal(f.dump(c), "id:integer|amount:decimal|code:text|seen:timestamp|file_row_number:integer|day:date|n:integer\n"+
		"1|1.5|7|2026-01-01 00:00:00|0|2026-01-01|1\n5000000000|20.0|x7|2026-01-01 10:00:00|NULL|2026-01-02|NULL\n6000000000|30.0|x8|NULL|NULL|2026-01-03|3")
	session, relation := f.begin(c)
	places, err := f.rows(session, selecting(relation.From, relation.Place.File, relation.Place.Position))
	f.must(err)
	f.equal(places[0]+" "+places[2], "t/day=2026-01-01/n=1/part-0.parquet|1 t/day=2026-01-03/n=3/part-0.parquet|1")

	size, err := session.Size(t.Context(), c, source.SizeRequest{Partitions: true})
	f.must(err)
	f.equal(fmt.Sprint(*size.Rows, *size.Partitions[1].Rows, len(size.Partitions[1].Fields), size.Partitions[0].Fields[2].Type), "3 1 6integer")
}

func TestACorruptParquetFileIsNamed(t *testing.T) {
	f := newFixture(t, nil)
	sound := f.parquet("SELECT md5(i::VARCHAR) h FROM range(500) t(i)")
	f.write(tree{"t_1.parquet": sound, "t_2.parquet": sound[:len(sound)/2], "t_3.parquet": sound})
	c := f.first()
	session, relation := f.begin(c)
	count, err := f.rows(session, selecting(relation.From, sqlexpr.CountWhere(nil)))
	f.must(err)
	f.equal(strings.Join(append(count, f.damage(relation)...), "\n"), "1000\nt_2.parquet: it is not a sound Parquet file: it has no footer...")
	_, err = session.Size(t.Context(), c, source.SizeRequest{})
	f.equal(fmt.Sprint(err), "t_2.parquet cannot be read...")

	f.write(tree{"t_2.parquet": sound[:4] + strings.Repeat("\xff", 200) + sound[204:]})
	session, relation = f.begin(f.first())
	count, err = f.rows(session, selecting(relation.From, sqlexpr.CountWhere(sqlexpr.Matches(relation.Operands[0].Typed, "^[0-9a-f]+$"))))
	f.must(err)
	f.equal(strings.Join(append(count, f.damage(relation)...), "\n"), "1000\nt_2.parquet: it is not a sound Parquet file...")
}

func TestComputedContainers(t *testing.T) {
	f := newFixture(t, tree{
		"orders.csv":        "id,customer,amount,qty\n1,7,1.50,1\n2,7,2.25,n/a\n3\n",
		"customers.parquet": "SELECT 7 id, {'city': 'Rome'} address",
	})
	f.list()
	dump := func(query string) string {
		c, err := f.source.Inspect(t.Context(), schema.Container{Name: "orders_by_city", Kind: schema.Computed, Query: query})
		if err != nil {
			return err.Error()
		}
		return f.dump(c)
	}
	f.equal(dump("SELECT address ->> 'city' city, sum(amount) total FROM Orders o JOIN customers c ON c.id = o.customer GROUP BY 1;"),
		"city:text|total:decimal\nRome|3.75\norders.csv:4: it has 1 cell where the table has 4")
	f.equal(dump("SELECT qty FROM orders"), `"qty" of "orders" holds a value that is not integer...`)
	f.equal(dump("SELECT * FROM nowhere"), `the query of "orders_by_city" cannot run...`)
	f.equal(dump("FROM read_csv('"+t.TempDir()+"/other.csv')"), `the query of "orders_by_city" cannot run: a query may read only its own datastore...`)
}

func TestParquetFloatsNeverRoundTheExactNumbersOfOtherFiles(t *testing.T) {
	const large = "9007199254740993"
	for _, c := range []struct{ exact, float, want string }{
		{"7::BIGINT", "0.1", "n:float\n7\n0.1"},
		{large, "5", "n:integer\n" + large + "\n5"},
		{large, "0.1", "n:decimal\n" + large + ".000000\n0.100000"},
		{large, "0.123456789", "n:decimal\n" + large + ".000000000000000000\n0.123456789000000000"},
		{large + ".01", "0.1", "n:decimal\n" + large + ".01\n0.10"},
		{large, "'NaN'", "n:text\n" + large + "\nNaN"},
	} {
		f := newFixture(t, tree{"t_1.parquet": "SELECT " + c.exact + " n", "t_2.parquet": "SELECT " + c.float + "::DOUBLE n"})
		f.equal(f.dump(f.first()), c.want)
	}
}

func TestTheErrorOfAParquetFileQuotesNoValue(t *testing.T) {
	f := newFixture(t, nil)
	f.write(tree{"t.parquet": strings.ReplaceAll(f.parquet("SELECT 'Zanzibar?' AS nick"), "bar?", "bar\xff")})
	f.equal(f.dump(f.first()), "t.parquet cannot be read: it is not a sound Parquet file: it holds text that is not UTF-8...")
}

func TestTheEntriesOfAParquetMapAreMembers(t *testing.T) {
	f := newFixture(t, tree{"t.parquet": "SELECT unnest([MAP {'city': 'Rome', 'a/b': '7'}, MAP {'zip': '1'}, NULL]) address"})
	session, relation := f.begin(f.first())
	city, _ := relation.Member("address.city")
	odd, _ := relation.Member("address.a/b")
	rows, err := f.rows(session, selecting(relation.From, city.Typed, odd.As(schema.Integer).Typed))
	f.must(err)
	f.equal(strings.Join(rows, " "), "Rome|7 NULL|NULL NULL|NULL")
	if _, exists := relation.Member("address.ctiy"); exists {
		t.Error("a member that no record has is taken for a field")
	}
}
