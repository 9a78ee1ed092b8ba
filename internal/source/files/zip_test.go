package files

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
)

// zipped takes names and contents in turn.
func zipped(members ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i := 0; i < len(members); i += 2 {
		member, _ := w.Create(members[i]) // a buffer takes everything
		_, _ = io.WriteString(member, members[i+1])
	}
	_ = w.Close()
	return packed.String()
}

func TestZipMembersAreGroupedAsFiles(t *testing.T) {
	f := newFixture(t, nil)
	f.write(tree{
		"orders_1.csv": "n\n1\n", "orders_2.csv.zip": zipped("orders_2.csv", "n\n2\n", "__MACOSX/._orders_2.csv", "\x00"),
		"export_2026-01-01.zip": zipped("staff.csv", "n\n3\n", "README.txt", "hello", `sub\stock.parquet`, f.parquet("SELECT 5 n")),
		"export_2026-01-02.ZIP": zipped("staff.csv", "n\n4\n"),
		"north.zip":             zipped("sales.csv", "n\n6\n"), "south.zip": zipped("../sales.csv", "n\n7\n"),
		"twin.csv": "n\n8\n", "twin.zip": zipped("twin.csv", "n\n8\n"),
	})
	f.equal(f.list(), "north/sales:1 orders:2 south/sales:1 staff:2 stock:1 twin:1 twin.zip/twin:1")
	for name, rows := range map[string]string{"orders": "1\n2", "staff": "3\n4", "stock": "5", "south/sales": "7", "twin": "8"} {
		f.equal(f.dump(f.named(name)), "n:integer\n"+rows)
	}
	before := f.named("orders").DataSignal
	f.write(tree{"orders_2.csv.zip": zipped("orders_2.csv", "n\n9\n")})
	if after := f.named("orders"); after.DataSignal == before {
		t.Error("the signal did not move with the archive")
	}
	f.equal(f.dump(f.named("orders")), "n:integer\n1\n9")
}

func TestZipsThatCannotBeRead(t *testing.T) {
	whole := zipped("a.csv", "n\n1\n")
	const flags = 8 // the place of an entry's flags in the directory
	entry := strings.Index(whole, "PK\x01\x02")
	none := schema.FileSettings{}
	checkReadings(t, "a.zip", []reading{
		{"cut short", whole[:len(whole)-30], none, "a.zip cannot be read: it is not a sound zip archive..."},
		{"checksum", whole[:entry+16] + "????" + whole[entry+20:], none, "a.zip/a.csv cannot be read: it is not a sound zip archive: zip: checksum error..."},
		{"encrypted", whole[:entry+flags] + "\x09" + whole[entry+flags+1:], none, "a.zip/a.csv cannot be read: it is encrypted..."},
		{"no data", zipped("a.png", "x"), none, "a.zip cannot be read: it holds no data file..."},
		{"one name twice", zipped("a.csv", "n\n1\n", "a.csv", "n\n2\n"), none, "a.zip cannot be read: it holds two files of one name..."},
		{"nested", zipped("b.zip", whole), none, "a.zip/b.zip cannot be read: it is an archive within an archive..."},
		{"ORC", zipped("b.orc", "ORC"), none, "a.zip/b.orc cannot be read: Assay does not read .orc files..."},
	})
}
