package reconcile

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// A row without a key is known by all of its values, and a broken row by its line. An edit therefore looks like one
// fault gone and another come. This file pairs the two, so that the anomaly keeps its id, status and assignee.

// move says that a finding's row has become this one.
type move struct {
	finding store.Finding
	record  scan.Record
}

// followEditedRows gives the findings whose rows were edited their new identities. It reports whether there were any.
func (l *ledger) followEditedRows(ctx context.Context) (bool, error) {
	var moves []move
	for _, judgement := range l.Judgements {
		moves = append(moves, l.account(judgement).moves()...)
	}
	for _, m := range moves {
		if err := l.rename(ctx, m.finding, m.record); err != nil {
			return false, err
		}
	}
	// The row's closed findings go with it, so that one marked invalid stays quiet. An open one has moved by itself
	// if it still fails, and must otherwise keep the identity under which it was looked up.
	for _, m := range moves {
		others, err := l.q.FindingsIn(ctx, m.finding.AnomalyID)
		if err != nil {
			return false, err
		}
		for _, other := range others {
			isTaken := l.findings[findingKey{other.CheckID, m.record.Digest}] != nil
			if other.Status.IsOpen() || other.Digest != m.finding.Digest || isTaken {
				continue
			}
			if err := l.rename(ctx, other, m.record); err != nil {
				return false, err
			}
		}
	}
	return len(moves) > 0, nil
}

func (l *ledger) rename(ctx context.Context, finding store.Finding, record scan.Record) error {
	finding.Digest, finding.RecordFields, finding.Sealed = record.Digest, record.Fields, record.Sealed
	return l.q.SaveFinding(ctx, &finding)
}

// failingRow is a failing row that no finding stands for.
type failingRow struct {
	scan.Example
	message string
	// cells are the values of its identity, not masked.
	cells schema.Row
}

// moves pairs the open records whose rows are gone with the new failing rows that are most like them.
func (a *account) moves() (moves []move) {
	rows := a.unclaimedRows()
	if len(rows) == 0 {
		return nil
	}
	type pair struct {
		move
		distance int
	}
	var pairs []pair
	for _, finding := range a.open[a.Check.ID] {
		if finding.Kind != store.Record || a.seen[finding] || !isKeyless(*finding) || !a.mends(*finding) {
			continue
		}
		cells := scan.Record{Sealed: finding.Sealed}.Cells(a.Box)
		for _, row := range rows {
			if distance, alike := a.distance(*finding, cells, row); alike {
				pairs = append(pairs, pair{move{*finding, row.Record}, distance})
			}
		}
	}
	slices.SortStableFunc(pairs, func(x, y pair) int { return x.distance - y.distance })
	moved, taken := map[int64]bool{}, map[string]bool{}
	for _, p := range pairs {
		if !moved[p.finding.ID] && !taken[p.record.Digest] {
			moved[p.finding.ID], taken[p.record.Digest] = true, true
			moves = append(moves, p.move)
		}
	}
	return moves
}

// unclaimedRows lists the examples that would open or reactivate a finding, and marks the findings of the rest as seen.
func (a *account) unclaimedRows() (rows []failingRow) {
	if len(a.open[a.Check.ID]) == 0 {
		return nil
	}
	for _, part := range a.Parts {
		if part.Result.Outcome != scan.Fail || part.Result.Shape {
			continue
		}
		for i, example := range part.Result.Examples {
			if finding := a.recordOf(example); finding != nil && finding.Status != store.Resolved {
				a.seen[finding] = true
				continue
			}
			rows = append(rows, failingRow{example, a.recordMessage(part, i), example.Record.Cells(a.Box)})
		}
	}
	return rows
}

// isKeyless reports whether a record is known by all of its values, or by its line.
func isKeyless(finding store.Finding) bool {
	if finding.CheckID == 0 {
		return true
	}
	return len(finding.Examples) > 0 && len(finding.RecordFields) > 0 &&
		len(finding.RecordFields) == len(finding.Examples[0].Row)
}

// distance counts the cells in which a failing row differs from a finding's. alike means that it can be the same row.
func (a *account) distance(finding store.Finding, was schema.Row, row failingRow) (differing int, alike bool) {
	if finding.CheckID == 0 {
		return 0, finding.File == row.File && causeOf(finding.Message) == causeOf(row.message)
	}
	read := a.Check.Spec.Operands()
	var same, unreadDiffering int
	for _, cell := range was {
		switch now, shared := row.cells.Get(cell.Field); {
		case !shared:
		case now.Text == cell.Value.Text && now.IsNull() == cell.Value.IsNull():
			same++
		default:
			differing++
			if schema.Match(cell.Field, read) < 0 {
				unreadDiffering++
			}
		}
	}
	if hasKey := len(row.cells) < len(row.Row); hasKey {
		return differing, same > 0 && differing == 0
	}
	if a.remains(finding) {
		return differing, unreadDiffering == 0
	}
	// An edit changes a few cells, such as a note and the time of the last update.
	return differing, same > 0 && differing <= (len(was)+2)/3
}

// remains reports whether a keyless finding's row was found by the cells that its check does not test.
func (j Judgement) remains(finding store.Finding) bool {
	return slices.ContainsFunc(j.Parts, func(p Part) bool {
		return slices.Contains(p.Result.Remaining, finding.Digest)
	})
}

// causeOf is a broken row's message without its place.
func causeOf(message string) string {
	_, cause, _ := strings.Cut(message, unreadable)
	return cause
}
