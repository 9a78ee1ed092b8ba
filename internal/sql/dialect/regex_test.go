package dialect

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"testing"
	"unicode/utf8"
)

func translate(t *testing.T, flavor regexFlavor, pattern string) (string, bool) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		t.Skip()
	}
	return flavor.translate(pattern, tree)
}

func TestPatternsAreSpelledOut(t *testing.T) {
	for _, c := range []struct {
		dialect       *Dialect
		pattern, want string
	}{
		{Postgres, `^\w+@(ab|cd)?.$`, `^[0-9A-Z_a-z]+@(?:ab|cd)?[^\u000A]$`},
		{Postgres, `(?i)k`, "[Kk\u212a]"},
		{MySQL, `\s[&\-]a{2,}?$`, `[\x{9}-\x{A}\x{C}-\x{D} ][\&\-]a{2,}$(?!(?s:.))`},
		{MySQL, `^[a-z]+(\.[a-z]+)+`, `^[a-z]+(?:[.][a-z]+)+`},
		{Oracle, `^(?:ab)+[\-a]\^$`, `^(ab)+[a-]\^\z`},
	} {
		if got, ok := translate(t, c.dialect.spelling().regex, c.pattern); got != c.want || !ok {
			t.Errorf("%s on %s: got %s, %v; want %s", c.pattern, c.dialect.Name, got, ok, c.want)
		}
	}
}

// FuzzPattern translates into the flavors that RE2 can read back, and holds that the same texts match.
func FuzzPattern(f *testing.F) {
	f.Add(`^\d+(\.\d{1,2})?$`, "12.5")
	f.Add(`(?i)[^k-m\]]|é.*?\$`, "É-$")
	f.Add(`(?s:.)[+--]()\pL`, "\n,x")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		original, err := regexp.Compile(pattern)
		if err != nil || !utf8.ValidString(text) || len(pattern) > 200 {
			return
		}
		for _, flavor := range []regexFlavor{{endText: `\z`, escape: bracedHex}, {endText: "$", posix: true}, {re2: true}} {
			translated, ok := translate(t, flavor, pattern)
			if !ok {
				continue
			}
			again, err := regexp.Compile(translated)
			if err != nil && !strings.Contains(err.Error(), "too large") {
				t.Fatalf("%q became %q: %v", pattern, translated, err)
			}
			if err == nil && again.MatchString(text) != original.MatchString(text) {
				t.Fatalf("%q became %q, which differs on %q", pattern, translated, text)
			}
		}
	})
}
