package grouping

import (
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/lineage"
)

// strength says how well evidence ties two symptoms. The strongest tie wins.
type strength int

const (
	none strength = iota
	// weak evidence counts only between faults that were seen to begin together.
	weak
	fair
	good
	strong
)

// Topology is how a datastore's containers depend on each other.
type Topology struct {
	graph *lineage.Graph
	// parents gives the containers that each one refers to, by a foreign key or a check.
	parents  map[string][]string
	upstream map[string]map[string]int
}

// NewTopology takes lineage, and for each container those that it refers to.
func NewTopology(graph *lineage.Graph, parents map[string][]string) *Topology {
	return &Topology{graph, parents, map[string]map[string]int{}}
}

func (t *Topology) above(container string) map[string]int {
	if t.upstream[container] == nil {
		t.upstream[container] = t.graph.Upstream(container)
	}
	return t.upstream[container]
}

func (t *Topology) feeds(from, to string) bool { return t.above(to)[from] > 0 }

func (t *Topology) inLine(a, b string) bool { return a == b || t.feeds(a, b) || t.feeds(b, a) }

// joins reports whether a container combines what comes from an upstream one with something else.
func (t *Topology) joins(container, upstream string) bool {
	for other := range t.above(container) {
		if !t.inLine(other, upstream) {
			return true
		}
	}
	return false
}

// mayLag reports whether the rows are stored somewhere on their way from one container to another.
func (t *Topology) mayLag(from, to string) bool {
	isStored := func(name string) bool {
		kind := t.graph.Container(name).Kind
		return kind != schema.View && kind != schema.Computed
	}
	for between := range t.above(to) {
		if t.feeds(from, between) && isStored(between) {
			return true
		}
	}
	return isStored(to)
}

// derives tells whether one of a container's fields surely or possibly comes from one of the cause's.
func (t *Topology) derives(container string, fields []string, cause *Symptom) (surely, possibly bool) {
	for _, field := range fields {
		origins := t.graph.Origins(lineage.Field{Container: container, Name: field})
		for _, name := range cause.Fields {
			sure, found := origins[lineage.Field{Container: cause.Container, Name: name}]
			surely, possibly = surely || sure, possibly || found
		}
	}
	return surely, possibly
}

// explains weighs whether a symptom in another container is the cause of one, whenever each began.
func (t *Topology) explains(cause, effect *Symptom) (tie strength) {
	if cause.Container == effect.Container {
		return none
	}
	if t.feeds(cause.Container, effect.Container) {
		tie = t.flowsInto(cause, effect)
	}
	if effect.Ref != "" && (cause.Container == effect.Ref || t.feeds(cause.Container, effect.Ref)) {
		tie = max(tie, t.breaksRef(cause, effect))
	}
	// Orders that did not come leave no order lines either.
	isParent := slices.Contains(t.parents[effect.Container], cause.Container)
	if isParent && cause.lacksRows() && effect.lacksRows() &&
		cause.isStale() == effect.isStale() && !differentLoads(cause, effect) {
		tie = max(tie, weak)
	}
	return tie
}

// flowsInto is explains for a cause that is upstream of the effect.
func (t *Topology) flowsInto(cause, effect *Symptom) strength {
	same, different := t.compareRows(cause, effect)
	surely, possibly := t.derives(effect.Container, effect.Fields, cause)
	switch class := cause.Class(); {
	case same && (surely || possibly), surely && !different && !opposed(cause, effect):
		return strong
	case class == Schema:
		return fair
	case class == Rows:
		return t.followsFromRows(cause, effect)
	case different:
		return none
	case possibly && class == Values && (effect.Class() == Nulls || effect.Class() == Values && cause.isMalformed()):
		if tie := t.spoilsExpression(cause, effect); tie > none {
			return tie
		}
	}
	_, isRead := t.derives(effect.Container, []string{""}, cause)
	switch effect.Class() {
	case Rows, Figure, Comparison: // a filter or a join on the faulty field changes which rows arrive
		return weakIf((isRead || possibly || cause.Class() == Comparison) && !effect.isStale())
	case Nulls: // an outer join finds no partner
		breaksJoin := cause.Class() == Reference || slices.ContainsFunc(cause.Fields, looksLikeKey)
		return weakIf(possibly && cause.Class() == Nulls ||
			isRead && breaksJoin && t.joins(effect.Container, cause.Container))
	case Values:
		return weakIf(possibly && cause.Numeric == effect.Numeric)
	}
	return none
}

// spoilsExpression weighs whether wrong values account for the NULLs, or the zeros, of a field that may be computed
// from them. A cast gives those for text that it cannot convert, and a CASE for a value that it does not expect.
func (t *Topology) spoilsExpression(cause, effect *Symptom) strength {
	asMany := cause.Failing > 0 && cause.Failing == effect.Failing
	switch {
	case t.joins(effect.Container, cause.Container): // the other side of the join may be at fault
		return weakIf(cause.isMalformed() && asMany)
	case cause.isMalformed() && asMany:
		return fair
	}
	return weakIf(asMany || cause.isMalformed() && (effect.Class() == Nulls || effect.Failing < cause.Failing))
}

