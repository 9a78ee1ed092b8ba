package files

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/source"
)

const (
	phones     = "product,brand,price\nPixel 8,Google,599\nGalaxy S24,Samsung,799\n"
	phonesDump = "product:text|brand:text|price:integer\nPixel 8|Google|599\nGalaxy S24|Samsung|799"
)

func TestARecordThatBeginsAsANoteIsKept(t *testing.T) {
	var readings []reading
	for _, name := range []string{
		"Note 10 Pro", "Notes from Underground", "Printed T-shirt", "Generated Art", "End of Days", "Mission: Impossible", "5 Rowan Street",
		"12 Records Ltd", "# 1 Plumbing",
	} {
		readings = append(readings,
			reading{name: name, content: phones + name + ",,\n", want: phonesDump + "\n" + name + "|NULL|NULL"},
			reading{name: name + ", cut short", content: phones + name + ",Acme\n", want: phonesDump + "\na.csv:4: it has 2 cells..."})
	}
	checkReadings(t, "a.csv", append(readings, []reading{
		{name: "between rows", content: "name,city,n\nAnn,x,1\n# 1 Plumbing,Paris\nCy,z,3\n", want: "name:text|city:text|n:integer\nAnn|x|1\nCy|z|3\na.csv:3: it has 2 cells..."},
		{name: "a key with a mark", content: "id,name\n1,a\n# 2,b\n3,c\n", want: "id:integer|name:text\n1|a\n!# 2|b\n3|c"},
		{name: "only a remark", content: "id,remark\n1,a\n2,b\n,Note: call back\n", want: "id:integer|remark:text\n1|a\n2|b\nNULL|Note: call back"},
		{name: "double spacing", content: strings.ReplaceAll(phones+"Moto G,,\n", "\n", "\n\n"), want: phonesDump + "\nMoto G|NULL|NULL"},
	}...))
}

func TestNotesBelowNamesAreLeftOut(t *testing.T) {
	var readings []reading
	for _, note := range []string{
		"Source: the shop,,", "Note 1: without tax,,", "Generated on 2026-01-31,,", "Exported by Ann,,", "* Provisional,,", "© Acme,,", "(2 rows),,",
		"2 rows selected.", "End of report", "Total rows:,2,", "Author: Ann", "# moved, see above", "\nNote the tax,,", ",,\nPrices are in euros,,",
	} {
		readings = append(readings, reading{name: note, content: phones + note + "\n", want: phonesDump})
	}
	checkReadings(t, "a.csv", readings)
}

func TestSkippedLinesAreNamed(t *testing.T) {
	f := newFixture(t, tree{
		"t/a=secret/1.csv": "Title\n\nid,n\n1,2\n# batch\n#\n2,3\nid,n\n3,4\nTotal,9\n\nSource: us\n",
		"t/a=secret/2.csv": "id,n\n1,2\n" + strings.Repeat("# batch\n2,3\n", 3),
	})
	c := f.first()
	session, relation := f.begin(c)
	for range 2 {
		f.dumpIn(session, relation)
		f.equal(source.DescribeSkipped(session, c.Name), "7 lines of notes, totals or headings (1.csv:5, 1.csv:8, 1.csv:10, 1.csv:12, 2.csv:3 and 2 more)")
	}
}
