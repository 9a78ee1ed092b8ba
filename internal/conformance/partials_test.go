package conformance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/local"
)

// Each case's rows are cut into three files. A scan of the outer two hands its partial results to one of all three,
// and that to a third, which reads nothing. The last two must give the case's answers.
func TestKeptPartialResultsAgree(t *testing.T) {
	for name, format := range map[string]struct {
		holds func(*table) bool
		write func(*testing.T, string, *table) schema.FileSettings
	}{"parquet": {isWellTyped, writeParquet}, "csv": {hasNoEmptyText, writeCSV}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, engine := t.TempDir(), newEngine(t)
			engine.Reading(root)
			cases := slices.DeleteFunc(rowLocalCases(t, name), func(c testCase) bool { return !format.holds(&c.table) })
			settings := make([]schema.FileSettings, len(cases))
			for i, c := range cases {
				settings[i] = writeInParts(t, filepath.Join(root, c.Name), name, c.table, format.write)
			}
			time.Sleep(100 * time.Millisecond) // nothing is kept of a file that has only just been written

			partly, wholly := 0, 0
			for i, c := range cases {
				trial := &trial{runner: runner{engine: name, local: engine}, testCase: &c}
				scanOf := scannerOf(t, trial, engine, filepath.Join(root, c.Name), settings[i])
				scanOf(0, 2)
				second, third := scanOf(0, 1, 2), scanOf(0, 1, 2)
				mustAgree(t, slices.Concat(trial.compare(second), trial.compare(third)), nil)
				partly, wholly = partly+min(second.Reused.Files, 1), wholly+third.Reused.Files/3
			}
			// The middle file may change a type, and a check that the engine rejects has all files read.
			if 2*partly <= len(cases) || 4*wholly <= 3*len(cases) {
				t.Errorf("of %d cases, only %d reused some files and %d reused all", len(cases), partly, wholly)
			}
		})
	}
}

// rowLocalCases are those of the suite and random ones, with only their row-local checks that can be evaluated.
func rowLocalCases(t *testing.T, engine string) []testCase {
	cases, all := suite(t), places()
	notHeld := all[slices.IndexFunc(all, func(p place) bool { return p.name == engine })].notHeld
	for seed := range *seeds / 2 {
		g := generator{rand.New(rand.NewPCG(uint64(seed), 1)), columns(notHeld)}
		cases = append(cases, g.testCase(t, fmt.Sprint("seed ", seed)))
	}
	for i := range cases {
		cases[i].Checks = slices.DeleteFunc(cases[i].Checks, func(c checkCase) bool {
			spec, err := rule.Decode(c.Check)
			return err != nil || spec.Scope() != rule.RowLocal || c.Want == "error"
		})
	}
	return slices.DeleteFunc(cases, func(c testCase) bool { return len(c.Checks) == 0 })
}

func writeInParts(t *testing.T, folder, extension string, whole table, write func(*testing.T, string, *table) schema.FileSettings) (settings schema.FileSettings) {
	sourcetest.Must(t, os.MkdirAll(folder, 0o700))
	types := map[string]schema.Type{}
	for i := range 3 {
		part := whole
		part.Rows = whole.Rows[i*len(whole.Rows)/3 : (i+1)*len(whole.Rows)/3]
		settings = write(t, filepath.Join(folder, fmt.Sprintf("own_%d.%s", i, extension)), &part)
		maps.Copy(types, settings.Types)
	}
	settings.Types = types
	return settings
}

// scannerOf makes a function that scans some of a folder's files, with the partial results of the scan before.
func scannerOf(t *testing.T, trial *trial, engine *local.Engine, folder string, settings schema.FileSettings) func(parts ...int) scan.Result {
	opened := sourcetest.Open(t, files.Connector, folder, source.Env{Local: engine, Zone: trial.zone})
	box, err := secret.NewBox([]byte(folder))
	sourcetest.Must(t, err)
	var kept []byte
	return func(parts ...int) scan.Result {
		container := sourcetest.List(t, opened)["own"]
		all := container.Files
		container.Settings, container.Files = settings, nil
		for _, part := range parts {
			container.Files = append(container.Files, all[part])
		}
		container, err := opened.Inspect(t.Context(), container)
		sourcetest.Must(t, err)
		session, err := opened.Begin(t.Context())
		sourcetest.Must(t, err)
		defer session.Close()
		trial.target = scan.Target{Source: opened, Session: session, Container: container, Zone: trial.zone}
		request, err := trial.request(box)
		sourcetest.Must(t, err)
		request.Partials = func() ([]byte, error) { return kept, nil }
		result, err := scan.Run(t.Context(), request)
		sourcetest.Must(t, err)
		if result.Partials != nil {
			kept = result.Partials
		}
		return result
	}
}
