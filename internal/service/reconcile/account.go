package reconcile

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// atLeast begins the message of a roll-up that may have missed rows. It stays until all are counted again.
const atLeast = "at least "

// account reconciles one judgement.
type account struct {
	*ledger
	Judgement
	// seen holds the findings that the judgement shows to be there still.
	seen map[*store.Finding]bool
	// placed holds the records whose file and line it has set.
	placed map[*store.Finding]bool
	// changed holds the invalid records that fail with other values than those that were dismissed.
	changed map[*store.Finding]bool
	// room is how many more record findings may be opened.
	room int
}

func (l *ledger) account(judgement Judgement) *account {
	return &account{
		ledger: l, Judgement: judgement, room: l.MaxAnomalies,
		seen: map[*store.Finding]bool{}, placed: map[*store.Finding]bool{}, changed: map[*store.Finding]bool{},
	}
}

func (a *account) settle(ctx context.Context) (Standing, error) {
	if a.Loads != nil {
		return a.settleLoads(ctx)
	}
	failed := slices.DeleteFunc(slices.Clone(a.Parts), func(p Part) bool { return p.Result.Outcome != scan.Fail })
	news := slices.DeleteFunc(slices.Clone(failed), a.isKnownReread)
	for _, part := range news {
		for _, example := range part.Result.Examples {
			if finding := a.recordOf(example); finding != nil && !part.Result.Shape {
				a.seen[finding] = true
			}
		}
	}
	// Mended records go first, which makes room for those that still fail.
	if err := a.closeMended(ctx, true); err != nil {
		return Standing{}, err
	}
	for _, part := range news {
		if err := a.raise(ctx, part); err != nil {
			return Standing{}, err
		}
	}
	if err := a.closeMended(ctx, false); err != nil {
		return Standing{}, err
	}
	standing := Standing{NoNews: len(failed) > 0 && len(news) == 0}
	for _, finding := range a.open[a.Check.ID] {
		if finding.Status == store.Active && !a.seen[finding] && !slices.Contains(a.Foreign, finding.ID) {
			standing.Lingering = append(standing.Lingering, *finding)
		}
	}
	return standing, nil
}

func (a *account) isKnownReread(part Part) bool {
	if !part.Reread || part.Result.Shape {
		return part.Reread
	}
	isNew := func(example scan.Example) bool { return a.recordOf(example) == nil }
	rollUp := a.shapeOf(store.RollUp, part)
	return rollUp.ID != 0 && rollUp.Status != store.Resolved ||
		part.listsAll() && !slices.ContainsFunc(part.Result.Examples, isNew)
}

// recordOf finds the finding that knows a row by any of its identities. One that is not resolved comes first.
func (a *account) recordOf(example scan.Example) (resolved *store.Finding) {
	for _, digest := range identities(example) {
		finding := a.findings[findingKey{a.Check.ID, digest}]
		if finding != nil && finding.Status != store.Resolved {
			return finding
		}
		resolved = cmp.Or(resolved, finding)
	}
	return resolved
}

func (a *account) raise(ctx context.Context, part Part) error {
	if !part.Result.Shape && part.Result.Failing != nil {
		return a.raiseRecords(ctx, part)
	}
	finding := a.shapeOf(store.Shape, part)
	if a.outranks(finding, part) {
		return nil
	}
	if err := a.regrade(ctx, finding, part); err != nil {
		return err
	}
	finding.Message, finding.Failing, finding.Observed = part.Result.Message, part.Result.Failing, part.Result.Observed
	finding.Examples, finding.File = a.bounded(part.Result.Examples), a.onlyFile(part)
	return a.sight(ctx, finding, part)
}

// shapeOf finds or makes a part's shape finding or roll-up. While that is open for other values of the check's
// variables, these values get one of their own, so that mending one does not close the other.
func (a *account) shapeOf(kind store.AnomalyKind, part Part) *store.Finding {
	digest := a.digest(kind, part)
	shared, own := a.findings[findingKey{a.Check.ID, digest}], a.findings[findingKey{a.Check.ID, digest + a.Vars}]
	if own != nil || shared != nil && slices.Contains(a.Foreign, shared.ID) {
		digest += a.Vars
	}
	return cmp.Or(a.findings[findingKey{a.Check.ID, digest}], &store.Finding{Kind: kind, Digest: digest})
}

func (a *account) bounded(examples []scan.Example) []scan.Example {
	return examples[:min(len(examples), a.Examples)]
}

// onlyFile is the file that a shape finding came from, where there is just one.
func (a *account) onlyFile(part Part) string {
	if part.File == "" && len(part.Entire) == 1 {
		return part.Entire[0]
	}
	return part.File
}

// raiseRecords gives failing rows findings of their own while there is room, and rolls up the rest.
func (a *account) raiseRecords(ctx context.Context, part Part) error {
	var rest []scan.Example
	var opened int64
	if a.Check.IsSuspect() {
		part.Result.Examples = openingOrder(a.Check.Spec, part.Result.Examples, a.room)
	}
	host := a.strayHost(part)
	rows := map[*store.Finding][]scan.Example{} // rows that repeat a key are one record
	for i, example := range part.Result.Examples {
		finding := cmp.Or(a.recordOf(example), a.newRecord(example))
		if opens := finding.ID == 0 || returns(finding.Status); opens && a.room <= 0 || host != 0 && finding.ID == 0 {
			rest = append(rest, example)
			continue
		} else if opens {
			a.room, opened = a.room-1, opened+1
		}
		if finding.Status == store.Invalid && len(rows[finding]) == 0 {
			a.changed[finding] = hasOtherValues(*finding, example)
		}
		rows[finding] = append(rows[finding], example)
		finding.Message, finding.Failing = a.recordMessage(part, i), new(int64(len(rows[finding])))
		finding.Examples = rows[finding]
		a.place(finding, example)
		if err := a.sight(ctx, finding, part); err != nil {
			return err
		}
	}
	unlisted, err := a.stillFailing(ctx, part)
	if err != nil {
		return err
	}
	left := part.failing() - int64(len(part.Result.Examples)-len(rest)) - unlisted
	return a.rollUp(ctx, part, max(left, int64(len(rest))), part.failing()-part.Repeated-opened, rest, host)
}

