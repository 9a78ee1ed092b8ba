package files

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/pattern"
)

func TestCompressedFilesAreRead(t *testing.T) {
	const text = "id,qty\n3,\n4,1\n"
	f := newFixture(t, nil)
	bzip2, err := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWVPZB04AAAVZgAAQAAQsAAQgJCAgACINNNGhADBiziKjaHPxdyRThQkFPZB04A==") // Go has no writer
	f.must(err)
	encoder, err := zstd.NewWriter(nil)
	f.must(err)
	var packed bytes.Buffer
	writer, err := xz.NewWriter(&packed)
	f.must(err)
	_, err = writer.Write([]byte(text))
	f.must(err)
	f.must(writer.Close())
	for extension, content := range map[string]string{"bz2": string(bzip2), "zst": string(encoder.EncodeAll([]byte(text), nil)), "xz": packed.String()} {
		f := newFixture(t, tree{"t_1.csv": "id,qty\n1,2\n", "t_2.csv." + extension: content + content, "t_3.csv." + extension: content[:len(content)-6]})
		f.equal(f.dump(f.first()), "id:integer|qty:integer\n1|2\n3|NULL\n4|1\n3|NULL\n4|1\nt_3.csv."+extension+": it ...")
	}
}

func TestDataFilesThatAreNotReadAreNamed(t *testing.T) {
	for paths, want := range map[string]string{
		"a.orc b_1.arrow b_2.arrow c.xls d.ods e.tar.gz f.parquet.gz g.xml": "a_orc:1 b_arrow:2 c_xls:1 d_ods:1 e_tar_gz:1 f_parquet_gz:1 g_xml:1",
		"orders.csv orders.zip":                              "orders:1 orders_zip:1",
		"t_1.csv t_2.csv.lz4 t_3.zip":                        "t:3",
		"t/part-00000 u/000000_0 v.dat w.gz":                 "t:1 u:1 v:1 w:1",
		"checks.yaml logo.png app.log.gz Thumbs.db assay.db": "",
	} {
		f := newFixture(t, emptyFiles(paths))
		f.equal(f.list(), want)
	}
	f := newFixture(t, tree{"report.xml": `<?xml version="1.0"?><testsuites>`, "t_1.parquet": "SELECT 1 n", "t_2.orc": "ORC", "u.orc": "ORC"})
	f.equal(f.list(), "t:2 u_orc:1")
	f.equal(f.dump(f.first()), "n:integer\n1\nt_2.orc: Assay does not read .orc files...")
	_, err := f.inspect("u_orc", schema.FileSettings{})
	f.equal(fmt.Sprint(err), "u.orc cannot be read: Assay does not read .orc files...")
}

func TestAFileThatContinuesASeriesIsNamed(t *testing.T) {
	const rows = "n\n2\n"
	for _, name := range []string{
		"t_2026-01-02", "t_2026.01.02", "t_2.csv.1", "t_2.csv.20260104", "t_2.csv-2026-01-04", "t_2.csv.gz.1", "t_2.out", "t_2.out.gz",
		"t_2.csv.processed", "2026/t",
	} {
		f := newFixture(t, tree{"t_1.csv": "n\n1\n", name: rows})
		f.equal(f.list(), "t:2")
		f.equal(f.dump(f.first()), "n:integer\n1\n"+name+": its name does not end in the extension of a format...")
	}
	for names, want := range map[string]string{
		"t_1.csv t_1.out t_1.csv.copy t t.out t_2.csv.md5 t_2.csv.tmp t_2.log.gz t_2.pdf t_2.csv~ u_2 u_3.out": "t:1",
		"t.csv t.csv.1 u.json.2":                "t:1 t_numbered:1 u_numbered:1",
		"t/day=1/a.csv t/day=2/20260102_1_abcd": "t:2",
		"t/day=1/a.csv t/day=2/a":               "t:2",

		"t/day=1/0000_part_00.csv t/day=1/manifest t/day=1/README t/day=1/SHA256SUMS t/day=1/export.properties": "t:1",
	} {
		files := tree{"t_9.marker": ""}
		for name := range strings.FieldsSeq(names) {
			files[name] = rows
		}
		f := newFixture(t, files)
		f.equal(f.list(), want)
	}

	f := newFixture(t, tree{"t_1.csv": "n\n1\n", "t_2.csv.1": rows})
	alone := openFixture(t, filepath.Join(f.dir, "t_2.csv.1"))
	alone.equal(alone.dump(alone.first()), "n:integer\n2")
	c, err := f.inspect("t", schema.FileSettings{Glob: "t_*"})
	f.must(err)
	f.equal(f.dump(c), "n:integer\n1\n2")
}

func TestAPathThatIsNotUTF8(t *testing.T) {
	for _, path := range []string{"M\xe4rz", `M\xE4rz`, `\x5CxE4`, "\\\xe4", "März"} {
		if escaped := pattern.Escape(path); pattern.Unescape(escaped) != path || string([]rune(escaped)) != escaped {
			t.Errorf("%q became %q", path, escaped)
		}
	}
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such names")
	}
	f := newFixture(t, tree{"k=\xe4/t.csv": "n\n1\n", "k=\xf6/t.csv": "n\n2\n", "M\xe4rz/p.parquet": "SELECT 3 n"})
	f.equal(f.list(), "p:1 shop [1]:2")
	f.equal(f.dump(f.first()), "n:integer\n3")
	c, err := f.inspect("shop [1]", schema.FileSettings{})
	f.must(err)
	f.equal(f.dump(c), strings.Join([]string{"n:integer|k:text", `1|\xE4`, `2|\xF6`}, "\n"))

	settings, err := Connector.Parse(filepath.Join(f.dir, "M\xe4rz"))
	f.must(err)
	inside := openFixture(t, string([]rune(settings[pathSetting]))) // as it comes back from JSON
	inside.equal(inside.dump(inside.first()), "n:integer\n3")
}
