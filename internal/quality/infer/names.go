package infer

import (
	"slices"
	"strings"
	"unicode"
)

// words is a name cut into its lower-case words: both orderId and ORDER_ID are [order id].
type words []string

func wordsOf(name string) words {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || unicode.IsDigit(r) != unicode.IsDigit(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// has reports whether any word is in a list separated by spaces.
func (w words) has(list string) bool {
	for word := range strings.FieldsSeq(list) {
		if slices.Contains(w, word) {
			return true
		}
	}
	return false
}

func (w words) endsIn(list string) bool { return len(w) > 0 && w[len(w)-1:].has(list) }

func (w words) joined() string { return strings.Join(w, "") }

// isKey reports whether the name is that of something that identifies a record, here or elsewhere.
func (w words) isKey() bool {
	if w.endsIn("id key pk fk sk uuid guid no nr num number code sku ref reference index idx isbn") ||
		len(w) > 0 && w[0] == "id" {
		return true
	}
	glued := w.joined()
	return strings.HasSuffix(glued, "key") ||
		strings.HasSuffix(glued, "id") && !w.endsIn("paid unpaid valid invalid void bid grid acid mid liquid")
}

// isLabel reports whether numbers under this name are labels, whose size means nothing.
func (w words) isLabel() bool {
	return w.isKey() ||
		w.has("zip zipcode postcode postal phone fax mobile year yr version revision batch seq sequence epoch timestamp ts")
}

func (w words) isCategory() bool {
	return w.has("status state type kind class category flag level priority tier grade rating gender sex")
}

// isOpenSet reports whether new values are ordinary under this name, however few there have been.
func (w words) isOpenSet() bool {
	return w.endsIn("id key sku name title city town street address email phone by user author version " +
		"note notes comment comments description message text file filename path url date month year period batch")
}

func (w words) isQuantity() bool {
	return w.has("price cost qty quantity count age weight height length width size duration distance total amount fee salary")
}

// isSigned reports whether negative numbers are ordinary under this name.
func (w words) isSigned() bool {
	return w.has("balance delta change diff difference profit margin offset temperature temp lat latitude lon lng longitude " +
		"delay adjustment growth net variance pnl")
}

// looksAhead reports whether times in the future are ordinary under this name.
func (w words) looksAhead() bool {
	return w.has("due expiry expires expire expiration expected scheduled sched planned estimated promised required eta until to " +
		"end ends next deadline renewal renews maturity valid effective forecast target")
}

// isRewritten reports whether a time under this name moves when its row is changed.
func (w words) isRewritten() bool { return w.has("updated update modified changed edited last") }

func (w words) isBirth() bool { return w.has("birth birthday birthdate dob born") }

// singular undoes the regular English plurals.
func singular(word string) string {
	endings := [][2]string{
		{"ies", "y"}, {"sses", "ss"}, {"uses", "us"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"},
		{"ss", "ss"}, {"us", "us"}, {"s", ""},
	}
	for _, ending := range endings {
		if stem, ok := strings.CutSuffix(word, ending[0]); ok {
			return stem + ending[1]
		}
	}
	return word
}
