package typo_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/typo"
)

func TestOneEdit(t *testing.T) {
	for wrong, want := range map[string]string{
		"Lodnon": "nd>dn", "Londn": "o>", "Londoon": ">o", "Lendon": "o>e", "ondon": "L>", "London": "", "Lndn": "", "Lnoodn": "",
	} {
		got := ""
		if edit, ok := typo.OneEdit([]rune("London"), []rune(wrong)); ok {
			got = string(edit.Removed) + ">" + string(edit.Added)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", wrong, got, want)
		}
	}
}

func TestCorrectGivesOnlyAnEvidentValue(t *testing.T) {
	valid := []string{"pending", "paid", "card", "cart", "x"}
	for text, want := range map[string]string{"Pending ": "pending", "pnedign": "pending", "piad": "paid", "carp": "", "lost": "", "y": "", "": ""} {
		if got, ok := typo.Correct(text, valid); ok != (want != "") || ok && got != want {
			t.Errorf("%q: got %q and %v, want %q", text, got, ok, want)
		}
	}
}
