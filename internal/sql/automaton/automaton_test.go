package automaton

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func agree(t *testing.T, pattern string, texts ...string) {
	t.Helper()
	reference, refused := regexp.Compile(pattern)
	matcher, err := Compile(pattern)
	if (err == nil) != (refused == nil) {
		t.Fatalf("%q: got the error %v, and package regexp %v", pattern, err, refused)
	}
	for _, text := range texts {
		if err == nil && matcher.Match([]byte(text)) != reference.MatchString(text) {
			t.Fatalf("%q on %q: got %v", pattern, text, !reference.MatchString(text))
		}
	}
}

func drawn(random *rand.Rand, parts []string, most int) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(parts[random.IntN(len(parts))])
	}
	return text.String()
}

func TestAgreesWithPackageRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`a b é K . ^ $ \b \B \d \w \s \pL [^a] [a-é] * + ? {2} {1,3} | ( ) (a|b) (?i) (?m) (?s) \n \z`)
	for range 5000 {
		texts := make([]string, 20)
		for i := range texts {
			texts[i] = drawn(random, []string{"a", "b", "é", "É", "k", "\u212a", "1", " ", "\n", "😀"}, 6)
		}
		agree(t, drawn(random, pieces, 6), texts...)
	}
}

func TestStaysRightWhenItForgetsStates(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	texts := make([]string, 200)
	for i := range texts {
		texts[i] = drawn(random, []string{"a", "b"}, 400)
	}
	agree(t, `a[ab]{14}$`, texts...)
}

func FuzzMatch(f *testing.F) {
	f.Add(`^[^@ ]+@[^@ ]+\.[a-z]+$`, "ana@example.com")
	f.Add(`(?im)\bé+$`, "x É\n")
	f.Fuzz(func(t *testing.T, pattern, text string) { agree(t, pattern, text) })
}
