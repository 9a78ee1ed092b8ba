package value

import (
	"bytes"
	"regexp"
	"strconv"
	"sync"

	"github.com/assay-dq/assay/internal/source/files/record"
)

// versions gathers the signs that values such as 1.1 and 1.10 are labels, which must not be equal, and not amounts.
type versions struct {
	// ruledOut is set by a value that no version would be, and then nothing more is gathered.
	ruledOut bool
	// Some value has a point; is without one; has one digit after it; is like 1.10; is like 1.05; is not in quotes.
	pointed, whole, short, endsInZero, leadsWithZero, unquoted bool
	// collides means that two spellings are the same number.
	collides     bool
	highestMinor int
	spellings    map[string]int // the length of the first spelling, by the value without its last zeros
}

func (v *versions) add(cell record.Cell) {
	const maxSpellings = 256
	if v.ruledOut {
		return
	}
	major, minor, pointed := bytes.Cut(cell.Text, []byte("."))
	if cell.Kind == record.Native || len(major) > 4 || cell.Text[0] == '-' {
		*v = versions{ruledOut: true}
		return
	}
	number, err := strconv.Atoi(string(minor))
	if !pointed || err != nil {
		v.whole = v.whole || !pointed
		return
	}
	v.pointed, v.highestMinor = true, max(v.highestMinor, number)
	v.unquoted = v.unquoted || cell.Kind != record.Quoted
	v.short = v.short || len(minor) == 1
	v.endsInZero = v.endsInZero || len(minor) > 1 && minor[len(minor)-1] == '0'
	if v.leadsWithZero = v.leadsWithZero || len(minor) > 1 && minor[0] == '0'; v.leadsWithZero {
		v.spellings = nil
		return
	}
	if v.spellings == nil {
		v.spellings = map[string]int{}
	}
	trimmed := bytes.TrimRight(cell.Text, "0")
	if length, seen := v.spellings[string(trimmed)]; seen {
		v.collides = v.collides || length != len(cell.Text)
	} else if len(v.spellings) < maxSpellings {
		v.spellings[string(trimmed)] = len(cell.Text)
	}
}

var versionName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(?:^|[^A-Za-z])(?i:version|ver|revision|firmware)|^(?i:release)|[a-z]Version)(?i:[ _]?(?:no|nr|number|id))?$`)
})

// namedSo reports whether the values could be versions, in a field whose name says that they are.
func (v *versions) namedSo(field string) bool { return v.pointed && versionName().MatchString(field) }

// spelledSo reports whether the values are versions by their spelling alone. A writer of amounts either fixes the
// places or drops the last zeros, so 1.2 does not stand beside 1.10. People who type amounts do both, so more is
// asked of a file that does not mark the values as text.
func (v *versions) spelledSo(marksText bool) bool {
	const usualMinor = 30
	if !v.short || !v.endsInZero || v.leadsWithZero {
		return false
	}
	isLow := v.highestMinor <= usualMinor
	return marksText && (v.collides || isLow) || v.collides && !v.whole && (isLow || !v.unquoted)
}
