package objectstore

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
)

func avroFile(t *testing.T, schema string, records ...map[string]any) []byte {
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, avro.MustParse(schema))
	must(t, err)
	for _, record := range records {
		must(t, w.Encode(record))
	}
	must(t, w.Close())
	return file.Bytes()
}

// checkTables reads a Delta table whose checkpoint has a hidden sidecar, an Iceberg table with a position delete, and a
// zip archive of Avro.
func checkTables(t *testing.T, connector source.Connector, put putFunc, target func(path string) string) {
	var archive bytes.Buffer
	packer := zip.NewWriter(&archive)
	member, err := packer.Create("packed.avro")
	must(t, err)
	_, err = member.Write(avroFile(t, `{"type": "record", "name": "r", "fields": [{"name": "n", "type": "long"}]}`, map[string]any{"n": 7}))
	must(t, err)
	must(t, packer.Close())
	entry := func(content int, path string) map[string]any {
		return map[string]any{"status": 1, "data_file": map[string]any{"content": content, "file_path": "s3://old/ice/" + path, "file_format": "PARQUET"}}
	}
	for key, content := range map[string][]byte{
		"packed.zip":      archive.Bytes(),
		"delta/a.parquet": parquet(t, "SELECT 1 n"), "delta/b.parquet": parquet(t, "SELECT 20 n"), "delta/c.parquet": parquet(t, "SELECT 300 n"),
		"delta/_delta_log/_sidecars/s.parquet": parquet(t, `SELECT {'path': unnest(['a.parquet', 'b.parquet'])} AS "add"`),
		"delta/_delta_log/00000000000000000004.checkpoint.x.json": []byte(`{"protocol": {"minReaderVersion": 3}} {"sidecar": {"path": "s.parquet"}}
			{"metaData": {"schemaString": "{\"type\": \"struct\", \"fields\": [{\"name\": \"n\", \"type\": \"long\"}]}"}}`),
		"delta/_delta_log/00000000000000000005.json": []byte(`{"remove": {"path": "a.parquet"}} {"add": {"path": "c.parquet"}}`),
		"delta/day=1/hour=2/old.parquet":             parquet(t, "SELECT 4000 n"), "plain/data/a.parquet": parquet(t, "SELECT 9 n"),
		"plain/metadata/notes.json": []byte("{}"),
		"ice/data/a.parquet":        parquet(t, "SELECT unnest([1, 20, 300]) n"),
		"ice/data/d.parquet":        parquet(t, "SELECT 's3://old/ice/data/a.parquet' file_path, 1 pos"),
		"ice/metadata/m.avro": avroFile(t, `{"type": "record", "name": "e", "fields": [{"name": "status", "type": "int"}, {"name": "data_file", "type":
			{"type": "record", "name": "f", "fields": [{"name": "content", "type": "int"}, {"name": "file_path", "type": "string"},
			{"name": "file_format", "type": "string"}]}}]}`, entry(0, "data/a.parquet"), entry(1, "data/d.parquet")),
		"ice/metadata/00001-a.metadata.json": []byte(`{"location": "s3://old/ice", "current-snapshot-id": 1,
			"schema": {"type": "struct", "fields": [{"id": 1, "name": "n", "type": "long"}]},
			"snapshots": [{"snapshot-id": 1, "manifests": ["s3://old/ice/metadata/m.avro"]}]}`),
	} {
		must(t, put("tables/"+key, content))
	}
	for _, c := range []struct{ path, name, want string }{
		{"", "delta", "320"}, {"/delta", "delta", "320"}, {"/ice/metadata/00001-a.metadata.json", "ice", "301"}, {"", "packed", "7"},
		{"/delta/day=1/hour=2/old.parquet", "old", "4000"}, {"/plain/data", "a", "9"},
	} {
		v, err := open(t, connector, target("lake/tables"+c.path), t.TempDir())
		must(t, err)
		if got := v.ask(c.name, false); got != c.want {
			t.Errorf("%s in tables%s gave %q, want %q", c.name, c.path, got, c.want)
		}
	}
	for part, table := range map[string]string{"delta/day=1": "delta", "delta/day=1/hour=2": "delta", "ice/data": "ice"} {
		_, err := open(t, connector, target("lake/tables/"+part), t.TempDir())
		if !problem.Is(err, problem.Invalid) || !strings.Contains(err.Error(), "scan the table "+connector.Schemes[0]+"://lake/tables/"+table+"?") {
			t.Errorf("tables/%s gave %v", part, err)
		}
	}
}

func TestFoldersAboveThatCannotBeListed(t *testing.T) {
	for status, opens := range map[int]bool{http.StatusForbidden: true, http.StatusBadRequest: false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.URL.Query().Get("prefix"), "team/in") {
				w.WriteHeader(status)
				return
			}
			fmt.Fprint(w, "<ListBucketResult></ListBucketResult>")
		}))
		t.Cleanup(server.Close)
		v, err := open(t, S3, "s3://lake/team/in?auth=anonymous&endpoint="+server.URL, "")
		if (err == nil) != opens {
			t.Errorf("the status %d above the prefix gave %v", status, err)
		}
		if err == nil {
			must(t, v.Close())
		}
	}
}
