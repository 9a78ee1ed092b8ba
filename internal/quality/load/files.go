package load

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/stats"
	"github.com/assay-dq/assay/internal/source/lake"
)

// KindOfFiles says how a container's files fall into loads by their paths. It is empty where the paths do not tell.
func KindOfFiles(container schema.Container) Kind {
	var dated, numbered int
	files, isTable := container.Files, lake.IsTable(container)
	for _, file := range files {
		if isTable { // the names of a table's files are its writer's own, so only partition folders count
			file.Path = path.Dir(file.Path) + "/"
		}
		if !dateOf(file).IsZero() {
			dated++
		} else if _, ok := serialOf(file); ok && !isTable {
			numbered++
		}
	}
	switch {
	case 2*dated > len(files):
		return ByFileDate
	case 2*numbered > len(files) && len(files) > 1:
		return ByFile
	}
	return ""
}

// dateOf is the date in a file's path, or zero.
func dateOf(file schema.File) time.Time {
	return increment.InOrder([]schema.File{{Path: file.Path}})[0].At
}

// serialNumber matches a number that stands apart at the end of a file's name, or of a folder's.
var serialNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[-_ =/.])(\d{1,15})(?:\.[a-zA-Z][a-zA-Z0-9.]*$|/[^/]*$)`)
})

// serialOf is the number of a file in a series. The parts of one export are numbered too, but are no loads.
func serialOf(file schema.File) (int64, bool) {
	match := serialNumber().FindStringSubmatch(file.Path)
	if match == nil || strings.HasPrefix(path.Base(file.Path), "part") {
		return 0, false
	}
	n, err := strconv.ParseInt(match[1], 10, 64)
	return n, err == nil
}

// loadsOfFiles sorts files into loads, oldest first. A file whose path fits none is left out.
func loadsOfFiles(kind Kind, files []schema.File) []found {
	members := map[string][]schema.File{}
	var loads []found
	for _, file := range files {
		l := Day.load(dateOf(file))
		if serial, ok := serialOf(file); kind == ByFile && ok {
			l = Load{Name: file.Path, Order: serial}
		} else if kind == ByFile || l.At.IsZero() {
			continue
		}
		if members[l.Name] == nil {
			loads = append(loads, found{Load: l})
		}
		members[l.Name] = append(members[l.Name], file)
	}
	for i, l := range loads {
		loads[i].Stamp = stampOf(members[l.Name])
		for _, file := range members[l.Name] {
			loads[i].files = append(loads[i].files, file.Path)
		}
	}
	slices.SortFunc(loads, func(a, b found) int {
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Name, b.Name))
	})
	return loads
}

// CountFileLoads is how many loads a set of files makes.
func CountFileLoads(kind Kind, files []schema.File) int { return len(loadsOfFiles(kind, files)) }

// stampOf stands for the state of some files, and is empty for none.
func stampOf(files []schema.File) string {
	if len(files) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintln(hash, file.Path, file.Size, file.Modified.UnixNano(), file.Tag, file.Inode)
	}
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:12])
}

// listFiles gives the loads whose files are new or have changed. It reads none.
func (u *update) listFiles() ([]found, error) {
	listed := loadsOfFiles(u.Plan.Kind, u.Container.Files)
	present := map[string]bool{}
	for _, now := range listed {
		present[now.Name] = true
	}
	u.emptyLost(listed)
	for _, l := range u.Loads {
		if !present[l.Name] {
			u.withdraw(l)
		}
	}
	listed = slices.DeleteFunc(listed, func(now found) bool { return now.At.After(u.clock) })
	return slices.DeleteFunc(listed[max(0, len(listed)-u.Plan.Depth()):], func(now found) bool {
		if l := u.Load(now.Name); l != nil {
			return l.Stamp == now.Stamp
		}
		return len(u.Loads) > 0 && now.Order < u.Loads[0].Order && u.Needs() == 0
	}), nil
}

// hasSeveralFilesADate reports whether a date's files come one by one, so that today's may not all be there.
func (u *update) hasSeveralFilesADate() bool {
	return 2*len(u.Container.Files) > 3*CountFileLoads(ByFileDate, u.Container.Files)
}

// isStillWritten reports whether a dated file is still being added to, as a log of today or of this week is. It is
// if the rows of the files before it ran on for longer after their date than this one has had time to.
func (u *update) isStillWritten(l *Load, before []*Load) bool {
	const uniformReach = 1.73 // how many deviations the last of evenly spread times lies after their mean
	before = before[max(0, len(before)-recent):]
	if len(before) < 2 {
		return false
	}
	var reaches, gaps []float64
	for i, each := range before {
		f, reach := each.figures(), math.Inf(1)
		for j, c := range f.columns {
			if times := f.whole.cells[j]; c.role == Time && times[valueCount] > 0 &&
				times[valueMean] >= hoursSince1970(each.At) {
				reach = min(reach, times[valueMean]+uniformReach*times[valueDeviation]-hoursSince1970(each.At))
			}
		}
		if reaches = append(reaches, reach); i > 0 {
			gaps = append(gaps, each.At.Sub(before[i-1].At).Hours())
		}
	}
	reach, gap := stats.Median(reaches), stats.Median(gaps)
	// Times that lie beyond the next file's date are plans, such as due dates, and no arrivals.
	return reach < 1.5*gap && u.clock.Sub(l.At).Hours() < min(reach, gap)+reach/24
}

func hoursSince1970(t time.Time) float64 { return float64(t.Unix()) / time.Hour.Seconds() }

func numberedName(name string, n int) string { return name + " (" + strconv.Itoa(n) + ")" }
