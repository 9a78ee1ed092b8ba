package scan

import (
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/band"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source"
)

// Result is what a container's scan found.
type Result struct {
	// Records counts the rows that were judged.
	Records int64
	// Checks has one entry for each requested check, in order.
	Checks []CheckResult
	// Also holds the values of Request.Also, not masked. It is nil when no records were read.
	Also []schema.Value
	// Damage is what could not be read. With a broken file, no check passes.
	Damage source.Damage
	// Consistent is false when the data changed between queries, so that nothing is proved mended.
	Consistent bool
}

// Reused counts what a scan judged by the answers that earlier ones kept, and did not read.
type Reused struct {
	Files   int   `json:"files"`
	Records int64 `json:"records"`
}

// CheckResult is one check's verdict.
type CheckResult struct {
	Outcome Outcome `json:"outcome"`
	Message string  `json:"message"`
	// Fault is the kind of the error that kept the check from a verdict.
	Fault problem.Code `json:"fault,omitempty"`
	// Fields are those that the check judges, spelled as the container spells them.
	Fields []string `json:"fields"`
	// Asserted and Failing are nil for a container rule and for an error. A sql check has only Failing.
	Asserted *int64       `json:"asserted"`
	Failing  *int64       `json:"failing"`
	Observed schema.Value `json:"observed"`
	// Measurement is the figure to keep as history, where the rule has one.
	Measurement *band.Point `json:"measurement,omitempty"`
	// Band is the range that the figure was held against.
	Band *band.Range `json:"band,omitempty"`
	// Origin says where a Metadata check's figure came from.
	Origin string `json:"origin,omitempty"`
	// Shape means that a failure is one shape anomaly rather than one for each record.
	Shape    bool      `json:"shape,omitempty"`
	Examples []Example `json:"examples,omitempty"`
	// SQL lists the failing rows in the source, where one query can.
	SQL string `json:"sql,omitempty"`
	// Locus is the load and segment in which the fault lies.
	load.Locus
	// Tally, if set, has counted all failing rows by load and segment. It gives the Locus once the loads are measured.
	Tally *load.Tally `json:"-"`
	// Severity is set where it is not the check's own.
	Severity rule.Severity `json:"severity,omitempty"`
	// Mended holds the digests of the open records that were looked up and no longer fail.
	Mended []string `json:"-"`
	// Remaining holds the digests of the open keyless records that are no longer there as they were, but where one
	// row still has all the values that the check does not test. That row is the record, with its fault edited.
	Remaining []string `json:"-"`
}

// Example is a failing row, masked.
type Example struct {
	Row  schema.Row `json:"row"`
	File string     `json:"file,omitempty"`
	Line int64      `json:"line,omitempty"`
	// Record identifies the row by the request's key, or by its values.
	Record Record `json:"-"`
	// Aliases are its digests under each of Check.Identities that the container still has.
	Aliases []string `json:"-"`
}

// FailedRow is a masked row with the names of the checks that it fails. Its slices are reused.
type FailedRow struct {
	Row    schema.Row
	File   string
	Line   int64
	Checks []string
	// BrokenLine is the text of a line that is no record, which only a Split gives. Its Row is all NULL.
	BrokenLine string
}

// Record is a row's identity, with nothing in the clear.
type Record struct {
	Fields []string
	Digest string
	// Sealed holds the values of Fields, encrypted, so that the row can be looked up again.
	Sealed []byte
}
