package grouping

import (
	"cmp"
	"maps"
	"slices"
)

// Group is the symptoms that have one cause.
type Group struct {
	// Symptoms holds the new ones, and those of Incidents.
	Symptoms []*Symptom
	// Incidents are the existing ones among them, oldest first. Several are to be merged.
	Incidents []int64
}

// Groups puts each new symptom with its cause, and gives the groups that have a new one. A symptom takes only its
// likeliest cause, so that a table which two faults reach does not join them. Existing incidents are never taken
// apart, and those that are fixed are never merged.
func (t *Topology) Groups(symptoms []*Symptom, fixed map[int64]bool) []Group {
	g := &grouper{
		Topology: t, fixed: fixed, in: indexOf(symptoms), sets: map[*Symptom]*set{},
		caused: map[*Symptom]bool{}, ruledOut: map[*Symptom][]int64{},
	}
	byIncident := map[int64]*set{}
	for _, s := range symptoms {
		own := byIncident[s.Incident]
		if own == nil {
			own = &set{}
		}
		if own.Symptoms = append(own.Symptoms, s); s.Incident != 0 {
			own.Incidents, byIncident[s.Incident] = []int64{s.Incident}, own
		}
		g.sets[s] = own
	}
	fresh := slices.DeleteFunc(slices.Clone(symptoms), func(s *Symptom) bool { return s.Incident != 0 })
	// The leads are taken first, as sets grow below.
	var leads []*Symptom
	for _, id := range slices.Sorted(maps.Keys(byIncident)) {
		if !fixed[id] {
			leads = append(leads, t.Lead(byIncident[id].Symptoms, ""))
		}
	}
	for _, effect := range slices.Concat(fresh, leads) {
		g.linkToCause(effect)
	}
	roots := slices.DeleteFunc(slices.Clone(fresh), func(s *Symptom) bool { return g.caused[s] })
	g.linkWithinContainers(roots)
	g.linkSiblings(roots)

	var groups []Group
	listed := map[*set]bool{}
	for _, s := range fresh {
		if own := g.sets[s]; !listed[own] {
			slices.Sort(own.Incidents)
			listed[own], groups = true, append(groups, own.Group)
		}
	}
	return groups
}

type grouper struct {
	*Topology
	fixed  map[int64]bool
	in     byContainer
	sets   map[*Symptom]*set
	caused map[*Symptom]bool
	// ruledOut gives the incidents whose faults upstream are known not to account for a symptom's rows.
	ruledOut map[*Symptom][]int64
}

// set is a group under construction.
type set struct {
	Group
	// attached means that its uncaused symptoms have been put with an earlier or an upstream fault.
	attached bool
}

func (g *grouper) unite(a, b *Symptom) {
	x, y := g.sets[a], g.sets[b]
	isFixed := func(id int64) bool { return g.fixed[id] }
	if x == y || len(x.Incidents) > 0 && len(y.Incidents) > 0 &&
		slices.ContainsFunc(slices.Concat(x.Incidents, y.Incidents), isFixed) {
		return
	}
	if len(x.Symptoms) < len(y.Symptoms) {
		x, y = y, x
	}
	for _, s := range y.Symptoms {
		g.sets[s] = x
	}
	x.Symptoms, x.Incidents = append(x.Symptoms, y.Symptoms...), append(x.Incidents, y.Incidents...)
	x.attached = x.attached || y.attached
}

// linkToCause looks among the containers that a symptom's own reads or refers to. An existing incident can only
// gain a new cause.
func (g *grouper) linkToCause(effect *Symptom) {
	containers := slices.Concat(slices.Collect(maps.Keys(g.above(effect.Container))), g.parents[effect.Container])
	if effect.Ref != "" {
		containers = slices.AppendSeq(append(containers, effect.Ref), maps.Keys(g.above(effect.Ref)))
	}
	slices.Sort(containers)
	var best *Symptom
	var bestScore int
	for _, container := range slices.Compact(containers) {
		for _, cause := range g.in[container] {
			if effect.Incident != 0 && (cause.Incident != 0 || effect.Closed) {
				continue
			}
			if g.rulesOut(cause, effect) {
				continue
			}
			score := g.score(cause, effect)
			isLater := best != nil && cause.FirstScan > best.FirstScan
			if score > bestScore || score == bestScore && isLater {
				best, bestScore = cause, score
			}
		}
	}
	if best != nil {
		g.caused[effect] = true
		g.unite(best, effect)
	}
}

