package sourcetest

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// Answer is what a Catalog gives to a query that contains To: an error, or rows, one a line, with | between cells.
type Answer struct {
	To, Rows string
	Err      error
}

// Catalog stands in for an engine that has no server to test on. The first answer that fits is given.
type Catalog []Answer

// Rows implements sqlsource.Querier.
func (c Catalog) Rows(_ context.Context, query string, each func(row []string)) error {
	for _, answer := range c {
		if !strings.Contains(query, answer.To) {
			continue
		}
		for line := range strings.Lines(strings.TrimSpace(answer.Rows)) {
			each(strings.Split(strings.TrimSpace(line), "|"))
		}
		return answer.Err
	}
	return fmt.Errorf("no answer fits %s", query)
}

// List runs an engine's catalog code on the answers. The first schema is the default one.
func (c Catalog) List(
	t *testing.T, read func(context.Context, sqlsource.Querier, *sqlsource.Listing) error, schemas ...string,
) map[string]schema.Container {
	t.Helper()
	listing, err := sqlsource.NewListing(sqlsource.Schemas{All: schemas}, schemas)
	Must(t, err)
	Must(t, read(t.Context(), c, listing))
	return ByName(listing.Containers())
}
