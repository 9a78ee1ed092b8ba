package runner

import "time"

// AsOf is the time that the task's checks take for now.
func (t *Task) AsOf() time.Time {
	op := t.Run.Operation
	return op.Settings.Clock(op.AsOf, t.Session.Conn.Zone)
}
