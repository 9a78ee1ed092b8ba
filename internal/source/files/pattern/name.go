package pattern

import (
	"fmt"
	"path"
	"strings"
)

// Candidate is a container that needs a name.
type Candidate struct {
	Folder, Stem string
	Format       Format
	// Sheet is set for a workbook that has several.
	Sheet string
	// Unsupported files are named with their format, and leave the plain name to those that are read.
	Unsupported bool
}

// Names gives each candidate the shortest name that is its own and not taken: the stem, then with the format if
// that is what differs, then with the folder.
func Names(candidates []Candidate, taken map[string]bool) []string {
	formats, folders := map[string]map[Format]bool{}, map[string]map[string]bool{}
	for _, c := range candidates {
		if c.Unsupported {
			continue
		}
		note(formats, c.spell(true, false), c.Format)
		note(folders, c.spell(false, false), c.Folder)
	}
	names := make([]string, len(candidates))
	for i, c := range candidates {
		withFolder, withFormat := len(folders[c.spell(false, false)]) > 1, len(formats[c.spell(true, false)]) > 1
		choices := []string{c.spell(withFolder, withFormat), c.spell(true, withFormat), c.spell(true, true)}
		for n := 2; names[i] == ""; n++ {
			if !taken[choices[0]] {
				names[i], taken[choices[0]] = choices[0], true
			}
			choices = append(choices[1:], fmt.Sprintf("%s_%d", c.spell(true, true), n))
		}
	}
	return names
}

func note[T comparable](sets map[string]map[T]bool, name string, member T) {
	if sets[name] == nil {
		sets[name] = map[T]bool{}
	}
	sets[name][member] = true
}

func (c Candidate) spell(withFolder, withFormat bool) string {
	name := c.Stem
	if withFolder {
		name = path.Join(c.Folder, name)
	}
	if withFormat || c.Unsupported {
		name += "_" + string(c.Format)
	}
	if c.Sheet != "" {
		name += "." + strings.TrimSpace(c.Sheet)
	}
	return name
}
