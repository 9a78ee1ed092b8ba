package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/quality/scan"
)

// On an ordinary day nearly every check passes as it did the day before. A row for each would be most of the state,
// so such results are packed into their unit, as a delta from those of an earlier scan. See resultdelta.go.

// resultSet is some checks of a container, each with a revision and an outcome, that had packed results together.
type resultSet struct {
	ID          int64  `db:"id"`
	ContainerID int64  `db:"container_id"`
	Digest      string `db:"digest"`
	Baseline    []byte `db:"baseline"`
}

type resultSetCheck struct {
	ResultSetID int64        `db:"result_set_id"`
	CheckID     int64        `db:"check_id"`
	Outcome     scan.Outcome `db:"outcome"`
}

// isRoutine reports whether a result is packed.
// Queries on failures, errors and changes of outcome find all of those in check_results.
func (r CheckResult) isRoutine() bool {
	isQuiet := (r.Outcome == scan.Pass || r.Outcome == scan.Skipped) &&
		r.Unresolved == 0 && len(r.Verdict.Examples) == 0
	return isQuiet && r.Severity == "" && r.Verdict.Outcome == r.Outcome &&
		(r.Previous == r.Outcome || r.Previous == "")
}

// AddUnitResults stores all the verdicts of one unit, which must have the same time.
func (q *Queries) AddUnitResults(ctx context.Context, unitID int64, results []CheckResult) error {
	var routine, others []CheckResult
	for _, result := range results {
		if result.isRoutine() {
			routine = append(routine, result)
		} else {
			others = append(others, result)
		}
	}
	if err := insertAll(ctx, q, "check_results", others); err != nil || len(routine) == 0 {
		return err
	}
	lines := make([]string, len(routine))
	for i, result := range routine {
		var err error
		if lines[i], err = lineOf(ctx, result); err != nil {
			return err
		}
	}
	set, err := q.resultSetFor(ctx, routine, lines)
	if err != nil {
		return err
	}
	base, err := decodeBaseline(set.Baseline)
	if err != nil {
		return err
	}
	unit := Unit{ID: unitID, ResultSetID: set.ID, ResultDelta: base.deltaOf(lines), JudgedAt: routine[0].At}
	return update(ctx, q, "units", unit, "result_set_id", "result_delta", "judged_at")
}

// resultSetFor finds the set of some results, or adds it with their lines as its baseline.
func (q *Queries) resultSetFor(ctx context.Context, results []CheckResult, lines []string) (resultSet, error) {
	hash := sha256.New()
	for _, result := range results {
		fmt.Fprintln(hash, result.CheckID, result.Revision, result.Outcome)
	}
	containerID, digest := results[0].ContainerID, fmt.Sprintf("%.12x", hash.Sum(nil))
	const query = `SELECT * FROM result_sets WHERE container_id = ? AND digest = ?`
	set, found, err := find[resultSet](ctx, q, query, containerID, digest)
	if err != nil || found {
		return set, err
	}
	set = resultSet{ContainerID: containerID, Digest: digest, Baseline: newBaseline(lines).encode()}
	if err := insert(ctx, q, "result_sets", &set); err != nil {
		return set, err
	}
	members := make([]resultSetCheck, len(results))
	for i, result := range results {
		members[i] = resultSetCheck{set.ID, result.CheckID, result.Outcome}
	}
	return set, insertAll(ctx, q, "result_set_checks", members)
}

// unpack gives the packed results of some units, in their order: those of one check, or of all for a checkID of 0.
func (q *Queries) unpack(ctx context.Context, units []Unit, checkID int64) (results []CheckResult, err error) {
	ids := make([]int64, len(units))
	for i, unit := range units {
		ids[i] = unit.ResultSetID
	}
	sets, err := allIn[resultSet](ctx, q, `SELECT * FROM result_sets WHERE id IN (?)`, distinct(ids))
	if err != nil {
		return nil, err
	}
	baselines := make(map[int64]baseline, len(sets))
	for _, set := range sets {
		if baselines[set.ID], err = decodeBaseline(set.Baseline); err != nil {
			return nil, err
		}
	}
	for _, unit := range units {
		base, exists := baselines[unit.ResultSetID]
		if !exists { // it has been deleted since the unit was read
			continue
		}
		lines, err := base.linesOf(unit.ResultDelta)
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			if checkID != 0 && !isLineOf(line, checkID) {
				continue
			}
			result, err := resultOf(ctx, unit, line)
			if err != nil {
				return nil, err
			}
			results = append(results, result)
		}
	}
	return results, nil
}

