package purge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/reconcile"
	"github.com/assay-dq/assay/internal/store"
)

// loadNames says which names of a container's loads may stay in the state. A name is a value of the field that cuts
// the loads, and the results of row checks hold it too.
type loadNames struct {
	// masked means that the field which cuts the loads is masked.
	masked bool
	// safe holds the names that come from no masked field. Any other may be from an earlier way of cutting the loads.
	// It is nil where nothing is masked.
	safe map[string]bool
}

func (n loadNames) hides(name string) bool { return name != "" && n.safe != nil && !n.safe[name] }

// hidesAllIn reports whether a message may name a load, and names none that is safe.
func (n loadNames) hidesAllIn(message string) bool {
	for name := range n.safe {
		if strings.Contains(message, "load "+name+" ") {
			return false
		}
	}
	return n.safe != nil
}

// purgeLoads drops the figures of masked fields from the histories of a container's load_drift checks.
func (s *Purger) purgeLoads(
	ctx context.Context, q *store.Queries, checks []store.Check, gate *mask.Gate,
) (names loadNames, _ error) {
	if gate.MasksAny() {
		names.safe = map[string]bool{}
	}
	for _, check := range checks {
		if check.Spec.Rule != rule.LoadDrift {
			continue
		}
		history, err := q.LoadHistory(ctx, check.ID)
		if err != nil {
			return names, err
		}
		if history.Plan.Kind == "" || !gate.MasksAny() {
			continue
		}
		masked := history.Plan.By != "" && gate.Masked(history.Plan.By)
		if history.Plan.Kind == load.ByFile || history.Plan.Kind == load.ByFileDate {
			definition, err := q.Definition(ctx, check.ContainerID)
			if err != nil {
				return names, err
			}
			masked = load.HasMaskedNames(s.Unseal(definition), gate)
		}
		if masked {
			names.masked, history = true, &load.History{}
		}
		history.Purge(gate)
		for _, l := range history.Loads {
			names.safe[l.Name] = true
		}
		q.Rebuild()
		if err := q.SaveLoadHistory(ctx, check.ID, history, s.Now()); err != nil {
			return names, err
		}
	}
	return names, nil
}

func (p checkPurger) judgesLoads() bool { return p.check.Spec.Rule == rule.LoadDrift }

// forLocus gives the purger for a result that lies in a load or segment, and what may stay of its locus. A load
// check tells of the fields that moved, whichever fields it names.
func (p checkPurger) forLocus(locus load.Locus, fields []string) (checkPurger, load.Locus) {
	hidesLoad, hidesSegment := p.loads.hides(locus.Load), locus.Reveals(p.gate)
	if p.judgesLoads() {
		p.exposed = p.exposed || p.loads.masked || hidesLoad || hidesSegment ||
			slices.ContainsFunc(fields, p.gate.Masked)
	}
	switch {
	case hidesLoad:
		return p, load.Locus{}
	case hidesSegment:
		return p, load.Locus{Load: locus.Load}
	}
	return p, locus
}

// namesHiddenLoad reports whether a message may name a load that is to be hidden. That of a pass has no locus.
func (p checkPurger) namesHiddenLoad(outcome scan.Outcome, message string) bool {
	return p.judgesLoads() && outcome == scan.Pass && p.loads.hidesAllIn(message)
}

// digestOf gives a finding's identity without the name of a load that is to be hidden.
func (p checkPurger) digestOf(f store.Finding) string {
	if p.loads.hides(f.Load) && f.Digest == reconcile.LoadDigest(f.CheckID, f.Load) {
		return reconcile.LoadDigest(f.CheckID, fmt.Sprint("masked ", f.ID))
	}
	return f.Digest
}

// tellsOfAnyField reports whether the check's last message may tell of a masked field that its rule does not name.
func (p checkPurger) tellsOfAnyField() bool {
	mayTell := p.check.Outcome == scan.Fail || p.loads.masked || p.namesHiddenLoad(p.check.Outcome, p.check.Message)
	return p.judgesLoads() && p.gate.MasksAny() && mayTell
}
