package purge

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/checkbook"
	"github.com/assay-dq/assay/internal/service/series"
	"github.com/assay-dq/assay/internal/store"
)

// checkPurger masks what is stored of one check.
type checkPurger struct {
	check store.Check
	gate  *mask.Gate
	// ofRef, if set, is the gate of a container that the check has read, now or under an earlier rule.
	ofRef *mask.Gate
	// refFolders masks that container's paths.
	refFolders *mask.Folders
	// seriesID identifies the measurements of the check's present rule.
	seriesID string
	// exposed means that the check reads a masked field, so that its messages and figures may reveal its values.
	exposed bool
	// earlierRule means that the result at hand is from before the check was changed.
	earlierRule bool
	// identifierMasked means that the SQL of an incremental read, which says where it began, quotes a masked value.
	identifierMasked bool
	loads            loadNames
}

func (s *Purger) forCheck(check store.Check, gate *mask.Gate) checkPurger {
	return checkPurger{check: check, gate: gate, seriesID: series.ID(s.Box, check.Spec, nil)}
}

func (p checkPurger) run(ctx context.Context, book *checkbook.Book) error {
	if err := p.history(ctx, book); err != nil {
		return err
	}
	check, err := p.dropAcceptances(ctx, book)
	if err != nil {
		return err
	}
	check = p.redacted(check)
	sameRule := check.Copied == p.check.Copied && checkbook.SameSpec(check.Spec, p.check.Spec)
	if sameRule && check.Message == p.check.Message && check.Status == p.check.Status {
		return nil
	}
	return book.Save(ctx, &check)
}

// redacted gives the check without the masked values in its rule and its last message.
func (p checkPurger) redacted(check store.Check) store.Check {
	check.Message = p.refFolders.Mask(check.Message)
	switch {
	case (p.exposed || p.tellsOfAnyField()) && check.Message != "":
		check.Message = purgedMessage(nil)
	case check.Outcome == scan.Error:
		check.Message = p.errorMessage(check.Message)
	}
	if p.ofRef != nil { // nothing is learned from a ref
		return check
	}
	if redacted, quotes := infer.Redact(check.Spec, p.gate); quotes && p.exposed && check.Origin == store.Inferred {
		check.Spec, check.Status = redacted, store.CheckArchived
	}
	p.dropCopied(&check)
	return check
}

func (p checkPurger) errorMessage(text string) string {
	return cmp.Or(p.ofRef, p.gate).Message(nil, text)
}

func (p checkPurger) history(ctx context.Context, book *checkbook.Book) error {
	q, check := book.Queries, p.check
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
	case p.exposed && len(check.Spec.Judged())+len(check.Spec.GroupBy) > 0: // a count of rows reveals no value
		return q.DeleteMeasurements(ctx, check.ID)
	case check.Revision > 1 && p.gate.MasksAny():
		return q.DeleteFormerMeasurements(ctx, check.ID, p.seriesID, check.UpdatedAt)
	}
	return nil
}

// dropCopied removes the masked values that inference or accepting copied into an authored check. The check goes
// back to what its author wrote. If they only edited an inferred rule that needs those values, it is archived.
func (p checkPurger) dropCopied(check *store.Check) {
	if check.Copied == nil {
		return
	}
	redacted, quotes := infer.Redact(check.Copied.Learned, p.gate)
	if !quotes {
		return
	}
	if written := checkbook.AsWritten(*check); written != nil {
		check.Spec = *written
	} else if !checkbook.SameSpec(infer.Unlearn(check.Spec, check.Copied.Learned, redacted), check.Spec) {
		check.Spec, _ = infer.Redact(check.Spec, maskAll())
		check.Status = store.CheckArchived
	}
	check.Copied = nil
}

// forRevision gives the purger for one stored result. Which fields an earlier rule of the check read is not known,
// so its results count as exposed if any field is masked.
func (p checkPurger) forRevision(earlierRule bool, message string, examples []scan.Example) checkPurger {
	p.exposed = p.exposed || earlierRule && (p.gate.MasksAny() || p.ofRef != nil && wasComparison(message, examples))
	p.earlierRule = earlierRule
	return p
}

func (p checkPurger) verdict(result store.CheckResult) scan.CheckResult {
	v := result.Verdict
	v.Message = p.refFolders.Mask(v.Message)
	p = p.forRevision(result.Revision != p.check.Revision, v.Message, v.Examples)
	p, v.Locus = p.forLocus(v.Locus, v.Fields)
	p.exposed = p.exposed || p.namesHiddenLoad(v.Outcome, v.Message)
	v.Examples = p.examples(v.Examples, v.Failing)
	if p.identifierMasked || p.refFolders.Mask(v.SQL) != v.SQL {
		v.SQL = ""
	}
	if p.exposed {
		v.Message, v.Observed = purgedMessage(v.Failing), maskAll().Value("", v.Observed)
		v.Measurement, v.Band, v.SQL = nil, nil, ""
	} else if v.Outcome == scan.Error { // a source may quote a field that the check does not read, as a view does
		v.Message = p.errorMessage(v.Message)
	}
	return v
}

func (p checkPurger) finding(f store.Finding) store.Finding {
	p = p.forRevision(p.check.Revision > 1 && f.LastSeen.Before(p.check.UpdatedAt), f.Message, f.Examples)
	f.Digest, f.Message = p.digestOf(f), p.refFolders.Mask(f.Message)
	p, f.Locus = p.forLocus(f.Locus, f.Fields)
	f.Examples = p.examples(f.Examples, f.Failing)
	if p.exposed {
		f.Message, f.Observed = purgedMessage(f.Failing), maskAll().Value("", f.Observed)
	}
	if p.exposed || p.identifierMasked || p.refFolders.Mask(f.SQL) != f.SQL {
		f.SQL = ""
	}
	return f
}

func (p checkPurger) examples(examples []scan.Example, failingRows *int64) []scan.Example {
	// The cells of such examples need not be named after their fields.
	masksAll := p.exposed &&
		(failingRows == nil || !p.check.Spec.Scope().JudgesRows() || p.earlierRule && wasComparison("", examples))
	return lists.Map(examples, func(e scan.Example) scan.Example {
		if p.ofRef == nil {
			e.Row = maskRow(p.gate, e.Row)
		}
		if masksAll {
			e.Row = maskAll().Row(e.Row)
		}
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
