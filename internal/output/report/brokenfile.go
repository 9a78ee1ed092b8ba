package report

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
)

// partialData stands in the error of each check that a file which cannot be read has kept from passing.
const partialData = " a part of the data: "

// namesBrokenFile reports whether text begins with the path of one of the container's broken files.
func (c Container) namesBrokenFile(text string) bool {
	return slices.ContainsFunc(c.BrokenFiles, func(file BrokenFile) bool {
		return strings.HasPrefix(text, file.Path+" ")
	})
}

// isHeldUp reports whether a check's only trouble is a broken file that the container's report names.
func (c Container) isHeldUp(check Check) bool {
	_, cause, _ := strings.Cut(check.Message, partialData)
	return check.label() == labelError && (c.namesBrokenFile(cause) || c.namesBrokenFile(check.Message))
}

// heldUp says how many checks the container's broken files keep from passing, and is empty if none.
func (c Container) heldUp() string {
	checks := len(slices.DeleteFunc(slices.Clone(c.Checks), func(check Check) bool { return !c.isHeldUp(check) }))
	if checks == 0 {
		return ""
	}
	return console.Count(checks, "check") + " found no fault in the rest, but cannot pass until every file can be read"
}

// tellFilesOnce leaves a broken file out of the findings, since it has a message of its own. Checks that are held up by
// the same file of another container become one finding.
func (c Container) tellFilesOnce(findings []Check) (told []Check) {
	for _, check := range findings {
		if failure, cause, found := strings.Cut(check.Message, "; also, "); found && c.namesBrokenFile(cause) {
			check.Message = failure
		}
		same := slices.IndexFunc(told, func(other Check) bool {
			return other.Message == check.Message && other.File == check.File &&
				strings.Contains(check.Message, partialData)
		})
		switch {
		case c.isHeldUp(check):
		case same >= 0:
			told[same].Name, told[same].Fields = told[same].Name+", "+check.Name, nil
		default:
			told = append(told, check)
		}
	}
	return told
}
