package grouping

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/lineage"
)

// Where rows pass downstream one for one, a few faulty rows cannot account for many. These say how many times the
// cause's rows an effect must exceed to be another fault. They leave room for containers that are read at different
// moments, and for a different check that sees more of the same fault.
const (
	sameCheckExcess  = 2
	otherCheckExcess = 10
)

// byContainer lists the symptoms of each container.
type byContainer map[string][]*Symptom

func indexOf(symptoms []*Symptom) byContainer {
	in := byContainer{}
	for _, s := range symptoms {
		in[s.Container] = append(in[s.Container], s)
	}
	return in
}

// AccountFor reports whether an incident's open symptoms include a cause of all the rows
// on which an effect's check fails.
func (t *Topology) AccountFor(symptoms []*Symptom, effect *Symptom) bool {
	open := slices.DeleteFunc(slices.Clone(symptoms), func(s *Symptom) bool { return s.Closed })
	in := indexOf(append(open, effect))
	return slices.ContainsFunc(open, func(cause *Symptom) bool {
		if !cause.countsValues() || t.explains(cause, effect) < strong || !judgeAlike(cause, effect) {
			return false
		}
		causeRows, effectRows := t.countRows(in, cause, effect)
		return effectRows <= causeRows
	})
}

// MayExplain is false if an effect fails on far more rows than each of its causes among an incident's symptoms.
func (t *Topology) MayExplain(symptoms []*Symptom, effect *Symptom) bool {
	in := indexOf(symptoms)
	causes := slices.DeleteFunc(slices.Clone(symptoms), func(cause *Symptom) bool {
		return t.explains(cause, effect) == none
	})
	return len(causes) == 0 || slices.ContainsFunc(causes, func(cause *Symptom) bool {
		return !t.exceeds(in, cause, effect)
	})
}

// isTooSmall reports whether a cause has too few rows to account for an effect. A figure has no rows of its own, so it
// goes by the rows that began to fail with it in the same field.
func (t *Topology) isTooSmall(in byContainer, cause, effect *Symptom) bool {
	if !effect.isWhole() {
		return t.exceeds(in, cause, effect)
	}
	return slices.ContainsFunc(in[effect.Container], func(s *Symptom) bool {
		return shareField(s, effect) && simultaneous(s, effect) && t.exceeds(in, cause, s)
	})
}

// exceeds reports whether an effect's check fails on far more rows than are faulty in the cause's fields.
func (t *Topology) exceeds(in byContainer, cause, effect *Symptom) bool {
	if !cause.countsValues() || !effect.countsValues() || !t.feeds(cause.Container, effect.Container) {
		return false
	}
	excess := int64(otherCheckExcess)
	if judgeAlike(cause, effect) {
		excess = sameCheckExcess
	} else if simultaneous(cause, effect) {
		return false
	}
	causeRows, effectRows := t.countRows(in, cause, effect)
	return effectRows > excess*causeRows && t.passesOneForOne(cause, effect)
}

// countRows adds up the failing rows in the cause's container that can reach the effect,
// and those of the effect's check.
func (t *Topology) countRows(in byContainer, cause, effect *Symptom) (causeRows, effectRows int64) {
	for _, s := range in[cause.Container] {
		_, reaches := t.derives(effect.Container, effect.Fields, s)
		mayLinger := !s.Closed || s.Incident == cause.Incident // downstream, after it was mended here
		if s == cause || reaches && mayLinger {
			causeRows += s.Failing
		}
	}
	for _, s := range in[effect.Container] {
		if s.CheckID == effect.CheckID && !s.Closed {
			effectRows += s.Failing
		}
	}
	return causeRows, effectRows
}

// countsValues reports whether Failing counts rows in which a field is missing or wrong.
func (s *Symptom) countsValues() bool { return !s.isWhole() && s.Class() != Rows && s.Failing > 0 }

// judgeAlike reports whether the cause's check would fail on every value on which the effect's does.
func judgeAlike(cause, effect *Symptom) bool {
	upstream, downstream := cause.Spec, effect.Spec
	upstream.Field, upstream.Fields, downstream.Filter = downstream.Field, downstream.Fields, ""
	// A check that tolerates some failing rows counts those too, and they are no part of the fault.
	countsMore := downstream.Coverage != nil && upstream.Coverage == nil
	return !countsMore && upstream.Describe() == downstream.Describe()
}

// passesOneForOne reports whether a row of the cause's container gives at most one of the effect's, as far as keys
// and sizes tell. A join may repeat it any number of times.
func (t *Topology) passesOneForOne(cause, effect *Symptom) bool {
	if t.sharesKey(cause, effect) {
		return true
	}
	from, to := t.graph.Container(cause.Container).Records, t.graph.Container(effect.Container).Records
	if from == nil || to == nil {
		return false
	}
	return *to == *from || *to < *from && !t.joins(effect.Container, cause.Container)
}

// sharesKey reports whether the effect's rows are known by the key of the cause's.
func (t *Topology) sharesKey(cause, effect *Symptom) bool {
	if cause.Key == "" || effect.Key == "" {
		return false
	}
	origins := t.graph.Origins(lineage.Field{Container: effect.Container, Name: effect.Key})
	for origin, sure := range origins {
		if sure && !t.inLine(origin.Container, cause.Container) { // it may be the key of something else
			return false
		}
	}
	return origins[lineage.Field{Container: cause.Container, Name: cause.Key}]
}

// compareRows tells from their keys whether two symptoms are known to have failing rows in common, or known not to.
func (t *Topology) compareRows(cause, effect *Symptom) (same, different bool) {
	if len(cause.Keys) == 0 || len(effect.Keys) == 0 || !t.sharesKey(cause, effect) {
		return false, false
	}
	same = overlap(cause.Keys, effect.Keys)
	// Text may have been masked on one side, or tidied on the way.
	areNumbers := cause.Keys[0].Type == schema.Integer && effect.Keys[0].Type == schema.Integer
	return same, !same && areNumbers && cause.AllKeys && effect.AllKeys
}
