package scan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// PassedRows takes the rows of a container that no check holds back.
type PassedRows interface {
	// Start comes first, also when no row follows.
	Start(fields []schema.Field) error
	// Add takes a row, whose values are valid only during the call.
	Add(values []schema.Value) error
	// TakesParquet reports whether the rows may come through AddParquet instead.
	TakesParquet() bool
	// AddParquet takes over a file that holds all the rows.
	AddParquet(path string, rows int64) error
}

// Split sends each row that a container's scans read either to the passed or to the failed rows. A scan whose Request
// has a Split sends a table's rows itself. For files it only notes the places of rows, and Finish then copies them
// as they are stored.
type Split struct {
	target   Target
	passed   PassedRows
	failed   func(FailedRow) error
	unmasked bool

	// masker is set by start.
	masker rowMasker
	// files are those whose rows were read, unless allFiles is set.
	files    []string
	allFiles bool
	routes   routes
	// blameless names the checks that failed without pointing at rows.
	blameless  []string
	judgedRows bool

	// mu guards failed and the row that it is given.
	mu  sync.Mutex
	row schema.Row
	// refusal says why the passed rows must not be used.
	refusal atomic.Pointer[Refusal]
}

// Refusal says why a container gets no passed rows.
type Refusal struct {
	// Cause is nil where the scan's result shows it already, as with a check in error.
	Cause error
}

// NewSplit prepares the split of one container. Unless unmasked is set, failed rows are masked, and a passed row that
// masking would change is a Refusal.
func NewSplit(target Target, passed PassedRows, failed func(FailedRow) error, unmasked bool) *Split {
	return &Split{target: target, passed: passed, failed: failed, unmasked: unmasked}
}

// Refuse keeps the passed rows from being used. The first call counts.
func (s *Split) Refuse(cause error) { s.refusal.CompareAndSwap(nil, &Refusal{cause}) }

// Refusal is nil while the passed rows are whole and unaltered.
func (s *Split) Refusal() *Refusal { return s.refusal.Load() }

// Blameless names the checks that failed on the container as a whole, and so held back no row.
func (s *Split) Blameless() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.blameless)))
}

// IsUnjudged reports whether rows were read, and no check looked at them one by one.
func (s *Split) IsUnjudged() bool { return s.hasRows() && !s.judgedRows }

func (s *Split) hasRows() bool { return s.allFiles || len(s.files) > 0 }

func (s *Split) start(relation *source.Relation) error {
	if s.masker.operands != nil {
		return nil
	}
	operands := rule.TopLevel(relation.Operands)
	s.masker = newRowMasker(s.target.Mask, operands, s.unmasked)
	for _, name := range slices.Sorted(maps.Keys(relation.Withheld)) {
		s.Refuse(cannotCopy(name, "cannot be read"))
	}
	fields := lists.Map(operands, func(o sqlexpr.Operand) schema.Field { return o.Field })
	for i, operand := range operands {
		if operand.Placeholder != nil {
			s.Refuse(cannotCopy(operand.Field.Name, "is of a type whose values cannot be fetched"))
		}
		if relation.Copier != nil && relation.Copier.IsText {
			fields[i].Type = schema.Text
		}
	}
	if relation.Copier != nil && relation.Copier.SharesLines && len(s.target.Container.Settings.NullValues) > 0 {
		s.Refuse(problem.New(problem.Invalid,
			"no passed rows were written, since null_values would change those of a JSON document").
			WithCure("save it as JSON Lines, or leave that setting out"))
	}
	return s.passed.Start(fields)
}

func cannotCopy(field, why string) error {
	return problem.New(problem.Invalid, "no passed rows were written, since the field %q %s", field, why).
		WithCure("scan a view that leaves it out")
}

// admits reports whether a row that no check holds back is to be written.
func (s *Split) admits(valueOf func(int) schema.Value) bool {
	if s.Refusal() != nil {
		return false
	}
	field := s.masker.firstHidden(valueOf)
	if field != nil {
		s.Refuse(problem.New(problem.Invalid,
			"no passed rows were written, since masking would change values of the field %q", field.Name).
			WithCure("give --unmasked to write them in the clear"))
	}
	return field == nil
}

// reject hands over a failed row, with the values that valueOf gives.
func (s *Split) reject(row FailedRow, valueOf func(int) schema.Value) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.row = s.masker.mask(s.row, valueOf)
	row.Row = s.row
	return s.failed(row)
}

func (s *Split) rejectBroken(row *source.StoredRow) error {
	failed := FailedRow{
		File: row.File, Line: row.Line, Checks: []string{"broken row: " + row.Broken}, BrokenLine: row.Text,
	}
	if !s.unmasked {
		failed.BrokenLine = s.target.Mask.Line(s.target.Container.FieldNames(), row.Text)
	}
	return s.reject(failed, func(int) schema.Value { return schema.Value{} })
}

// Finish ends the split once the container's last scan has run. It gives what could not be read of the files.
func (s *Split) Finish(ctx context.Context) (damage source.Damage, err error) {
	read := source.Read{Files: slices.Compact(slices.Sorted(slices.Values(s.files)))}
	if s.allFiles {
		read.Files = nil
	}
	relation, err := s.target.Session.Relation(ctx, s.target.Container, read)
	if err == nil {
		err = s.start(relation)
	}
	if err != nil || !s.hasRows() {
		return damage, err
	}
	if err := requireUTF8(s.target.Container, relation, nil); err != nil {
		s.Refuse(fmt.Errorf("no passed rows were written, since %w", err))
	}
	if relation.Copier != nil {
		if err := s.copyFiles(ctx, relation.Copier); err != nil {
			return damage, err
		}
	}
	if !s.target.Session.Consistent(ctx) {
		return damage, errChanged()
	}
	if relation.Damage != nil {
		damage, err = relation.Damage(ctx)
	}
	if len(damage.Files) > 0 {
		s.Refuse(nil)
	}
	return damage, err
}

func errChanged() error {
	return problem.New(problem.Unavailable, "its data changed while its rows were being split").
		WithCure("run again when it is at rest")
}

// copyFiles reads the files once more, and sends each row where its place says. Rows that share their places have been
// sent already, so that only broken lines are left of those.
func (s *Split) copyFiles(ctx context.Context, copier *source.Copier) error {
	toParquet := s.passed.TakesParquet() && !copier.SharesLines
	var kept atomic.Int64
	values := make([]schema.Value, len(s.masker.operands))
	keep := func(row *source.StoredRow) (bool, error) {
		switch checks, isInput := s.routes.of(row.File, row.Line); {
		case row.Broken != "" && !s.routes.isPastLimit(row.File, row.Line):
			return false, s.rejectBroken(row)
		case row.Broken != "", !isInput, copier.SharesLines:
			return false, nil
		case len(checks) > 0:
			return false, s.reject(FailedRow{File: row.File, Line: row.Line, Checks: checks}, row.Value)
		case !s.admits(row.Value):
			return false, nil
		case toParquet:
			kept.Add(1)
			return true, nil
		}
		for i := range values {
			values[i] = row.Value(i)
		}
		return false, s.passed.Add(values)
	}
	path, err := copier.Copy(ctx, source.CopyRequest{Keep: keep, Parquet: toParquet})
	if err != nil || !toParquet {
		return err
	}
	return s.passed.AddParquet(path, kept.Load())
}
