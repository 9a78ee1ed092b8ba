package increment

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Dated is a file with the time that it stands for.
type Dated struct {
	schema.File
	At time.Time
}

// InOrder puts a pattern's files in order, oldest first. Copying a file changes its time, so it goes by the dates
// in their paths, or by a serial number, and by their times only where the paths give no order.
func InOrder(files []schema.File) []Dated {
	dated := make([]Dated, len(files))
	allDated := true
	for i, file := range files {
		at, found := dateIn(file.Path)
		dated[i], allDated = Dated{file, at}, allDated && found
	}
	byPath := func(a, b Dated) int {
		return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), strings.Compare(a.Path, b.Path))
	}
	if !allDated {
		for i := range dated {
			dated[i].At = dated[i].Modified
		}
	}
	if allDated || !isSerial(files) {
		slices.SortFunc(dated, func(a, b Dated) int { return cmp.Or(a.At.Compare(b.At), byPath(a, b)) })
		return dated
	}
	slices.SortFunc(dated, byPath)
	for i := 1; i < len(dated); i++ { // their times must agree with their order
		if !dated[i].At.After(dated[i-1].At) {
			dated[i].At = dated[i-1].At.Add(time.Millisecond)
		}
	}
	return dated
}

// isSerial reports whether the paths differ only in one number.
func isSerial(files []schema.File) bool {
	if len(files) == 0 {
		return false
	}
	const digits = "0123456789"
	first := files[0].Path
	before, after := first, first
	for _, file := range files {
		for !strings.HasPrefix(file.Path, before) {
			before = before[:len(before)-1]
		}
		for !strings.HasSuffix(file.Path, after) {
			after = after[1:]
		}
	}
	return !slices.ContainsFunc(files, func(file schema.File) bool {
		rest := strings.TrimPrefix(file.Path, strings.TrimRight(before, digits))
		number := strings.TrimSuffix(rest, strings.TrimLeft(after, digits))
		return strings.Trim(number, digits) != ""
	})
}

// pathDate matches a year, a month and perhaps a day, joined as file names and key=value folders join them.
var pathDate = sync.OnceValue(func() *regexp.Regexp {
	const joint = `(?:[-_./]|/[a-z]+=)?`
	const year, month, day = `((?:19|20)\d\d)`, `(0[1-9]|1[0-2])`, `(0[1-9]|[12]\d|3[01])`
	return regexp.MustCompile(`(?:^|\D)` + year + joint + month + `(?:` + joint + day + `(?:\d{2,6})?)?(?:\D|$)`)
})

func dateIn(path string) (time.Time, bool) {
	match := pathDate().FindStringSubmatch(path)
	if match == nil {
		return time.Time{}, false
	}
	var parts [3]int
	for i, digits := range match[1:] {
		parts[i], _ = strconv.Atoi(digits) // a day that is left out stays 0
	}
	return time.Date(parts[0], time.Month(parts[1]), max(parts[2], 1), 0, 0, 0, 0, time.UTC), true
}
