package load

import (
	"strings"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
)

// HasMaskedNames reports whether a container's paths give a date or a number in the folder of a masked field, as in
// day=2026-03-01/. Loads must not be cut by such paths, since their names would be that field's values.
func HasMaskedNames(container schema.Container, gate *mask.Gate) bool {
	if !gate.MasksAny() {
		return false
	}
	placeholder := func(string) string { return strings.Repeat("0", 10) }
	folders := gate.Folders(container.Files, container.FolderFields, placeholder)
	for _, file := range container.Files {
		masked := schema.File{Path: folders.Mask(file.Path)}
		if masked.Path == file.Path {
			continue
		}
		serial, _ := serialOf(file)
		if left, _ := serialOf(masked); left != serial || !dateOf(masked).Equal(dateOf(file)) {
			return true
		}
	}
	return false
}

// WithoutMaskedNames gives a container as loads are planned for it: without its files, where HasMaskedNames.
func WithoutMaskedNames(container schema.Container, gate *mask.Gate) schema.Container {
	if HasMaskedNames(container, gate) {
		container.Files = nil
	}
	return container
}
