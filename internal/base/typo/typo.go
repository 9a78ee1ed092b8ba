// Package typo compares texts that may differ by slips of the keyboard.
package typo

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/editdistance"
)

// WithinEdits reports whether at most limit insertions, deletions, changes and swaps of neighbours turn a into b.
func WithinEdits(a, b []rune, limit int) bool { return editdistance.Bounded(a, b, limit) <= limit }

// Fold gives a text in lower case, with single spaces between its words.
func Fold(text string) []rune {
	return []rune(strings.Join(strings.Fields(strings.ToLower(text)), " "))
}

// Correct gives the one valid text that is nearest to a misspelt one.
// It fails where none is near, or two are equally so.
func Correct(text string, valid []string) (string, bool) {
	const charactersPerSlip, maxSlips = 6, 4
	typed := Fold(text)
	for slips := range min(1+len(typed)/charactersPerSlip, len(typed)-1, maxSlips) + 1 {
		isFar := func(other string) bool { return !WithinEdits(typed, Fold(other), slips) }
		near := slices.DeleteFunc(slices.Clone(valid), isFar)
		if len(near) > 0 {
			return near[0], len(near) == 1
		}
	}
	return "", false
}

// Edit is the one change that turns a right text into a wrong one.
type Edit struct {
	// At is where the two texts first differ.
	At int
	// Removed is what the right text has there, and Added what the wrong one has. In a swap each has two characters.
	Removed, Added []rune
}

// IsSwap reports whether two neighbours changed places.
func (e Edit) IsSwap() bool { return len(e.Added) == 2 }

// IsReplacement reports whether one character took the place of another.
func (e Edit) IsReplacement() bool { return len(e.Added) == 1 && len(e.Removed) == 1 }

// OneEdit finds the single insertion, deletion, replacement or swap that turns right into wrong, if there is one.
func OneEdit(right, wrong []rune) (Edit, bool) {
	if len(right)-len(wrong) > 1 || len(wrong)-len(right) > 1 {
		return Edit{}, false
	}
	at := 0
	for at < min(len(right), len(wrong)) && right[at] == wrong[at] {
		at++
	}
	removed, added := right[at:], wrong[at:]
	for len(removed) > 0 && len(added) > 0 && removed[len(removed)-1] == added[len(added)-1] {
		removed, added = removed[:len(removed)-1], added[:len(added)-1]
	}
	isSwap := len(removed) == 2 && len(added) == 2 && removed[0] == added[1] && removed[1] == added[0]
	return Edit{At: at, Removed: removed, Added: added}, isSwap || max(len(removed), len(added)) == 1
}
