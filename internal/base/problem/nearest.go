package problem

import (
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/editdistance"
)

// Nearest returns the valid word closest to word, or "" when none is close enough to be a slip.
func Nearest(word string, valid []string) string {
	typed := []rune(strings.ToLower(word))
	best, bestDistance := "", max(2, len(typed)/3)+1
	for _, candidate := range valid {
		d := editdistance.Bounded(typed, []rune(strings.ToLower(candidate)), bestDistance)
		if d < bestDistance && d < len(typed) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Suggest is the cure for an unknown word: the nearest valid one, else some of those that exist.
func Suggest(word string, valid []string) string {
	const shown = 12
	if nearest := Nearest(word, valid); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	switch {
	case len(valid) == 0:
		return "there are none yet"
	case len(valid) > shown:
		return fmt.Sprintf("use one of %s and %d more", strings.Join(valid[:shown], ", "), len(valid)-shown)
	}
	return "use one of " + strings.Join(valid, ", ")
}

// Unknown says that there is no such thing as what, and suggests the valid word that is nearest to word.
func Unknown(code Code, what, word string, valid []string) error {
	return New(code, "there is no %s", what).WithCure("%s", Suggest(word, valid))
}
