package containerscan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/source/lake"
	"github.com/assay-dq/assay/internal/store"
)

// loadStartingPoints gives each check the point at which its last read ended. A check whose rule or settings have
// changed since starts from the beginning.
func (s *scanner) loadStartingPoints() {
	beginning, used := &increment.Point{}, s.UsesStartingPoints()
	for _, check := range s.result.Checks {
		check.start = beginning
		if used {
			check.fingerprint = s.fingerprint(check)
		}
	}
	for _, stored := range s.Past.StartingPoints {
		point := &increment.Point{}
		plain, err := s.Box.Open(stored.Sealed)
		if err != nil || json.Unmarshal(plain, point) != nil {
			continue // a point that is lost with its key only means reading from the beginning
		}
		for _, check := range s.result.Checks {
			if fingerprint, known := stored.Checks[check.ID]; known && fingerprint == check.fingerprint {
				check.start = point
			}
		}
	}
}

// fingerprint is a digest of all that a check's verdict on an unchanged row depends on.
func (s *scanner) fingerprint(check *Check) string {
	var types []schema.Type
	for _, name := range check.Spec.Reads() {
		field, _ := s.Target.Container.Field(name)
		types = append(types, field.Type)
	}
	vars := series.Vars(check.Spec, s.Settings.Vars)
	parts := []any{check.Revision, vars, types, s.Container.FileSettings, s.Container.Query, s.Target.Zone.String()}
	if lake.IsTable(s.Target.Container) { // its schema says which column of a file a field reads
		parts = append(parts, s.Target.Container.SchemaTime)
	}
	return series.Digest(s.Box, parts...)
}

// advanceStartingPoints moves the starting points of the checks that were evaluated.
func (s *scanner) advanceStartingPoints(ctx context.Context, p pass, reads []checkRead, scanned scan.Result) error {
	afterFullRead := map[*increment.Point]*increment.Point{}
	for i, read := range reads {
		check := read.check
		if !read.tracked || scanned.Checks[i].Outcome == scan.Error {
			continue
		}
		if read.next == nil && afterFullRead[check.start] == nil {
			point, err := s.reader(p).Whole(ctx, *check.start, scanned.Also)
			if err != nil {
				return err
			}
			afterFullRead[check.start] = &point
		}
		check.start, check.advanced = cmp.Or(read.next, afterFullRead[check.start]), true
	}
	return nil
}

// StartingPoints gives the points to store in place of the earlier ones: those that have advanced, and those of
// all other checks as they were. It gives none if none has advanced.
func (r *Result) StartingPoints(
	box *secret.Box, earlier []store.StartingPoint,
) (points []store.StartingPoint, err error) {
	advanced := map[int64]bool{}
	// Equal points are stored once, with the ids and fingerprints of all their checks.
	encoded := map[*increment.Point]string{}
	checksAt := map[string]map[int64]string{}
	for _, check := range r.Checks {
		if !check.advanced {
			continue
		}
		if encoded[check.start] == "" {
			plain, err := json.Marshal(check.start)
			if err != nil {
				return nil, fmt.Errorf("encode a starting point: %w", err)
			}
			encoded[check.start] = string(plain)
		}
		plain := encoded[check.start]
		if checksAt[plain] == nil {
			checksAt[plain] = map[int64]string{}
			points = append(points, store.StartingPoint{Checks: checksAt[plain], Sealed: box.Seal([]byte(plain))})
		}
		checksAt[plain][check.ID], advanced[check.ID] = check.fingerprint, true
	}
	if len(advanced) == 0 {
		return nil, nil
	}
	for _, point := range earlier {
		point.Checks = maps.Clone(point.Checks)
		maps.DeleteFunc(point.Checks, func(id int64, _ string) bool { return advanced[id] })
		if len(point.Checks) > 0 {
			points = append(points, point)
		}
	}
	return points, nil
}
