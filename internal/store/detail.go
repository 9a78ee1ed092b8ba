package store

import "context"

// MaxDetailed bounds a check's measurements that have a Detail, which can be large.
const MaxDetailed = 400

// trimDetailed keeps only the latest measurements with a Detail of each check that has just been given one.
func (q *Queries) trimDetailed(ctx context.Context, added []Measurement) error {
	trimmed := map[int64]bool{}
	for _, m := range added {
		if m.Detail == nil || trimmed[m.CheckID] {
			continue
		}
		trimmed[m.CheckID] = true
		err := q.exec(ctx, `DELETE FROM measurements WHERE check_id = ? AND series = ? AND id NOT IN
			(SELECT id FROM measurements WHERE check_id = ? AND series = ? ORDER BY at DESC, id DESC LIMIT ?)`,
			m.CheckID, m.Series, m.CheckID, m.Series, MaxDetailed)
		if err != nil {
			return err
		}
	}
	return nil
}
