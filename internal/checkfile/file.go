// Package checkfile reads and writes the YAML files in which people keep their checks.
package checkfile

import (
	"fmt"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Version is the only version of the format.
const Version = 1

// File is one checks file. What it leaves empty it does not speak of, so that applying it leaves that alone.
type File struct {
	// ID is the name under which the file owns its checks: its `id`, else its base name without the extension.
	ID   string
	Path string
	// Owner is that of the datastore.
	Owner      string
	Containers []Container
	Templates  []Template
}

// Container is what a file says about one container.
type Container struct {
	Name        string
	At          Position
	Description string
	Owner       string
	Tags        []string
	Key         []string
	Incremental string
	// Lookback is a duration for a time identifier, and a number for a batch number.
	Lookback string
	Loads    load.Settings
	// Query makes it a computed container.
	Query    string
	Settings schema.FileSettings
	Fields   []Field
	Checks   []Check
}

// Field is what a file says about one field.
type Field struct {
	Name        string
	At          Position
	Description string
	Tags        []string
	// Masked is nil where the file leaves masking as it is.
	Masked *bool
}

// Status says whether a check is scanned. The empty one means Active.
type Status string

// The statuses that a file can give a check.
const (
	Active Status = "active"
	Draft  Status = "draft"
)

// Check is a rule with what people know it by. Its Spec has passed rule.Validate.
type Check struct {
	// Name is empty where the file gives none.
	Name        string
	At          Position
	Description string
	Owner       string `json:",omitempty"`
	Tags        []string
	Status      Status
	Spec        rule.Spec
	// Evidence is why an inferred check holds. It is written as a comment and never read.
	Evidence string
}

// Position is a place in a checks file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Wrap puts the file and line before a mistake that was made there.
func (p Position) Wrap(err error) error {
	if p.File == "" {
		return err
	}
	code := problem.CodeOf(err)
	if code == problem.Internal {
		code = problem.Invalid
	}
	return problem.New(code, "%s: %w", p, err)
}
