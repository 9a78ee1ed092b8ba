package incidents

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/accept"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Acceptance is what accepting an incident does, or would do.
type Acceptance struct {
	IncidentID int64 `json:"incident_id"`
	// Steps has one entry for each anomaly that needs a change of its own, those of the cause first.
	Steps []AcceptanceStep `json:"steps"`
	// Resolves is false where some anomaly cannot be accepted, or holds more than it shows.
	Resolves bool `json:"resolves"`
	// Digest stands for the anomalies as they were last seen. Accept takes it, to make sure that they still are so.
	Digest string `json:"digest"`
}

// AcceptanceStep is one anomaly's part in an Acceptance.
type AcceptanceStep struct {
	AnomalyID int64           `json:"anomaly_id"`
	Container string          `json:"container"`
	Changes   []accept.Change `json:"changes"`
	// Refusal says why it cannot be accepted, as when a checks file owns its check.
	Refusal string `json:"refusal,omitempty"`
}

// PreviewAccept shows what Accept would do, and changes nothing.
func (s *Service) PreviewAccept(ctx context.Context, id int64) (Acceptance, error) {
	return s.accept(ctx, id, "", false)
}

// Accept takes each open anomaly of an incident as the new normal. One that cannot be accepted stays open, and does
// not keep the others from it. An empty digest stands for any.
func (s *Service) Accept(ctx context.Context, id int64, digest string) (Acceptance, error) {
	done, err := s.accept(ctx, id, digest, true)
	if err != nil {
		return done, err
	}
	if !slices.ContainsFunc(done.Steps, func(step AcceptanceStep) bool { return step.Refusal == "" }) {
		return done, problem.New(problem.Conflict, "nothing of incident %d can be accepted: %s",
			id, done.Steps[0].Refusal)
	}
	return done, s.Store.Write(ctx, func(q *store.Queries) error {
		incident, err := q.Incident(ctx, id)
		if err != nil {
			return err
		}
		done.Resolves = !incident.IsOpen
		return addEvent(ctx, q, id, s.Now(), auth.Actor(ctx), store.IncidentAccepted, "")
	})
}

func (s *Service) accept(ctx context.Context, id int64, digest string, apply bool) (Acceptance, error) {
	open, containers, err := s.acceptable(ctx, id)
	if err != nil {
		return Acceptance{}, err
	}
	result := Acceptance{IncidentID: id, Resolves: true, Digest: digestOf(open)}
	if digest != "" && digest != result.Digest {
		return result, problem.New(problem.Conflict, "incident %d has changed since it was shown", id).
			WithCure("look at the change again")
	}
	covered := map[int64][]string{} // by anomaly, the checks that an earlier step makes pass
	for _, anomaly := range open {
		if len(anomaly.Checks) > 0 && len(covered[anomaly.ID]) >= len(anomaly.Checks) {
			continue
		}
		plan, err := s.Accepter.Preview(ctx, anomaly.ID)
		if err == nil && apply {
			_, err = s.Accepter.Apply(ctx, plan)
		}
		step := AcceptanceStep{
			AnomalyID: anomaly.ID, Container: containers[anomaly.ContainerID], Changes: []accept.Change{},
		}
		switch {
		case problem.Is(err, problem.Conflict) || problem.Is(err, problem.Invalid) || problem.Is(err, problem.Rejected):
			step.Refusal = err.Error()
		case err != nil:
			return result, err
		default:
			step.Changes = plan.Changes
		}
		for _, change := range step.Changes {
			for _, other := range change.AlsoResolves {
				covered[other] = append(covered[other], change.Check)
			}
		}
		result.Resolves = result.Resolves && err == nil && plan.Resolves
		isRepeat := func(earlier AcceptanceStep) bool { return step.Refusal != "" && earlier.Refusal == step.Refusal }
		if !slices.ContainsFunc(result.Steps, isRepeat) {
			result.Steps = append(result.Steps, step)
		}
	}
	return result, nil
}

// acceptable gives an incident's open anomalies and the names of their containers. Shapes go before records, as
// accepting one often covers those.
func (s *Service) acceptable(ctx context.Context, id int64) ([]store.Anomaly, map[int64]string, error) {
	incident, err := unmerged(ctx, s.Store.Queries, auth.Editor, id)
	if err != nil {
		return nil, nil, err
	}
	open, err := currentAnomalies(ctx, s.Store.Queries, id)
	if err != nil {
		return nil, nil, err
	}
	if open = slices.DeleteFunc(open, func(a store.Anomaly) bool { return !a.IsOpen }); len(open) == 0 {
		return nil, nil, errClosed(incident)
	}
	containerOrder := func(a store.Anomaly) int64 {
		if a.ContainerID == incident.ContainerID {
			return 0
		}
		return a.ContainerID
	}
	slices.SortStableFunc(open, func(a, b store.Anomaly) int {
		return cmp.Or(cmp.Compare(containerOrder(a), containerOrder(b)), cmp.Compare(b.Kind, a.Kind))
	})
	names, err := s.Store.ContainerNames(ctx, lists.Map(open, func(a store.Anomaly) int64 { return a.ContainerID }))
	return open, names, err
}

func digestOf(anomalies []store.Anomaly) string {
	sum := sha256.New()
	for _, a := range anomalies {
		fmt.Fprintln(sum, a.ID, a.LastSeen.UnixMicro(), a.Checks)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}
