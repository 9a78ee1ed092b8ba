package load

import (
	"cmp"
	"slices"
)

// judge gives a load its verdict against the loads before it.
func (h *History) judge(l *Load, fields []string) {
	before := l.Faults
	l.Faults = nil
	w := h.windowTo(l, h.Plan.window())
	switch {
	case len(w.loads) <= MinHistory && !l.Partial:
		l.Verdict = Learning
		return
	case l.Partial && (len(w.loads) <= MinHistory || !w.hasShareOfRows(0.8)):
		l.Verdict = Filling
		return
	}
	l.Verdict, l.Faults = Good, w.assess(h.Sensitivity, fields).faults()
	if l.Partial {
		l.Verdict = Filling
	}
	// Late rows do not undo a person's word on the same fault, but that word does not cover a change that they bring.
	for i, fault := range l.Faults {
		acceptsFault := func(old Fault) bool { return old.Accepted && old.covers(fault) }
		l.Faults[i].Accepted = slices.ContainsFunc(before, acceptsFault)
	}
	if len(l.Faults) > 0 {
		l.settle()
	}
}

// covers reports whether a fault has told of all that another one does.
func (f Fault) covers(other Fault) bool {
	isNew := func(ref Ref) bool { return !slices.Contains(f.Others, ref) }
	return f.Lead == other.Lead && !slices.ContainsFunc(other.Others, isNew)
}

// hasShareOfRows reports whether the last load has at least a share of the rows that are forecast for it.
func (w *window) hasShareOfRows(share float64) bool {
	rows := w.probe(Ref{Figure: figureRows}, false)
	return rows.known && rows.value >= share*rows.expected
}

// markPast gives verdicts to the loads before the one that the first scan judges. One assessment scores a whole
// window at once, so only the loads that stand out in it need one of their own.
func (h *History) markPast(past []*Load, fields []string) {
	const suspect = 0.8
	for i, l := range past {
		if l.Verdict = Good; i < MinHistory {
			l.Verdict = Learning
		}
	}
	size := h.Plan.window()
	for end := len(past) - 1; end >= MinHistory; end -= size - recent {
		a := h.windowTo(past[end], size).assess(h.Sensitivity, fields)
		for i, l := range a.loads {
			if a.scores[i] < suspect || l.Verdict != Good || i <= recent && end > size {
				continue
			}
			if l.Faults = h.faultsOfPast(a, i, fields); len(l.Faults) > 0 {
				l.Verdict = Odd
			}
		}
		if end <= size {
			break
		}
	}
}

// faultsOfPast assesses one load of an assessed window against the loads before it. Among many fields, some stand out
// in every load. So of a wide container only those are looked at again, under the bar that all the fields have set.
func (h *History) faultsOfPast(a *assessment, load int, fields []string) []Fault {
	w := h.windowTo(a.loads[load], h.Plan.window())
	if len(a.fieldScores) > maxDetailedFields {
		fields, w.minBar = []string{""}, a.bar
		for field, scores := range a.fieldScores {
			if scores[load] >= noticeable {
				fields = append(fields, field)
			}
		}
	}
	return w.assess(h.Sensitivity, fields).faults()
}

// review judges the loads that are new or have changed. A lasting fault after them is judged again too, since the
// load in which it began may have been mended.
func (h *History) review(changed map[*Load]bool, fields []string) {
	var news []string
	reviewed := false
	for _, l := range h.Loads {
		if l.Verdict == Withdrawn || !changed[l] && (!reviewed || l.Verdict != Faulty || !l.continuesFault()) {
			reviewed = reviewed || changed[l]
			continue
		}
		wasFaulty := l.Verdict == Faulty
		h.judge(l, fields)
		reviewed = reviewed || l.Verdict != Filling
		if l.Verdict == Faulty && !wasFaulty {
			news = append(news, l.Name)
		}
	}
	if newest := h.Newest(); newest != nil && (len(news) > 0 || !slices.Contains(h.Current, newest.Name)) {
		h.Current = slices.Compact(append(news, newest.Name))
	}
	if h.Plan.Kind == ByScan && reviewed {
		h.withdrawReplaced()
	}
}

// withdrawReplaced withdraws the faulty snapshots whose faults the newest one does not have. They have been replaced.
func (h *History) withdrawReplaced() {
	newest := h.Loads[len(h.Loads)-1]
	for _, l := range h.Loads {
		if l.Verdict == Faulty && !slices.ContainsFunc(l.Faults, func(f Fault) bool { return newest.has(f.Since) }) {
			l.Verdict = Withdrawn
		}
	}
}

func (l *Load) continuesFault() bool {
	return slices.ContainsFunc(l.Faults, func(f Fault) bool { return f.Since != l.Name })
}

// start judges the newest complete load of a history that has just been measured, and marks the ones before it.
func (h *History) start(fields []string) {
	h.Started, h.Plan.Sampled = true, nil
	complete := slices.DeleteFunc(slices.Clone(h.Loads), func(l *Load) bool { return l.Partial })
	for _, l := range h.Loads {
		l.Verdict = Filling
	}
	if len(complete) == 0 {
		return
	}
	newest := complete[len(complete)-1]
	h.markPast(complete[:len(complete)-1], fields)
	h.judge(newest, fields)
	h.First, h.Current = cmp.Or(h.First, newest.Name), []string{newest.Name}
}
