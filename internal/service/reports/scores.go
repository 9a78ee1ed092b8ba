package reports

import (
	"cmp"
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/periodic"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// verdicts is what the scans of a period found.
type verdicts struct {
	tallies  []store.CheckTally
	checks   map[int64]store.NamedCheck
	workload store.Workload
}

func loadVerdicts(ctx context.Context, q *store.Queries, period store.Period) (v verdicts, err error) {
	if v.tallies, err = q.CheckTallies(ctx, period); err != nil {
		return v, err
	}
	checks, err := q.NamedChecks(ctx, lists.Map(v.tallies, func(t store.CheckTally) int64 { return t.CheckID }))
	if err != nil {
		return v, err
	}
	v.checks = make(map[int64]store.NamedCheck, len(checks))
	for _, check := range checks {
		v.checks[check.ID] = check
	}
	v.workload, err = q.Workload(ctx, period)
	return v, err
}

// dimensionTally counts verdicts as a store.Health counts checks, so that both give a score in the same way.
type dimensionTally struct {
	store.Health
	checks, troubled int64
}

func (v verdicts) byDimension() map[rule.Dimension]dimensionTally {
	sums := map[rule.Dimension]dimensionTally{rule.Validity: {Health: store.Health{Damaged: v.workload.Damaged}}}
	for _, tally := range v.tallies {
		spec := v.checks[tally.CheckID].Spec
		health := store.Health{
			Passing: tally.Passed, Warning: tally.Warned, Failing: tally.Failed - tally.Warned, Erroring: tally.Errors,
		}
		if spec.Severity == rule.Warn {
			health.Warning, health.Failing = tally.Failed, 0
		}
		sum := sums[spec.Dimension()]
		sum.Health = sum.Plus(health, 1)
		sum.checks += min(1, tally.Passed+tally.Failed+tally.Errors)
		sum.troubled += min(1, tally.Failed+tally.Errors)
		sums[spec.Dimension()] = sum
	}
	return sums
}

func scoresOf(current, previous verdicts) (periodic.Scores, []periodic.Dimension) {
	now, before := current.byDimension(), previous.byDimension()
	var allNow, allBefore store.Health
	var dimensions []periodic.Dimension
	for _, name := range rule.Dimensions() {
		allNow, allBefore = allNow.Plus(now[name].Health, 1), allBefore.Plus(before[name].Health, 1)
		dimensions = append(dimensions, periodic.Dimension{
			Name: name, Scores: periodic.Scores{Score: now[name].Score(), Previous: before[name].Score()},
			Checks: now[name].checks, Troubled: now[name].troubled,
		})
	}
	return periodic.Scores{Score: allNow.Score(), Previous: allBefore.Score()}, dimensions
}

func (v verdicts) noisiest(dismissed map[int64]int64) []periodic.NoisyCheck {
	noisy := []periodic.NoisyCheck{}
	for _, tally := range v.tallies {
		if check := v.checks[tally.CheckID]; tally.Alarms+dismissed[check.ID] > 0 {
			noisy = append(noisy, periodic.NoisyCheck{
				ID: check.ID, Container: check.Container, Name: check.Name,
				Alarms: tally.Alarms, Dismissed: dismissed[check.ID],
				Failed: tally.Failed, Judged: tally.Passed + tally.Failed + tally.Errors,
			})
		}
	}
	slices.SortStableFunc(noisy, func(a, b periodic.NoisyCheck) int {
		return cmp.Or(cmp.Compare(b.Alarms+b.Dismissed, a.Alarms+a.Dismissed), cmp.Compare(b.Failed, a.Failed))
	})
	return noisy[:min(len(noisy), maxListed)]
}
