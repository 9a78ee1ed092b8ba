// Package series identifies the time series of figures that a check measures, such as a table's row count at each
// scan. Learned bands and change rules are judged against it.
package series

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// MaxLength bounds the measurements that a check is judged against: three months of hourly scans.
const MaxLength = 2200

// UsedBy reports whether a rule is judged against its earlier measurements.
func UsedBy(spec rule.Spec) bool {
	ofOwnPast := spec.Rule == rule.Distribution && spec.Ref == nil
	return ofOwnPast || infer.Learns(spec) || spec.Comparison == "change" || spec.Comparison == "percent_change"
}

// ID identifies what a rule measures. It leaves out the rule's bounds, so that changing them keeps the history.
func ID(box *secret.Box, spec rule.Spec, vars map[string]string) string {
	measured := rule.Spec{
		Rule: spec.Rule, Field: strings.ToLower(spec.Field), Aggregate: spec.Aggregate,
		GroupBy: spec.GroupBy, Filter: spec.Filter,
	}
	if spec.Measure != "rows" {
		measured.Measure = spec.Measure
	}
	return Digest(box, measured, Vars(measured, vars))
}

// Digest is a short keyed hash of plain data. It can be stored without showing the values.
func Digest(box *secret.Box, values ...any) string {
	const length = 12
	encoded, _ := json.Marshal(values) // plain data always marshals
	return box.Digest(string(encoded))[:length]
}

// Vars gives those of the variables that a rule uses.
func Vars(spec rule.Spec, vars map[string]string) map[string]string {
	used := map[string]string{}
	if len(vars) == 0 {
		return used
	}
	encoded, _ := json.Marshal(spec) // a spec always marshals
	for name, value := range vars {
		if strings.Contains(string(encoded), "${"+name+"}") {
			used[name] = value
		}
	}
	return used
}

// Measurements turns points into the rows that store them in a check's series.
func Measurements(checkID int64, seriesID string, points []band.Point) []store.Measurement {
	return lists.Map(points, func(point band.Point) store.Measurement {
		return store.Measurement{
			CheckID: checkID, Series: seriesID, At: point.At, Value: point.Value,
			Rejected: point.Rejected, Allowance: point.Allowance,
		}
	})
}

// Seal encrypts a point's Detail for the store. It gives nil for a point that has none.
func Seal(box *secret.Box, point band.Point) []byte {
	if point.Detail == nil {
		return nil
	}
	return box.Seal(point.Detail)
}

// Points gives measurements as a rule takes them. A Detail that was sealed under a lost key is left out.
func Points(box *secret.Box, measurements []store.Measurement) []band.Point {
	points := lists.Map(measurements, store.Measurement.Point)
	for i := max(0, len(points)-store.MaxDetailed); i < len(points); i++ {
		if sealed := measurements[i].Detail; len(sealed) > 0 {
			points[i].Detail, _ = box.Open(sealed)
		}
	}
	return points
}

// Latest reads the series that a check added to last, oldest measurement first.
func Latest(ctx context.Context, q *store.Queries, checkID int64) ([]store.Measurement, error) {
	id, err := q.LastSeries(ctx, checkID)
	if err != nil {
		return nil, err
	}
	return q.Measurements(ctx, checkID, id, MaxLength)
}
