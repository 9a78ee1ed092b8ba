package reconcile

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// ledger holds the findings that a scan can touch: the open ones of its checks, and any that it saw again.
type ledger struct {
	Scan
	q *store.Queries
	// findings is by check and digest; open lists each check's open findings, oldest first.
	findings map[findingKey]*store.Finding
	open     map[int64][]*store.Finding
	// anomalies gives the anomaly that holds a digest's findings, so that a row failing several checks is one.
	anomalies map[string]int64
	touched   []int64
}

type findingKey struct {
	checkID int64
	digest  string
}

func openLedger(ctx context.Context, q *store.Queries, seen Scan) (*ledger, error) {
	var checkIDs []int64
	var digests []string
	for _, judgement := range seen.Judgements {
		checkIDs = append(checkIDs, judgement.Check.ID)
		digests = append(digests, judgement.digests()...)
	}
	open, err := q.OpenFindings(ctx, checkIDs)
	if err == nil && slices.Contains(checkIDs, 0) {
		var damage []store.Finding
		damage, err = q.OpenDamage(ctx, seen.Container.ID)
		open = append(open, damage...)
	}
	if err != nil {
		return nil, err
	}
	again, err := q.OtherFindingsByDigest(ctx, seen.Container.ID, digests, open)
	if err != nil {
		return nil, err
	}
	l := &ledger{
		Scan: seen, q: q,
		findings: map[findingKey]*store.Finding{}, open: map[int64][]*store.Finding{}, anomalies: map[string]int64{},
	}
	// An edited row may have come to an identity that an older finding had. The latest one counts.
	slices.SortFunc(again, func(a, b store.Finding) int { return a.StatusAt.Compare(b.StatusAt) })
	for _, finding := range again {
		l.enter(&finding)
	}
	for _, finding := range open {
		l.enter(&finding)
		l.open[finding.CheckID] = append(l.open[finding.CheckID], &finding)
	}
	return l, nil
}

func (l *ledger) enter(finding *store.Finding) {
	l.findings[findingKey{finding.CheckID, finding.Digest}] = finding
	l.anomalies[finding.Digest] = finding.AnomalyID
}

// digests lists every identity under which the judgement's faults may be known.
func (j Judgement) digests() []string {
	var digests []string
	for _, part := range j.Parts {
		if part.Result.Outcome != scan.Fail {
			continue
		}
		shape, rollUp := j.digest(store.Shape, part), j.digest(store.RollUp, part)
		digests = append(digests, shape, rollUp)
		if j.Vars != "" {
			digests = append(digests, shape+j.Vars, rollUp+j.Vars)
		}
		for _, example := range part.Result.Examples {
			digests = append(digests, identities(example)...)
		}
	}
	return digests
}

// digest is the identity of a shape finding or a roll-up.
func (j Judgement) digest(kind store.AnomalyKind, part Part) string {
	return fmt.Sprintf("%s:%d:%s", kind, j.Check.ID, part.File)
}

// identities lists a row's digests, the older ones first.
func identities(example scan.Example) []string {
	return append(slices.Clone(example.Aliases), example.Record.Digest)
}

// save writes a finding, and adds an event to its anomaly's history when its status is new.
func (l *ledger) save(ctx context.Context, finding *store.Finding, event store.AnomalyEvent) error {
	if finding.AnomalyID == 0 {
		id, err := l.q.NewAnomaly(ctx, l.Container, finding.Kind, l.At)
		if err != nil {
			return err
		}
		finding.AnomalyID = id
	}
	if event.Kind != "" {
		finding.Status, finding.StatusAt = event.Status, l.At
		event.AnomalyID, event.At, event.OperationID = finding.AnomalyID, l.At, l.OperationID
		if err := l.q.AddAnomalyEvent(ctx, event); err != nil {
			return err
		}
	}
	l.enter(finding)
	l.touched = append(l.touched, finding.AnomalyID)
	return l.q.SaveFinding(ctx, finding)
}