// resultsWhere gives all results that meet a condition on their operation and container,
// by container and then by check.
func (q *Queries) resultsWhere(ctx context.Context, condition string, args ...any) ([]CheckResult, error) {
	results, err := all[CheckResult](ctx, q, `SELECT * FROM check_results WHERE `+condition, args...)
	if err != nil {
		return nil, err
	}
	units, err := all[Unit](ctx, q, `SELECT * FROM units WHERE result_set_id IS NOT NULL AND `+condition, args...)
	if err != nil {
		return nil, err
	}
	packed, err := q.unpack(ctx, units, 0)
	results = append(results, packed...)
	slices.SortFunc(results, func(a, b CheckResult) int {
		return cmp.Or(cmp.Compare(a.ContainerID, b.ContainerID), cmp.Compare(a.CheckID, b.CheckID))
	})
	return results, err
}

// unitsWith selects the units in which a check has a packed result with one of some outcomes.
func unitsWith(checkID int64, outcomes ...scan.Outcome) selection {
	s := selection{from: "units"}
	s.where(`container_id = (SELECT container_id FROM checks WHERE id = ?)`, checkID)
	const query = `result_set_id IN (SELECT result_set_id FROM result_set_checks WHERE check_id = ? AND outcome IN (?))`
	s.where(query, checkID, outcomes)
	return s
}

// newestFirst merges two lists of one check's results.
func newestFirst(a, b []CheckResult) []CheckResult {
	merged := append(slices.Clip(a), b...)
	slices.SortStableFunc(merged, func(a, b CheckResult) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(b.OperationID, a.OperationID))
	})
	return merged
}

// rewritePacked passes each packed line of some sets through change. The query selects the sets.
func (q *Queries) rewritePacked(
	ctx context.Context, change func(Unit, string) (string, error), query string, args ...any,
) error {
	sets, err := all[resultSet](ctx, q, query, args...)
	for i := 0; err == nil && i < len(sets); i++ {
		err = q.rewriteSet(ctx, sets[i], change)
	}
	return err
}

func (q *Queries) rewriteSet(ctx context.Context, set resultSet, change func(Unit, string) (string, error)) error {
	const query = `SELECT * FROM units WHERE container_id = ? AND result_set_id = ? ORDER BY id`
	units, err := all[Unit](ctx, q, query, set.ContainerID, set.ID)
	if err != nil {
		return err
	}
	if len(units) == 0 {
		return q.exec(ctx, `DELETE FROM result_sets WHERE id = ?`, set.ID)
	}
	old, err := decodeBaseline(set.Baseline)
	if err != nil {
		return err
	}
	var base baseline
	for i, unit := range units {
		before, err := old.linesOf(unit.ResultDelta)
		after := slices.Clone(before)
		for j := 0; err == nil && j < len(after); j++ {
			after[j], err = change(unit, before[j])
		}
		if err != nil {
			return err
		}
		if i == 0 { // the old baseline may be of a scan that has been pruned, so it is not kept
			base = newBaseline(after)
		}
		if slices.Equal(before, after) && slices.Equal(old.lines, base.lines) {
			continue
		}
		q.Rebuild()
		unit.ResultDelta = base.deltaOf(after)
		if err := update(ctx, q, "units", unit, "result_delta"); err != nil {
			return err
		}
	}
	set.Baseline = base.encode()
	return update(ctx, q, "result_sets", set, "baseline")
}

// pruneResultSets deletes the sets that no unit has any more.
func (q *Queries) pruneResultSets(ctx context.Context) error {
	return q.exec(ctx, `DELETE FROM result_sets WHERE NOT EXISTS (
		SELECT 1 FROM units WHERE units.container_id = result_sets.container_id
		AND units.result_set_id = result_sets.id)`)
}
