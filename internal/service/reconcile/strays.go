package reconcile

import (
	"cmp"

	"github.com/assay-dq/assay/internal/store"
)

// maxStrays is how many more rows may fail an inferred check from one scan to the next without that being news.
const maxStrays = 10

// strayHost gives the anomaly that takes in a part's newly failing rows, or 0 if they get anomalies of their own.
// A feed that is known to bring a few rows that fail an inferred check will bring more. They are counted in the
// anomaly that already tells of that, and are not told again each day.
func (a *account) strayHost(part Part) (anomalyID int64) {
	if !a.OnFeed || a.Check.Origin != store.Inferred {
		return 0
	}
	var known int64
	for _, finding := range a.open[a.Check.ID] {
		if finding.Status.IsOpen() && finding.Kind != store.Shape {
			anomalyID, known = cmp.Or(anomalyID, finding.AnomalyID), known+*cmp.Or(finding.Failing, new(int64(1)))
		}
	}
	if part.failing()-known > maxStrays {
		return 0
	}
	return anomalyID
}
