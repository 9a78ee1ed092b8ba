package grid

import (
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/source/files/record"
	"github.com/assay-dq/assay/internal/source/files/value"
)

func trimmedTexts(cells []record.Cell) []string {
	return lists.Map(cells, func(cell record.Cell) string { return string(record.Trim(cell.Text)) })
}

// repeated gives the names that occur more than once.
func repeated(names []string) map[string]bool {
	seen, again := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		if seen[name] && name != "" {
			again[name] = true
		}
		seen[name] = true
	}
	return again
}

func (t top) areAdjacent(upper, lower int) bool {
	return upper >= 0 && lower < len(t.rows) && t.rows[upper].LastLine+1 == t.rows[lower].Line
}

// isUpperHeader recognises the first row of a header of two, where each group's name stands above all its columns.
func (t top) isUpperHeader(i int) bool {
	if !t.areAdjacent(i, i+1) || len(repeated(trimmedTexts(t.rows[i].Cells))) == 0 || !t.convinces(i+1) {
		return false
	}
	return len(repeated(trimmedTexts(t.rows[i+1].Cells))) > 0 && len(repeated(trimmedTexts(t.qualifiedNames(i+1)))) == 0
}

// qualifiedNames gives the cells of a header. Where its names repeat, the rows above may name groups of columns:
// Plan below 2025 is then "2025 Plan".
func (t top) qualifiedNames(header int) []record.Cell {
	names := trimmedTexts(t.rows[header].Cells)
	for upper := header - 1; len(repeated(names)) > 0; upper-- {
		if !t.areAdjacent(upper, upper+1) || t.rows[upper].filled < 2 {
			return t.rows[header].Cells
		}
		names = qualify(names, trimmedTexts(t.rows[upper].Cells))
	}
	return lists.Map(names, func(name string) record.Cell { return record.Cell{Text: []byte(name)} })
}

// qualify puts each group's name before those of its columns, in the groups that have a repeated one. A group
// reaches to the next.
func qualify(names, above []string) []string {
	names = append(names, make([]string, max(0, len(above)-len(names)))...)
	again, groups, ambiguous := repeated(names), make([]string, len(names)), map[string]bool{}
	for i, name := range names {
		if i < len(above) && above[i] != "" {
			groups[i] = above[i]
		} else if i > 0 && name != "" {
			groups[i] = groups[i-1]
		}
		ambiguous[groups[i]] = ambiguous[groups[i]] || again[name]
	}
	for i, group := range groups {
		if names[i] == "" {
			names[i] = group
		} else if group != "" && group != names[i] && ambiguous[group] {
			names[i] = group + " " + names[i]
		}
	}
	return names
}

var keyName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[ _.])(?:id|key|name|code|no|nr|index)$`)
})

// lacksRowNames recognises a header that leaves out a first column of row names, as R writes it. The header could
// also lack its last name, or the rows have a separator too many, so any doubt leaves the rows broken.
func lacksRowNames(syntax record.Syntax, header *row, body []*row) bool {
	usual := slices.DeleteFunc(slices.Clone(body), func(r *row) bool { return r.Width != header.Width+1 })
	if len(usual) == 0 || len(usual)*10 < len(body)*8 || keyName().Match(record.Trim(header.Cells[0].Text)) {
		return false
	}
	var names []string
	quoted, counted, endsFilled := header.Cells[0].Kind == record.Quoted, true, false
	for _, r := range usual {
		name := string(record.Trim(r.Cells[0].Text))
		_, notNumber := strconv.Atoi(name)
		names, counted = append(names, name), counted && notNumber == nil
		quoted = quoted && r.Cells[0].Kind == record.Quoted
		endsFilled = endsFilled || isFilled(r.Cells[len(r.Cells)-1])
	}
	if !endsFilled || slices.Contains(names, "") || len(repeated(names)) > 0 {
		return false
	}
	spaced, ok := syntax.(interface{ PartsByWhiteSpace() bool })
	labelsNumbers := columnLook(usual, 0) == value.LikeLabel && columnLook(usual, 1) == value.LikeNumber
	return quoted || ok && spaced.PartsByWhiteSpace() && (counted && names[0] == "1" || labelsNumbers)
}
