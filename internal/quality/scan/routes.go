package scan

import (
	"cmp"
	"strings"
)

// linesInPage is the unit in which routes take memory, at four bytes a line.
const linesInPage = 256

// routes says, by file and line, where the rows of files go. Once filled, it is safe for concurrent use.
type routes struct {
	byFile map[string]*fileRoutes
	// checkSets lists each set of checks that some row fails, and setIDs gives its position plus one.
	checkSets [][]string
	setIDs    map[string]uint32
}

type fileRoutes struct {
	// pages hold a set's id for each row that was added, and else 0.
	pages []*[linesInPage]uint32
	// isPartial means that the rows which were not added were not read, and not that they passed.
	isPartial bool
	// limit is the last row of the scan that read the file, if that scan reached its record limit.
	limit *Example
}

func (r *routes) file(path string) *fileRoutes {
	if r.byFile == nil {
		r.byFile, r.setIDs = map[string]*fileRoutes{}, map[string]uint32{}
	}
	if r.byFile[path] == nil {
		r.byFile[path] = &fileRoutes{}
	}
	return r.byFile[path]
}

// add notes a row with the checks that hold it back, which are none if it passes.
func (r *routes) add(path string, line int64, checks []string) {
	file, name := r.file(path), strings.Join(checks, "\x00")
	if r.setIDs[name] == 0 {
		r.checkSets = append(r.checkSets, append([]string(nil), checks...))
		r.setIDs[name] = uint32(len(r.checkSets))
	}
	page := int(line / linesInPage)
	for len(file.pages) <= page {
		file.pages = append(file.pages, nil)
	}
	if file.pages[page] == nil {
		file.pages[page] = new([linesInPage]uint32)
	}
	file.pages[page][line%linesInPage] = r.setIDs[name]
}

// of gives the checks that hold a row back, and whether the scan read it at all.
func (r *routes) of(path string, line int64) (checks []string, isInput bool) {
	file := r.byFile[path]
	if file == nil {
		return nil, true
	}
	if page := int(line / linesInPage); page < len(file.pages) && file.pages[page] != nil {
		if id := file.pages[page][line%linesInPage]; id > 0 {
			return r.checkSets[id-1], true
		}
	}
	return nil, !file.isPartial
}

func (r *routes) isPastLimit(path string, line int64) bool {
	file := r.byFile[path]
	return file != nil && file.limit != nil && comparePlaces(Example{File: path, Line: line}, *file.limit) > 0
}

func comparePlaces(a, b Example) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}
