package pattern

import (
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/base/schema"
)

func TestGlob(t *testing.T) {
	for _, c := range []struct{ glob, matched, missed string }{
		{"a_*.csv", "a_1.csv", "a_1/b.csv"},
		{"./**/é?.csv", "é1.csv", "x/é.csv"},
		{"x/**", "x/y/z.csv", "y/x/z.csv"},
		{"[!a-c]{1,2}(+).csv", "d2(+).csv", "b2(+).csv"},
		{"[[]1].csv", "[1].csv", "1.csv"},
	} {
		glob, err := Glob(c.glob)
		if err != nil || !glob.MatchString(c.matched) || glob.MatchString(c.missed) {
			t.Errorf("%q gave %v, %v", c.glob, glob, err)
		}
	}
	for _, bad := range []string{"/data/*.csv", "../*.csv", "a[1", "{a,b", "[z-a]"} {
		if _, err := Glob(bad); err == nil {
			t.Errorf("%q was taken", bad)
		}
	}
}

// FuzzPatterns holds simple globs to the standard library's, and sees that any file's container gets a name.
func FuzzPatterns(f *testing.F) {
	f.Add("a*/?.csv", "a=1/part-2026-01-01.csv")
	f.Fuzz(func(t *testing.T, glob, file string) {
		compiled, err := Glob(glob)
		simple := !strings.ContainsAny(glob, `[{\`) && !strings.Contains(glob, "**") && !strings.HasPrefix(glob, "./")
		if err == nil && simple && utf8.ValidString(file) && len(file) == utf8.RuneCountInString(file) {
			if want, _ := path.Match(glob, file); compiled.MatchString(file) != want {
				t.Errorf("%q on %q should be %v", glob, file, want)
			}
		}
		for _, p := range Group([]schema.File{{Path: file}}, "root") {
			if Names([]Candidate{{Folder: p.Folder, Stem: p.Stem, Format: p.Format}}, map[string]bool{})[0] == "" {
				t.Errorf("%q has no name", file)
			}
		}
	})
}
