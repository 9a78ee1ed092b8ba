package service

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Glimpses gives, by id, enough of each record anomaly's row to tell it from others in a list: its first cell,
// which is mostly a key, and the offending ones.
func (s *Service) Glimpses(ctx context.Context, anomalies []Anomaly) (map[int64]schema.Row, error) {
	scope, err := visible(ctx)
	if err != nil {
		return nil, err
	}
	findings, err := s.store.RecordFindingsIn(ctx, scope, lists.Map(anomalies, func(a Anomaly) int64 { return a.ID }))
	glimpses := map[int64]schema.Row{}
	for _, finding := range findings {
		if len(finding.Examples) == 0 {
			continue
		}
		for i, cell := range finding.Examples[0].Row {
			if _, has := glimpses[finding.AnomalyID].Get(cell.Field); !has && (i == 0 || slices.Contains(finding.Fields, cell.Field)) {
				glimpses[finding.AnomalyID] = append(glimpses[finding.AnomalyID], cell)
			}
		}
	}
	return glimpses, err
}
