package service

import (
	"context"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/store"
)

// OutcomeCounts gives, by container id, how many checks failed or ended in an error in some of an operation's units.
func (s *Service) OutcomeCounts(ctx context.Context, operationID int64, units []store.Unit) (map[int64]store.OutcomeCount, error) {
	if _, err := s.Operation(ctx, operationID); err != nil {
		return nil, err
	}
	counts, err := s.store.OutcomeCounts(ctx, operationID, lists.Map(units, func(unit store.Unit) int64 { return unit.ContainerID }))
	byContainer := map[int64]store.OutcomeCount{}
	for _, count := range counts {
		byContainer[count.ContainerID] = count
	}
	return byContainer, err
}