// rulesOut reports whether a cause has too few rows for an effect. Where it has too few, or other ones, the effect is
// kept out of the cause's incident, although its check may have failed there before.
func (g *grouper) rulesOut(cause, effect *Symptom) bool {
	isTooSmall := g.isTooSmall(g.in, cause, effect)
	if cause.Incident != 0 && !g.fixed[cause.Incident] && cause.countsValues() {
		_, different := g.compareRows(cause, effect)
		if _, reaches := g.derives(effect.Container, effect.Fields, cause); reaches && (isTooSmall || different) {
			g.ruledOut[effect] = append(g.ruledOut[effect], cause.Incident)
		}
	}
	return isTooSmall
}

// score ranks a possible cause. Among equal ties, one on the effect's foremost field wins, and then one in its load.
func (g *grouper) score(cause, effect *Symptom) int {
	score := 4 * int(g.causes(cause, effect))
	if score == 0 {
		return 0
	}
	if onFirstField, _ := g.derives(effect.Container, effect.Fields[:min(1, len(effect.Fields))], cause); onFirstField {
		score += 2
	}
	if sameLoad(cause, effect) {
		score++
	}
	return score
}

// linkWithinContainers ties symptoms that have no cause elsewhere to others of their container, the strongest
// ties first.
func (g *grouper) linkWithinContainers(roots []*Symptom) {
	type link struct {
		root, other *Symptom
		tie         strength
	}
	var links []link
	for _, root := range roots {
		burst := 0
		for _, other := range g.in[root.Container] {
			if other.Incident == 0 && !g.caused[other] && other.hasOnset() && simultaneous(root, other) {
				burst++
			}
		}
		for _, other := range g.in[root.Container] {
			if other == root || slices.Contains(g.ruledOut[root], other.Incident) {
				continue
			}
			if tie := accompanies(root, other, burst); tie > none {
				links = append(links, link{root, other, tie})
			}
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(b.tie, a.tie) })
	for _, l := range links {
		attaches := l.other.Incident != 0 || g.caused[l.other]
		if !g.sets[l.root].attached || !attaches && !g.sets[l.other].attached {
			g.unite(l.root, l.other)
			g.sets[l.root].attached = g.sets[l.root].attached || attaches
		}
	}
}

// linkSiblings ties symptoms that began together in containers which are built from the same thing, where no check
// on that thing has failed.
func (g *grouper) linkSiblings(roots []*Symptom) {
	first := map[signature]*Symptom{}
	for _, s := range roots {
		if g.sets[s].attached {
			continue
		}
		for _, shared := range g.signatures(s) {
			switch other := first[shared]; {
			case other == nil:
				first[shared] = s
			case simultaneous(s, other) && !g.inLine(s.Container, other.Container) && !differentLoads(s, other):
				g.unite(s, other)
			}
		}
	}
}

// Lead picks the symptom that best describes a group: one of the most upstream container. Among several such
// containers it keeps to the one that was named before.
func (t *Topology) Lead(symptoms []*Symptom, named string) *Symptom {
	// A container comes after all that feed it. Of those that nothing feeds, one that refers to another comes later.
	fed, explained := map[string]bool{}, map[string]bool{}
	for _, effect := range symptoms {
		fed[effect.Container] = fed[effect.Container] ||
			slices.ContainsFunc(symptoms, func(cause *Symptom) bool {
				return t.feeds(cause.Container, effect.Container)
			})
	}
	for _, effect := range symptoms {
		isCause := func(cause *Symptom) bool {
			return !t.feeds(effect.Container, cause.Container) && t.explains(cause, effect) > none
		}
		if !fed[effect.Container] && !explained[effect.Container] {
			explained[effect.Container] = slices.ContainsFunc(symptoms, isCause)
		}
	}
	return slices.MinFunc(symptoms, func(a, b *Symptom) int {
		return cmp.Or(
			falseFirst(fed[a.Container], fed[b.Container]),
			falseFirst(explained[a.Container], explained[b.Container]),
			falseFirst(a.Container != named, b.Container != named),
			falseFirst(a.Closed, b.Closed),
			falseFirst(a.Warning, b.Warning),
			cmp.Compare(len(t.above(a.Container)), len(t.above(b.Container))),
			cmp.Compare(a.rank(), b.rank()),
			cmp.Compare(b.Failing, a.Failing),
			cmp.Compare(a.CheckID, b.CheckID),
		)
	})
}

// rank orders symptoms by how much they tell: the shape of a load, then failing rows, then figures.
func (s *Symptom) rank() int {
	switch class := s.Class(); {
	case class == Schema:
		return 0
	case class == Rows && s.isLoad():
		return 1
	case class == Rows && !s.isWhole():
		return 2
	case class == Rows:
		return 3
	case !s.isWhole():
		return 4
	case s.isLoad():
		return 5
	}
	return 6
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
