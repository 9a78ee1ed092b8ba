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

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/querycache"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

// Each case's rows are cut into three files, which come and go. Every scan uses the answers that those before it kept,
// and must find what a scan without them does. The last one should read nothing.
func TestKeptAnswersAgree(t *testing.T) {
	for name, format := range map[string]struct {
		holds func(*table) bool
		write func(*testing.T, string, *table) schema.FileSettings
	}{"parquet": {isWellTyped, writeParquet}, "csv": {hasNoEmptyText, writeCSV}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, engine := t.TempDir(), newEngine(t)
			engine.Reading(root)
			cases := slices.DeleteFunc(casesWithChecks(t, name), func(c testCase) bool {
				return !format.holds(&c.table) || c.Ref != nil && !format.holds(c.Ref)
			})
			folders := make([]*partedCase, len(cases))
			for i := range cases {
				f := &partedCase{t: t, trial: &trial{runner: runner{engine: name, local: engine}, testCase: &cases[i]}, path: filepath.Join(root, cases[i].Name)}
				if folders[i], f.settings = f, writeInParts(t, f.path, name, f.table, format.write); f.Ref != nil {
					f.refSettings = format.write(t, filepath.Join(f.path, "ref."+name), f.Ref)
				}
			}
			time.Sleep(100 * time.Millisecond) // nothing is kept of a file that has only just been written

			partly, wholly := 0, 0
			for _, f := range folders {
				f.scan(true, 0, 2)
				partly += min(f.mustAgree(0, 1, 2), 1)
				f.mustAgree(1, 2)
				_, unread := f.scan(true, 1, 2)
				wholly += unread / 2
			}
			// The middle file may change a type, and a check that the engine rejects has all files read.
			if t.Logf("of %d cases, %d reused some files and %d all", len(cases), partly, wholly); 4*partly <= len(cases) || 2*wholly <= len(cases) {
				t.Error("that is too few")
			}
		})
	}
}

// casesWithChecks are those of the suite and random ones.
func casesWithChecks(t *testing.T, engine string) []testCase {
	cases, all := suite(t), places()
	notHeld := all[slices.IndexFunc(all, func(p place) bool { return p.name == engine })].notHeld
	for seed := range *seeds / 2 {
		g := generator{rand.New(rand.NewPCG(uint64(seed), 1)), columns(notHeld)}
		cases = append(cases, g.testCase(t, fmt.Sprint("seed ", seed)))
	}
	for i := range cases {
		cases[i].Checks = slices.DeleteFunc(cases[i].Checks, func(c checkCase) bool {
			// A sql check lists the folder itself, where no file is ever missing. A rejected check has all files read.
			spec, _ := rule.Decode(c.Check)
			return spec.Rule == "sql" || c.Want == "error" && i%4 != 0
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

// partedCase is a case whose rows lie in three files of a folder.
type partedCase struct {
	*trial
	t                     *testing.T
	path                  string
	settings, refSettings schema.FileSettings
	kept                  []byte
}

// mustAgree scans some of the files with the kept answers and without, and counts those that the answers spared.
func (f *partedCase) mustAgree(parts ...int) (unread int) {
	got, unread := f.scan(true, parts...)
	want, _ := f.scan(false, parts...)
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(scan.Record{}, "Sealed", "Fields"), cmpopts.IgnoreFields(scan.Example{}, "Aliases"),
		cmpopts.EquateEmpty()); diff != "" {
		f.t.Errorf("%s, in the files %v (-fresh +kept):\n%s", f.Name, parts, diff)
	}
	return unread
}

func (f *partedCase) scan(cached bool, parts ...int) (result scan.Result, unread int) {
	t := f.t
	opened := sourcetest.Open(t, files.Connector, f.path, source.Env{Local: f.local, Zone: f.zone})
	listed := sourcetest.List(t, opened)
	own, ref := listed["own"], listed["ref"]
	own.Settings, own.Files = f.settings, lists.Map(parts, func(part int) schema.File { return own.Files[part] })
	own, err := opened.Inspect(t.Context(), own)
	sourcetest.Must(t, err)
	if ref.Settings = f.refSettings; f.Ref != nil {
		ref, err = opened.Inspect(t.Context(), ref)
		sourcetest.Must(t, err)
	}
	session, err := opened.Begin(t.Context())
	sourcetest.Must(t, err)
	defer session.Close()
	box, err := secret.NewBox([]byte(f.path))
	sourcetest.Must(t, err)
	cache := querycache.New(session, querycache.Options{Container: own, Box: box, Now: scanTime(), Load: func() ([]byte, error) { return f.kept, nil }})
	if cached {
		session = cache
	}
	f.target = scan.Target{Source: opened, Session: session, Container: own, Zone: f.zone}
	f.ref = scan.Target{Source: opened, Session: session, Container: ref, Zone: f.zone}
	request, err := f.request(box)
	sourcetest.Must(t, err)
	result, err = scan.Run(t.Context(), request)
	sourcetest.Must(t, err)
	unread, _ = cache.Unread()
	kept, err := cache.Save(t.Context())
	if sourcetest.Must(t, err); kept != nil {
		f.kept = kept
	}
	return result, unread
}
