package files

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func TestAvroWrittenByFastavro(t *testing.T) {
	t.Parallel()
	dir := runWriter(t, "pyiceberg", "write_avro.py")
	f := openFixture(t, dir)
	f.equal(f.list(), "chain:1 events:7 moves:1 types:1")
	f.equal(f.dump(f.named("types")), "big:integer|single:float|yes:boolean|blank:text|raw:binary|price:decimal|rate:decimal|day:date|clock:time|"+
		"millis:timestamptz|micros:timestamptz|local:timestamp|id:text|size:text|either:text|home:json|home.city:text|work:json|work.city:text|list:array|map:json\n"+
		`9007199254740993|1.1|true||0xFF|-123456789012345678.91|1.250|2026-01-31|13:05:09.5|2026-01-31 13:05:09.5Z|2026-01-31 13:05:09.5Z|`+
		`2026-01-31 13:05:09.5|00000000-0000-0000-0000-000000000001|L|7|{"city":"Oslo"}|Oslo|{"city":"Rome"}|Rome|[1,2]|{"a":1,"b":2}`+"\nNULL|NULL|NULL|NULL|...")
	f.equal(f.dump(f.named("chain")), "n:integer|next:text\n"+`1|{"n":2,"next":null}`)
	f.equal(f.dump(f.named("moves")), `move:text|all:array|last:json|last.n:integer|by:json|next:text
{"shop.Credit":{"n":5}}|[]|NULL|NULL|NULL|NULL
{"shop.Debit":{"n":5}}|[]|NULL|NULL|NULL|NULL
void|[]|NULL|NULL|NULL|NULL
NULL|[]|NULL|NULL|NULL|NULL
NULL|["{\"shop.Credit\":{\"n\":5}}","{\"shop.Debit\":{\"n\":5}}"]|{"n":1}|1|{"int":2}|`+
		`{"all":[],"by":null,"last":{"n":3},"move":{"shop.Debit":{"n":5}},"next":null}`)

	totals := func() string {
		session, relation := f.begin(f.named("events"))
		sum := sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: relation.Operands[0].Typed}
		rows, err := f.rows(session, selecting(relation.From, sqlexpr.CountWhere(nil), sum))
		f.must(err)
		return fmt.Sprint(rows, f.damage(relation))
	}
	f.equal(fmt.Sprint(*f.size(f.named("events")).Rows), "120001")
	f.equal(totals(), "[120001|1199940001] []")

	for name, spoil := range map[string]func(string) string{
		"it is cut short":             func(whole string) string { return whole[:len(whole)-40] },
		"a block's checksum is wrong": func(whole string) string { return whole[:len(whole)-17] + "?" + whole[len(whole)-16:] },
	} {
		snappy, err := os.ReadFile(filepath.Join(dir, "events_2.avro"))
		f.must(err)
		f.write(tree{"events_8.avro": spoil(string(snappy))})
		f.equal(totals(), "[120001|1199940001] [events_8.avro: it is not a sound Avro file: "+name+"...")
	}
}

func TestAFileThatIsNotAvro(t *testing.T) {
	checkReadings(t, "u.avro", []reading{{"text", "a,b\n1,2\n", schema.FileSettings{}, "u.avro cannot be read: it is not a sound Avro file: it does not begin..."}})
}
