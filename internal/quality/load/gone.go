package load

import "slices"

// withdraw notes that the rows of a load with a fault, or of one that was still filling, are gone.
func (u *update) withdraw(l *Load) {
	if l.Verdict == Faulty && l.Rows > 0 || l.Verdict == Filling {
		l.Verdict, l.Faults, l.Stamp, l.Partial, u.changed[l] = Withdrawn, nil, "", false, true
	}
}

// emptyLost gives no rows to each sound load that the source has lost, so that it is judged missing. The listed loads
// are all that the source has.
//
// Archiving takes the oldest loads first, though it may spare one here and there, such as each month's first. Those
// that it takes stay in the baseline. A load is lost if a run of older ones is still there.
func (u *update) emptyLost(listed []found) {
	const minRun = 3
	present := map[int64]bool{} // by order, since a numbered file may be renamed
	for _, now := range listed {
		present[now.Order] = true
	}
	run := 0
	for i, l := range u.Loads {
		isRecent := len(u.Loads)-i <= u.Plan.window() && !l.At.After(u.clock)
		switch {
		case present[l.Order]:
			run++
		case !l.isSound():
		case run < minRun:
			run = 0
		case isRecent:
			l.Faults = nil // an accepted fault of its rows does not cover their loss
			u.keep(found{Load: Load{Name: l.Name}}, &figures{})
		}
	}
}

// mayHaveLost reports whether a sound load among the watched ones is not listed. Only a list of all loads tells why.
func mayHaveLost(listed []found, watched map[*Load]bool) bool {
	for l := range watched {
		if l.isSound() && !slices.ContainsFunc(listed, func(now found) bool { return now.Name == l.Name }) {
			return true
		}
	}
	return false
}

// isSound reports whether a load has rows that count as complete, and no open fault.
func (l *Load) isSound() bool {
	return l.Rows > 0 && l.Verdict != Faulty && l.Verdict != Filling && l.Verdict != Withdrawn
}
