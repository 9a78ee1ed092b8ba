package web

import (
	"github.com/assay-dq/assay/internal/server/web/chart"
	"github.com/assay-dq/assay/internal/service/overview"
	"github.com/assay-dq/assay/internal/store"
)

// trendDays is how far back a datastore's or a container's own page charts its score.
const trendDays = 90

func (a *app) showOverview(c *request) error {
	overview, err := a.Workspace.Overview.Get(c.ctx)
	if err != nil {
		return err
	}
	newest, err := a.anomalyRows(c, overview.Newest)
	if err != nil {
		return err
	}
	return c.render(overviewPage(overview, newest))
}

// lowestScoring finds the datastore with the lowest score, among those that have a trend to draw.
func lowestScoring(datastores []overview.DatastoreTrend) (lowest overview.DatastoreTrend, found bool) {
	for _, d := range datastores {
		if d.Score != nil && len(d.Trend) > 1 && (!found || *d.Score < *lowest.Score) {
			lowest, found = d, true
		}
	}
	return lowest, found
}

func scoreSeries(trend []store.ScorePoint) chart.Series {
	series := chart.Series{Name: "Quality score", Format: scoreText, Max: new(100.0)}
	for _, point := range trend {
		series.Points = append(series.Points, chart.Point{At: point.Day, Value: point.Score})
	}
	return series
}
