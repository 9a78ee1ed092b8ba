package service

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// purger masks what is stored of one check.
type purger struct {
	check store.Check
	gate  *mask.Gate
	// exposed means that the check reads a masked field, so that its messages and figures may tell of its values.
	exposed bool
	// identifierMasked means that the SQL of an incremental read, which says where it began, quotes a masked value.
	identifierMasked bool
}

func (p purger) run(ctx context.Context, book *checkbook) error {
	if err := p.history(ctx, book); err != nil {
		return err
	}
	check := p.check
	switch {
	case p.exposed && check.Message != "":
		check.Message = purgedMessage(nil)
	case check.Outcome == scan.Error:
		check.Message = p.gate.Message(nil, check.Message)
	}
	if redacted, quotes := infer.Redact(check.Spec, p.gate); quotes && p.exposed && check.Origin == store.Inferred {
		check.Spec, check.Status = redacted, store.CheckArchived
	}
	p.dropCopied(&check)
	if check.Message == p.check.Message && check.Copied == p.check.Copied && sameSpec(check.Spec, p.check.Spec) {
		return nil
	}
	return book.save(ctx, &check)
}

func (p purger) history(ctx context.Context, book *checkbook) error {
	q, check := book.q, p.check
	if q.Shred(); !check.ScannedAt.IsZero() {
		q.Rebuild()
	}
	if err := q.RewriteVerdicts(ctx, check.ID, p.verdict); err != nil {
		return err
	}
	if err := q.RewriteFindings(ctx, check.ID, p.finding); err != nil {
		return err
	}
	switch {
	case p.exposed && len(check.Spec.Judged()) > 0: // a count of rows tells of no value
		return q.DeleteMeasurements(ctx, check.ID)
	case check.Revision > 1 && p.gate.MasksAny():
		return q.DeleteFormerMeasurements(ctx, check.ID, book.service.seriesOf(check.Spec, nil), check.UpdatedAt)
	}
	return nil
}

// dropCopied takes out of a person's check the masked values that Assay put there. It goes back to what they wrote,
// and is archived if they only edited an inferred rule that cannot do without those values.
func (p purger) dropCopied(check *store.Check) {
	if check.Copied == nil {
		return
	}
	redacted, quotes := infer.Redact(check.Copied.Learned, p.gate)
	if !quotes {
		return
	}
	if written := asWritten(*check); written != nil {
		check.Spec = *written
	} else if !sameSpec(infer.Unlearn(check.Spec, check.Copied.Learned, redacted), check.Spec) {
		check.Spec, _ = infer.Redact(check.Spec, maskAll())
		check.Status = store.CheckArchived
	}
	check.Copied = nil
}

// asWritten is an authored check's rule without what Assay copied into it, and nil for one that began as inferred.
func asWritten(check store.Check) *rule.Spec {
	switch copied := check.Copied; {
	case copied == nil:
		return &check.Spec
	case copied.Written == nil:
		return nil
	default:
		return new(infer.Unlearn(check.Spec, copied.Learned, *copied.Written))
	}
}

// of gives the purger for what an earlier rule of the check may have left. Which fields that read is not known.
func (p purger) of(earlierRule bool) purger {
	p.exposed = p.exposed || earlierRule && p.gate.MasksAny()
	return p
}

func (p purger) verdict(result store.CheckResult) scan.CheckResult {
	p, v := p.of(result.Revision != p.check.Revision), result.Verdict
	v.Examples = p.examples(v.Examples, v.Failing)
	if p.identifierMasked {
		v.SQL = ""
	}
	if p.exposed {
		v.Message, v.Observed = purgedMessage(v.Failing), maskAll().Value("", v.Observed)
		v.Measurement, v.Band, v.SQL = nil, nil, ""
	} else if v.Outcome == scan.Error { // a source may quote a field that the check does not read, as a view does
		v.Message = p.gate.Message(nil, v.Message)
	}
	return v
}

func (p purger) finding(f store.Finding) store.Finding {
	p = p.of(p.check.Revision > 1 && f.LastSeen.Before(p.check.UpdatedAt))
	f.Examples = p.examples(f.Examples, f.Failing)
	if p.exposed {
		f.Message, f.Observed = purgedMessage(f.Failing), maskAll().Value("", f.Observed)
	}
	if p.exposed || p.identifierMasked {
		f.SQL = ""
	}
	return f
}

func (p purger) examples(examples []scan.Example, failingRows *int64) []scan.Example {
	gate := p.gate
	if p.exposed && (failingRows == nil || !p.check.Spec.Scope().JudgesRows()) { // these cells are not named after their fields
		gate = maskAll()
	}
	return lists.Map(examples, func(e scan.Example) scan.Example {
		e.Row = gate.Row(e.Row)
		return e
	})
}

func maskAll() *mask.Gate { return mask.New(mask.Policy{All: true}) }

func purgedMessage(failing *int64) string {
	const purged = "the details were purged when a field was masked"
	if failing == nil || *failing == 0 {
		return purged
	}
	return fmt.Sprintf("%d failing; %s", *failing, purged)
}