// followsFromRows weighs whether missing or surplus rows upstream account for a symptom.
func (t *Topology) followsFromRows(cause, effect *Symptom) strength {
	var fromCause, isCopy bool
	for _, field := range effect.Fields {
		for origin := range t.graph.Origins(lineage.Field{Container: effect.Container, Name: field}) {
			fromCause = fromCause || origin.Container == cause.Container
			isCopy = isCopy || strings.EqualFold(origin.Name, field) && len(t.above(origin.Container)) == 0
		}
	}
	switch class := effect.Class(); {
	case class == Rows && !opposed(cause, effect):
		return good
	case class == Figure || class == Comparison:
		return fair
	case class == Nulls && cause.Direction != More && fromCause && t.joins(effect.Container, cause.Container):
		return fair
	case class == Values && effect.Numeric && !isCopy: // a total or a count
		return weak
	}
	return none
}

// breaksRef is explains for a cause in the container that the effect's check reads, or upstream of that.
func (t *Topology) breaksRef(cause, effect *Symptom) strength {
	if effect.Class() != Reference {
		if cause.Class() == Rows {
			return good
		}
		return weak
	}
	ref := effect.Spec.Ref
	referred := append([]string{ref.Field}, ref.Fields...)
	if ref.Field == "" && len(ref.Fields) == 0 {
		referred = effect.Fields
	}
	onKey, _ := t.derives(effect.Ref, referred, cause)
	if cause.Container == effect.Ref {
		onKey = slices.ContainsFunc(cause.Fields, func(field string) bool {
			return lists.ContainsFold(referred, field)
		})
	}
	isAboutRows := cause.Class() == Rows
	if cause.Direction != More && (isAboutRows || onKey) {
		return good
	}
	return weakIf(onKey) // a key that was overwritten with another's
}

// causes is explains together with when each began.
func (t *Topology) causes(cause, effect *Symptom) strength {
	tie := t.explains(cause, effect)
	switch {
	case tie == none:
		return none
	case simultaneous(cause, effect) && !cause.Closed:
		if tie == weak && !sameLoad(cause, effect) && (!cause.hasOnset() || !effect.hasOnset()) {
			return none
		}
		return tie + strong // better than any tie across scans
	case cause.Closed && (tie < good || !t.mayLag(cause.Container, effect.Container)):
		return none
	case sameLoad(cause, effect):
		return tie + 1
	case cause.lacksRows() && effect.lacksRows() && tie >= good: // each is noticed when its own allowance runs out
		if withinLag(cause, effect) || cause.isStale() && effect.isStale() {
			return tie
		}
	case cause.FirstScan < effect.FirstScan && cause.hasOnset() && withinLag(cause, effect):
		same, _ := t.compareRows(cause, effect)
		lags := t.mayLag(cause.Container, effect.Container) || effect.isWhole()
		if same || !differentLoads(cause, effect) && (tie >= good || tie >= fair && lags) {
			return tie
		}
	}
	return none
}

// minBurst is how many checks of one container must begin to fail at once to be taken for one bad load, where
// nothing else ties them.
const minBurst = 3

// accompanies weighs whether two symptoms of one container have one cause. burst counts the container's checks that
// began to fail with a.
func accompanies(a, b *Symptom, burst int) strength {
	together := simultaneous(a, b)
	sudden := a.hasOnset() && b.hasOnset()
	// A load is judged when it is complete, which may be some scans after its rows are.
	trails := a.isLoad() != b.isLoad() && withinLag(a, b)
	switch {
	case a.CheckID == b.CheckID && !a.isLoad():
		return strong + 1
	case b.Closed:
		return none
	case sameLoad(a, b) && (together || trails),
		together && (overlap(a.Anomalies, b.Anomalies) || overlap(a.Keys, b.Keys)):
		return strong
	case a.lacksRows() && b.lacksRows() && (together || withinLag(a, b) && (sudden || a.isStale() || b.isStale())):
		return good
	case differentLoads(a, b) || opposed(a, b):
		return none
	case shareField(a, b) && (together || trails && sudden):
		return good
	case !together:
		return none
	case a.Class() == Rows && b.Class() == Rows && a.Direction == More && b.Direction == More:
		return fair
	case a.isWhole() && b.isWhole() && sudden:
		return fair
	}
	concernsAllRows := func(s *Symptom) bool { return s.Class() <= Rows && s.isWhole() && !s.isStale() }
	return weakIf(sudden && (concernsAllRows(a) || concernsAllRows(b) || burst >= minBurst))
}

// signatures name what a symptom shares with those of other containers that have the same unwatched cause.
func (t *Topology) signatures(s *Symptom) (all []signature) {
	class := s.Class()
	if class == Reference && s.Ref != "" && s.hasOnset() {
		all = append(all, signature{class: class, origin: lineage.Field{Container: s.Ref}})
	}
	if class == Rows {
		for container := range t.above(s.Container) {
			// A count that differs from its input's went wrong after that input.
			isBeforeFault := s.Ref != "" && (container == s.Ref || t.feeds(container, s.Ref))
			if s.hasOnset() && s.Direction != 0 && !isBeforeFault {
				all = append(all, signature{class, s.Direction, lineage.Field{Container: container}})
			}
		}
		return all
	}
	if class == Figure {
		class = Values
	}
	for _, field := range s.Fields {
		for origin, sure := range t.graph.Origins(lineage.Field{Container: s.Container, Name: field}) {
			if sure {
				all = append(all, signature{class: class, origin: origin})
			}
		}
	}
	return all
}

type signature struct {
	class     Class
	direction Direction
	origin    lineage.Field
}

func looksLikeKey(field string) bool {
	field = strings.ToLower(field)
	return strings.HasSuffix(field, "id") || strings.HasSuffix(field, "key") || strings.HasSuffix(field, "code")
}

func weakIf(holds bool) strength {
	if holds {
		return weak
	}
	return none
}