// place notes where a record was seen. One that may fail in another file too belongs to no file, so that mending
// one of them does not close it.
func (a *account) place(finding *store.Finding, example scan.Example) {
	mayBeElsewhere := a.placed[finding] || finding.Status.IsOpen() && len(a.covering(*finding)) == 0
	if a.placed[finding] = true; mayBeElsewhere && finding.File != example.File {
		finding.File, finding.Line = "", 0
		return
	}
	finding.File, finding.Line = example.File, example.Line
}

func (a *account) newRecord(example scan.Example) *store.Finding {
	finding := &store.Finding{
		Kind:   store.Record,
		Digest: example.Record.Digest, RecordFields: example.Record.Fields, Sealed: example.Record.Sealed,
	}
	for _, digest := range identities(example) {
		finding.AnomalyID = cmp.Or(finding.AnomalyID, a.anomalies[digest])
	}
	return finding
}

func (a *account) recordMessage(part Part, example int) string {
	if part.causes != nil {
		return part.causes[example]
	}
	return a.Check.Spec.Describe()
}

// stillFailing counts the part's failing rows that have an open finding but are not among its examples.
func (a *account) stillFailing(ctx context.Context, part Part) (int64, error) {
	var covered, others int64
	for _, finding := range a.open[a.Check.ID] {
		switch {
		case finding.Kind != store.Record || a.seen[finding] || !finding.Status.IsOpen() || a.mends(*finding):
		case part.File != "" && part.File != finding.File:
		case len(a.covering(*finding)) == 0:
			others++
		default:
			covered += *cmp.Or(finding.Failing, new(int64(1)))
			if err := a.sight(ctx, finding, part); err != nil {
				return 0, err
			}
		}
	}
	return covered + min(others, part.Repeated), nil
}

// rollUp keeps the count of the failing rows that have no finding of their own. left counts those of this
// read, and fresh the ones among them that no earlier read can have counted. A new roll-up joins the
// anomaly host, unless that is 0.
func (a *account) rollUp(ctx context.Context, part Part, left, fresh int64, examples []scan.Example, host int64) error {
	if left <= 0 {
		return nil
	}
	finding := a.shapeOf(store.RollUp, part)
	finding.AnomalyID = cmp.Or(finding.AnomalyID, host)
	file, about := a.onlyFile(part), ""
	if adds := finding.Failing != nil && !returns(finding.Status) && len(a.covering(*finding)) == 0; adds {
		if file != finding.File {
			file = ""
		}
		if part.Recount != nil {
			left = max(left, *part.Recount.Failing-a.rowsOfRecords(part.Recount.Mended))
		} else if left = max(left, *finding.Failing+max(fresh, 0)); part.Repeated > 0 && !part.Exact ||
			strings.HasPrefix(finding.Message, atLeast) {
			about = atLeast
		}
	}
	if len(examples) == 0 {
		examples = part.Result.Examples
	}
	finding.Failing, finding.Examples, finding.File = &left, a.bounded(examples), file
	finding.Message = about + console.Count(left, "failing row") + rollUpSeparator + part.Result.Message
	return a.sight(ctx, finding, part)
}

// rowsOfRecords counts the failing rows that have a finding of their own.
func (a *account) rowsOfRecords(mended []string) (rows int64) {
	for key, finding := range a.findings {
		fails := a.seen[finding] || finding.Status.IsOpen() && !slices.Contains(mended, finding.Digest)
		if key.checkID == a.Check.ID && finding.Kind == store.Record && fails &&
			!slices.Contains(a.Foreign, finding.ID) {
			rows += *cmp.Or(finding.Failing, new(int64(1)))
		}
	}
	return rows
}

// returns reports whether a finding of this status is reactivated when its fault is seen again.
func returns(status store.AnomalyStatus) bool {
	return status == store.Resolved || status == store.Discarded
}

// sight records that a finding's fault is there now.
func (a *account) sight(ctx context.Context, finding *store.Finding, part Part) error {
	event := store.AnomalyEvent{Check: a.Check.Name, Status: store.Active}
	switch {
	case finding.ID == 0:
		event.Kind = store.EventOpened
		finding.ContainerID, finding.CheckID, finding.FirstSeen = a.Container.ID, a.Check.ID, a.At
	case returns(finding.Status):
		event.Kind = store.EventReactivated
	case finding.Status == store.Invalid:
		var err error
		if event.Text, err = a.outgrowsDismissal(ctx, finding, part); err != nil {
			return err
		}
		if event.Text != "" {
			event.Kind = store.EventReactivated
		}
	}
	finding.Fields, finding.SQL = part.Result.Fields, part.Result.SQL
	finding.Locus = part.Result.Locus
	if finding.Kind == store.Record { // where the other rows gather is nothing to this one
		finding.Locus = load.Locus{}
	}
	finding.LastSeen, finding.OperationID = a.At, a.OperationID
	a.seen[finding] = true
	return a.save(ctx, finding, event)
}
