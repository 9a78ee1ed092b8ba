package files

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files/grid"
	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/files/record"
)

// namedLines bounds the skipped lines that are named. All are counted.
const namedLines = 5

// skipLog gathers the lines that a session's reads leave out. It is safe for concurrent use.
type skipLog struct {
	mu sync.Mutex
	// files are by container, and then by path.
	files map[string]map[string]*fileSkips
}

type fileSkips struct {
	count int64
	first []int64
}

// watch makes one read of a file report to the log. A line that several reads skip counts once.
func (l *skipLog) watch(syntax record.Syntax, container, path string) record.Syntax {
	body, isTable := syntax.(grid.Body)
	if !isTable {
		return syntax
	}
	var seen int64
	body.OnSkip = func(line int64) {
		l.mu.Lock()
		defer l.mu.Unlock()
		seen++
		file := l.fileOf(container, path)
		file.count = max(file.count, seen)
		if at, known := slices.BinarySearch(file.first, line); !known && at < namedLines {
			file.first = slices.Insert(file.first[:min(len(file.first), namedLines-1)], at, line)
		}
	}
	return body
}

func (l *skipLog) fileOf(container, path string) *fileSkips {
	if l.files == nil {
		l.files = map[string]map[string]*fileSkips{}
	}
	if l.files[container] == nil {
		l.files[container] = map[string]*fileSkips{}
	}
	if l.files[container][path] == nil {
		l.files[container][path] = &fileSkips{}
	}
	return l.files[container][path]
}

// SkippedLines implements source.LineSkipper.
func (s *session) SkippedLines(container string) (skipped source.SkippedLines) {
	s.skips.mu.Lock()
	defer s.skips.mu.Unlock()
	files := s.skips.files[container]
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		if len(pattern.Keys(name)) > 0 {
			name = path.Base(name)
		}
		skipped.Count += file.count
		for _, line := range file.first[:min(len(file.first), namedLines-len(skipped.First))] {
			skipped.First = append(skipped.First, fmt.Sprintf("%s:%d", name, line))
		}
	}
	return skipped
}
