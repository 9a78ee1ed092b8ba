package pattern

import (
	"path"
	"strings"
)

// IsArchive recognises the name of a zip archive. Its members are listed as if it were a folder.
func IsArchive(file string) bool { return strings.EqualFold(path.Ext(file), ".zip") }

// IsData reports whether a file's name is that of a data file, whether or not Assay can read it.
func IsData(file string) bool {
	name := parseName(file)
	return name.unread != "" || name.format != "" && !isProse(name.stem, name.format)
}

// unzippedPath is the path by which an archive's member is grouped. An archive that is named after the member is only
// its wrapper, and any other is a folder without the dates and numbers in its name. A member that also lies unpacked
// in that place stays apart, since it would give its records twice.
func unzippedPath(file string, exists func(string) bool) string {
	folders := strings.Split(file, "/")
	for i, folder := range folders[:len(folders)-1] {
		if !IsArchive(folder) {
			continue
		}
		wrapper := fixedPart(parseName(folder).stem)
		if member, _ := parseAnyName(file); wrapper == fixedPart(member.stem) {
			wrapper = ""
		}
		if unzipped := path.Join(path.Join(folders[:i]...), wrapper, path.Join(folders[i+1:]...)); !exists(unzipped) {
			return unzipped
		}
	}
	return file
}
