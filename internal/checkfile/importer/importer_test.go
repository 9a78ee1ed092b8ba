package importer

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

var update = flag.Bool("update", false, "write the expected translations anew")

func TestTranslations(t *testing.T) {
	for _, name := range []string{"dbt.yml", "project", "manifest.json", "sodacl.yml", "soda-contract.yml", "odcs.yml"} {
		t.Run(name, func(t *testing.T) {
			result, err := Import(filepath.Join("testdata", name))
			if err != nil {
				t.Fatal(err)
			}
			var got bytes.Buffer
			if err := checkfile.Write(&got, result.File); err != nil {
				t.Fatal(err)
			}
			if _, err := checkfile.Parse(name, got.Bytes()); err != nil {
				t.Errorf("the translation is no checks file: %v", err)
			}
			for _, remark := range result.Left {
				fmt.Fprintln(&got, "# left:", remark)
			}
			for _, remark := range result.Differences {
				fmt.Fprintln(&got, "# differs:", remark)
			}
			path := filepath.Join("testdata", strings.TrimSuffix(name, filepath.Ext(name))+".want")
			if *update {
				if err := os.WriteFile(path, got.Bytes(), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if diff := cmp.Diff(string(want), got.String()); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
}

func TestAForeignFileIsRefusedWhenNamedAndListedInAFolder(t *testing.T) {
	folder := t.TempDir()
	foreign := filepath.Join(folder, "packages.yml")
	for path, text := range map[string]string{foreign: "packages: []", filepath.Join(folder, "a.yml"): "checks for a: [row_count > 0]"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Import(foreign); err == nil || !strings.Contains(err.Error(), "not a file of dbt, Soda or ODCS") {
		t.Errorf("got %v", err)
	}
	if result, err := Import(folder); err != nil || result.Checks() != 1 || len(result.Left) != 1 || result.Left[0].At.File != foreign {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestSingularTestsAreListedWithoutAProjectFile(t *testing.T) {
	folder := t.TempDir()
	files := fstest.MapFS{
		"models/schema.yml":   {Data: []byte("models: [{name: a, columns: [{name: id, tests: [unique]}]}]")},
		"models/a.sql":        {Data: []byte("select 1 as id")},
		"tests/qty_small.sql": {Data: []byte("select 1")},
	}
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}
	if result, err := Import(folder); err != nil || len(result.Left) != 1 || result.Left[0].What != "singular test qty_small" {
		t.Errorf("got %+v, %v", result.Left, err)
	}
}

func importText(t *testing.T, name, text string) (Result, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Import(path)
}

func TestASodaFilterIsNeverDroppedUnseen(t *testing.T) {
	const checks = "\nchecks for a [recent]: [row_count > 0]"
	_, err := importText(t, "a.yml", "filter a [recent]:\n  where:\u00a0day > 1"+checks)
	if err == nil || !strings.Contains(err.Error(), ":2: a no-break space") {
		t.Errorf("got %v", err)
	}
	result, err := importText(t, "a.yml", "filter a [recent]: day > 1"+checks)
	if err != nil || result.Checks() != 0 || len(result.Left) != 1 || result.Left[0].Why != "its filter has no where" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestADollarAndBracesInDBTsSQLStayText(t *testing.T) {
	result, err := importText(t, "manifest.json", `{"nodes": {
		"model.p.a": {"unique_id": "model.p.a", "resource_type": "model", "name": "a", "schema": "s", "alias": "a"},
		"test.p.compiled": {"unique_id": "test.p.compiled", "resource_type": "test", "name": "compiled",
			"compiled_code": "select * from s.a where v in ('${x}', '$${y}')", "depends_on": {"nodes": ["model.p.a"]}},
		"test.p.parsed": {"unique_id": "test.p.parsed", "resource_type": "test", "name": "parsed",
			"attached_node": "model.p.a", "config": {"where": "v <> '${x}'"}, "depends_on": {"nodes": ["model.p.a"]},
			"test_metadata": {"name": "accepted_values", "kwargs": {"column_name": "v", "values": ["${y}"]}}}
	}}`)
	if err != nil || result.Checks() != 2 {
		t.Fatalf("got %+v, %v", result, err)
	}
	for _, check := range result.File.Containers[0].Checks {
		query, err := check.Spec.FilledQuery(dialect.Postgres, nil)
		if err != nil || !strings.Contains(query, "('$' || '{x}')") || !strings.Contains(query, "$' || '{y}')") {
			t.Errorf("%s: got %q, %v", check.Name, query, err)
		}
	}
}
