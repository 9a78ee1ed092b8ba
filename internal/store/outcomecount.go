package store

import "context"

// OutcomeCount says how many of a container's checks failed, and how many ended in an error, in one operation.
type OutcomeCount struct {
	ContainerID int64 `db:"container_id"`
	Failed      int64 `db:"failed"`
	Errors      int64 `db:"errors"`
	// Warned is not stored with the verdicts, so OutcomeCounts leaves it 0 and counts warnings in Failed.
	Warned int64
	// Unresolved is as in Tallies.
	Unresolved int64 `db:"unresolved"`
}

// OutcomeCounts counts an operation's outcomes on those containers.
func (q *Queries) OutcomeCounts(ctx context.Context, operationID int64, containerIDs []int64) ([]OutcomeCount, error) {
	return allIn[OutcomeCount](ctx, q, `SELECT container_id,
		count(*) FILTER (WHERE outcome = 'fail') AS failed, count(*) FILTER (WHERE outcome = 'error') AS errors,
		count(*) FILTER (WHERE unresolved > 0 AND outcome IN ('pass', 'skipped')) AS unresolved
		FROM check_results WHERE operation_id = ? AND container_id IN (?) GROUP BY container_id`,
		containerIDs, operationID)
}

// CountErrors counts the checks that an operation could not evaluate.
func (q *Queries) CountErrors(ctx context.Context, operationID int64) (int64, error) {
	const query = `SELECT count(*) FROM check_results WHERE operation_id = ? AND outcome = 'error'`
	return value[int64](ctx, q, query, operationID)
}
