package source

import (
	"context"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Copier reads the rows of files as they are stored: with their padding, their marks of missing values and their
// broken lines, all of which a query does not show.
type Copier struct {
	// Copy reads every row once. It gives the path of the Parquet file, if one was asked for, which the caller moves
	// or removes. Relation.Damage is complete afterwards.
	Copy func(ctx context.Context, request CopyRequest) (path string, err error)
	// IsText means that the files hold every value as text.
	IsText bool
	// SharesLines means that several rows may have one Place, as in a JSON document.
	SharesLines bool
}

// CopyRequest says what becomes of the rows that a Copier reads.
type CopyRequest struct {
	// Keep is given each row, and says whether it goes into the Parquet file. The row is valid only during the call.
	Keep func(row *StoredRow) (bool, error)
	// Parquet asks for a file of the kept rows. Keep is then called from several goroutines, and else in file order.
	Parquet bool
}

// StoredRow is one row of a file, or one broken line.
type StoredRow struct {
	File string
	Line int64
	// Value gives a top-level field by its position among those. Its text must be cloned to outlast the row.
	Value func(field int) schema.Value
	// Broken says why the line is no record, and Text is then the line. Such a row has no values.
	Broken, Text string
}
