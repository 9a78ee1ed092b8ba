package editdistance

import (
	"strings"
	"testing"
)

func TestEachKindOfSlipIsOneEdit(t *testing.T) {
	long := strings.Repeat("abc", 100)
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"", "", 0}, {"city", "city", 0}, {"city", "cit", 1}, {"city", "pity", 1}, {"city", "ctiy", 1}, {"", "ab", 2},
		{"kitten", "sitting", 3}, {"größe", "grosse", 3}, {long + "xy", long + "yx", 1},
	} {
		a, b := []rune(c.a), []rune(c.b)
		if got := Bounded(a, b, c.want); got != c.want {
			t.Errorf("%q and %q are %d apart, want %d", c.a, c.b, got, c.want)
		}
		if got := Bounded(b, a, c.want-1); got < c.want {
			t.Errorf("%q and %q are %d apart under a lower limit", c.b, c.a, got)
		}
	}
}
