package rule

import (
	"slices"

	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// A group that loses all its rows is in no query's result, and would pass a floor that it failed with one row. So a
// check with a fixed floor remembers its groups.

// maxRememberedGroups keeps that memory small. More groups are records rather than shops or feeds.
const maxRememberedGroups = 300

// RemembersGroups reports whether a check sets a fixed floor on the rows of each group, or on how new they are.
func (s Spec) RemembersGroups() bool {
	isOfRows := s.Rule == "freshness" || s.Rule == "volumetric" || s.Aggregate == "count"
	return len(s.GroupBy) > 0 && isOfRows && s.asksForRows() && !s.usesHistory()
}

// canRemember reports whether the groups should be the same from scan to scan. Days age out, and a file may hold
// only some of them.
func (e *Env) canRemember(fields []sqlexpr.Operand, groups int) bool {
	isTime := func(field sqlexpr.Operand) bool { return field.Field.Type.IsTemporal() }
	isFew := groups > 0 && groups <= maxRememberedGroups
	return e.Spec.RemembersGroups() && isFew && !e.isOfOneFile() && !slices.ContainsFunc(fields, isTime)
}

func (p *groupPast) isNew() bool { return !p.sinceFirstScan && len(p.rows) < band.MinHistory }

// hasFallenToNothing reports whether an absent group breaks a fixed floor. One that never passed was a stray value,
// which has been mended. Where new groups keep coming, as batches do, healthy ones may go.
func (p *groupPast) hasFallenToNothing(othersAreNew bool) bool {
	return p.hasPassed && !p.comesAndGoes && (p.lastFailed || !othersAreNew)
}
