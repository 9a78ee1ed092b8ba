package anomalies

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// Extents holds, by id, a digest of what each anomaly or incident covers. A page sends back those that it showed, so
// that closing one dismisses nothing that a scan has added since.
type Extents map[int64]string

// Verify refuses to close what no longer has the extent that was shown.
func (shown Extents) Verify(noun string, id int64, now Extents) error {
	if shown[id] == "" || shown[id] == now[id] {
		return nil
	}
	return problem.New(problem.Conflict,
		"nothing was changed: since this page was opened, what fails in %s %d has changed", noun, id).
		WithCure("load the page again, and see what it holds")
}

// Extents gives those of anomalies that the caller may see.
func (s *Service) Extents(ctx context.Context, list ...Anomaly) (Extents, error) {
	if _, err := access.Scope(ctx); err != nil {
		return nil, err
	}
	return s.extents(ctx, s.Store.Queries, lists.Map(list, func(a Anomaly) int64 { return a.ID }))
}

// extents covers the open findings, their numbers of rows, and a record's offending values.
func (s *Service) extents(ctx context.Context, q *store.Queries, ids []int64) (Extents, error) {
	findings, err := q.FindingsOfAnomalies(ctx, ids)
	if err != nil {
		return nil, err
	}
	findings = slices.DeleteFunc(findings, func(f store.Finding) bool { return !f.Status.IsOpen() })
	records := slices.DeleteFunc(slices.Clone(findings), func(f store.Finding) bool { return f.Kind != store.Record })
	examples, err := q.ExamplesOf(ctx, lists.Map(records, func(f store.Finding) int64 { return f.ID }))
	parts := map[int64][]string{}
	for _, f := range findings {
		var rows int64
		if f.Failing != nil {
			rows = *f.Failing
		}
		covered := []string{fmt.Sprint(f.ID, rows)}
		for _, example := range examples[f.ID] {
			for _, field := range f.Fields {
				value, _ := example.Row.Get(field)
				covered = append(covered, value.Text)
			}
		}
		slices.Sort(covered[1:]) // rows that repeat a key come in any order
		parts[f.AnomalyID] = append(parts[f.AnomalyID], covered...)
	}
	extents := Extents{}
	for id, covered := range parts {
		extents[id] = series.Digest(s.Box, covered) // it is keyed, as the caller may be denied some of the values
	}
	return extents, err
}

// verifyExtent refuses to close an open anomaly that has changed since it was shown.
func (s *Service) verifyExtent(ctx context.Context, q *store.Queries, a store.Anomaly, t Triage) error {
	if !a.IsOpen || t.Status.IsOpen() || t.Shown[a.ID] == "" {
		return nil
	}
	now, err := s.extents(ctx, q, []int64{a.ID})
	if err != nil {
		return err
	}
	return t.Shown.Verify("anomaly", a.ID, now)
}
