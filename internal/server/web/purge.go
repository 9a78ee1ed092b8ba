package web

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/purge"
	"github.com/assay-dq/assay/internal/store"
)

// trackPurge gives the context for a change that may purge stored values. Such a change fails until the form is
// sent again with the button that askToPurge adds to it.
func (c *request) trackPurge() (context.Context, *purge.Report) {
	return purge.Track(c.ctx, c.checked("purge"))
}

// askToPurge answers an unconfirmed purge with a question in its form, and returns any other error.
func (c *request) askToPurge(err error) error {
	unconfirmed, ok := errors.AsType[*purge.UnconfirmedError](err)
	if !ok {
		return err
	}
	question := purgeQuestion("Nothing has changed yet: "+unconfirmed.Error()+".", c.text("overwrite"))
	if c.fromHTMX() {
		return c.render(question)
	}
	return c.renderStatus(http.StatusConflict, question)
}

// withPurged adds what a change purged to its confirmation.
func withPurged(confirmation string, report *purge.Report) string {
	return strings.Join(append([]string{confirmation}, report.Sentences()...), " ")
}

// maskQuestion says what masking a field would purge and archive.
func maskQuestion(field string, onField []checks.Check) string {
	question := "Mask this field? " +
		"Its stored values are purged, also from the views that read it, and that cannot be undone."
	stored := lists.Map(onField, func(check checks.Check) store.Check { return check.Check })
	if names := purge.WouldArchive(stored, field); len(names) > 0 {
		question += " These checks are archived until it is unmasked, and their anomalies discarded: " +
			strings.Join(names, ", ") + "."
	}
	return question
}
