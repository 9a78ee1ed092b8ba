package store

import "context"

// RecordFindingsIn gives the findings of those of a page's anomalies that are records and lie in the scope.
func (q *Queries) RecordFindingsIn(ctx context.Context, scope Scope, anomalyIDs []int64) ([]Finding, error) {
	anomalies := selection{from: "anomalies" + q.indexHint(noIndex)}
	anomalies.where(`id IN (?)`, anomalyIDs)
	anomalies.where(`kind = ?`, Record)
	anomalies.within(scope, `datastore_id`)
	query := `SELECT * FROM findings WHERE anomaly_id IN (SELECT id` + anomalies.String() + `) ORDER BY id`
	return all[Finding](ctx, q, query, anomalies.args...)
}
