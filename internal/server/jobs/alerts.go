package jobs

import (
	"context"
	"sync"
	"time"
)

// alertPollInterval is how often a server looks for messages to send.
const alertPollInterval = time.Second

// deliverAlerts sends the alerts' messages in the background until ctx ends. wait waits for the last of them.
func (r Runner) deliverAlerts(ctx context.Context) (wait func()) {
	var sender sync.WaitGroup
	sender.Go(func() {
		for ticks := time.Tick(alertPollInterval); ctx.Err() == nil; {
			undelivered, err := r.Workspace.Alerts.Deliver(ctx, 0)
			if err != nil && ctx.Err() == nil {
				r.Log.ErrorContext(ctx, "alerts cannot be delivered", "error", err)
			}
			for _, d := range undelivered {
				r.Log.WarnContext(ctx, "an alert did not arrive",
					"alert", d.Message.Alert, "operation", d.OperationID, "status", d.Status, "error", d.Error)
			}
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	})
	return sender.Wait
}
