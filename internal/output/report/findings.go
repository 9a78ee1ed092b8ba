package report

import "slices"

// Troubled gives the containers that failed a check, could not be read or had no checks. Each holds only the checks
// that need attention, and none of its fields.
func (r Result) Troubled() List[Container] {
	troubled := slices.DeleteFunc(slices.Clone(r.Containers), func(c Container) bool {
		return !c.needsAttention() && !c.isUnchecked()
	})
	for i, container := range troubled {
		troubled[i].Checks, troubled[i].Fields = container.findings(), nil
	}
	return troubled
}
