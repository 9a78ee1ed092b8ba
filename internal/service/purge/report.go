package purge

import (
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
)

// Report says what a change of masks does to what is stored.
type Report struct {
	// Purged names the containers whose stored values are replaced by shapes.
	Purged []string
	// Archived and Restored name checks, as container:check.
	Archived, Restored []string

	confirmed bool
}

type reportKey struct{}

// Track gives a context under which changes of masks fill in the report. Unless confirmed is set, a change that
// would purge anything fails with an *UnconfirmedError, and changes nothing.
func Track(ctx context.Context, confirmed bool) (context.Context, *Report) {
	report := &Report{confirmed: confirmed}
	return context.WithValue(ctx, reportKey{}, report), report
}

func reportOf(ctx context.Context) *Report {
	if report, ok := ctx.Value(reportKey{}).(*Report); ok {
		return report
	}
	return &Report{confirmed: true}
}

// UnconfirmedError refuses a purge that the person has not agreed to. Its text says what the purge would do.
type UnconfirmedError struct{ Report Report }

func (e *UnconfirmedError) Error() string {
	text := "this purges the stored values of the masked fields in " + abridge(e.Report.Purged, "container")
	if len(e.Report.Archived) > 0 {
		text += ", and archives " + abridge(e.Report.Archived, "check") + " with their anomalies"
	}
	return text
}

// RequireConfirmed ends a transaction that may have masked something. See Track.
func RequireConfirmed(ctx context.Context) error {
	if report := reportOf(ctx); !report.confirmed && len(report.Purged) > 0 {
		return &UnconfirmedError{*report}
	}
	return nil
}

// Sentences says what was done. It is empty if nothing was.
func (r *Report) Sentences() (sentences []string) {
	if len(r.Purged) > 0 {
		sentences = append(sentences,
			"Purged the stored values of the masked fields in "+abridge(r.Purged, "container")+".")
	}
	if len(r.Archived) > 0 {
		sentences = append(sentences,
			"Archived "+abridge(r.Archived, "check")+" that had learned such values, and discarded their anomalies. "+
				"Unmasking brings the checks back.")
	}
	if len(r.Restored) > 0 {
		sentences = append(sentences, "Brought back "+abridge(r.Restored, "check")+" that masking had archived.")
	}
	return sentences
}

// ClauseOn says what was done to one container. It is empty if nothing was.
func (r *Report) ClauseOn(container string) string {
	if !slices.Contains(r.Purged, container) {
		return ""
	}
	var archived []string
	for _, name := range r.Archived {
		if check, isOwn := strings.CutPrefix(name, container+":"); isOwn {
			archived = append(archived, check)
		}
	}
	if len(archived) == 0 {
		return "stored values are purged"
	}
	return "stored values are purged, which archives " + abridge(archived, "check")
}

func (r *Report) addPurged(container string) {
	if !slices.Contains(r.Purged, container) {
		r.Purged = append(r.Purged, container)
	}
}

func abridge(names []string, noun string) string {
	const maxNames = 10
	listed := strings.Join(names[:min(len(names), maxNames)], ", ")
	if len(names) > maxNames {
		listed += " and more"
	}
	return console.Count(int64(len(names)), noun) + " (" + listed + ")"
}
