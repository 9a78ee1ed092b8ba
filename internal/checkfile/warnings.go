package checkfile

import (
	"fmt"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// Warnings lists what is likely a mistake in the checks of valid files, each with its file and line.
func Warnings(files []File) []string {
	var checks []Check
	for _, file := range files {
		for _, container := range file.Containers {
			checks = append(checks, container.Checks...)
		}
		for _, template := range file.Templates {
			checks = append(checks, template.Checks...)
		}
	}
	var warnings []string
	for _, check := range checks {
		for _, warning := range rule.Warnings(check.Spec) {
			warnings = append(warnings, fmt.Sprintf("%s: %s", check.At, warning))
		}
	}
	return warnings
}
