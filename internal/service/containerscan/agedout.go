package containerscan

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/store"
)

// keepAgedOutRecords keeps open the records that have only grown too old for a filter that follows the clock. Each
// is judged again at the time when it was last seen, and stays open unless it passes then too.
func (s *scanner) keepAgedOutRecords(ctx context.Context, request scan.Request, read checkRead) error {
	check := read.check
	if !check.Spec.FiltersByClock() || check.Spec.Native || !read.window.Whole {
		return nil
	}
	verdict := check.parts[len(check.parts)-1].Result
	gone := map[time.Time][]store.Finding{}
	for _, finding := range check.past.Open {
		if finding.Kind == store.Record && slices.Contains(verdict.Mended, finding.Digest) {
			seenAt := cmp.Or(check.past.JudgedAt[finding.ID], finding.LastSeen)
			gone[seenAt] = append(gone[seenAt], finding)
		}
	}
	for seenAt, findings := range gone {
		again := scan.Check{Name: check.Name, Spec: check.Spec}
		for _, finding := range findings {
			again.Open = append(again.Open, recordOf(finding))
		}
		then := countOnly(request, again)
		then.Now = seenAt
		scanned, err := scan.Run(ctx, then)
		if err != nil {
			return err
		}
		for _, finding := range findings {
			if !slices.Contains(scanned.Checks[0].Mended, finding.Digest) {
				check.agedOut = append(check.agedOut, finding.ID)
			}
		}
	}
	return nil
}

func recordOf(finding store.Finding) scan.Record {
	return scan.Record{Fields: finding.RecordFields, Digest: finding.Digest, Sealed: finding.Sealed}
}
