// Package grouping decides which failures have one cause, and says what that cause is. It reads no store and no
// source.
package grouping

import (
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Class says what a failure is about, and so which failures it can cause or follow from.
type Class int

// The classes, in the order in which one is preferred as the description of an incident.
const (
	Schema     Class = iota // the container's fields
	Rows                    // which rows there are: too few, too many, repeated, late or unreadable
	Reference               // rows that refer to nothing
	Nulls                   // missing values
	Values                  // wrong values
	Figure                  // an aggregate of a field
	Comparison              // a difference from another container
)

// Direction says whether rows are missing or in surplus.
type Direction int

// The directions. The zero one means that it is not known.
const (
	Fewer Direction = -1
	More  Direction = 1
)

// Symptom is the failures of one check that were first seen by one scan.
type Symptom struct {
	Container string
	CheckID   int64
	CheckName string
	// Spec is zero for rows and files that could not be read.
	Spec rule.Spec
	// Fault is set for a load_drift check, where the load's history still has it.
	Fault     *load.Fault
	Direction Direction
	// Fields are the offending ones. Numeric means that one of them is a number.
	Fields  []string
	Numeric bool
	// Ref is the container of the same datastore that the check refers to or compares with.
	Ref string

	Anomalies []int64
	// Incident is 0 for a symptom that is yet to be grouped.
	Incident int64
	// Failing counts its rows, where it has any.
	Failing int64
	Warning bool
	Closed  bool

	// The fault arose after the scan PriorScan, and was seen by FirstScan, at Since. Scans' ids rise with time.
	// PriorScan is 0 where the check had never been judged before.
	Since                time.Time
	FirstScan, PriorScan int64
	// FailedBefore means that the check failed in PriorScan too. It is known only of a new symptom.
	FailedBefore bool

	// Loads names the days, batches or files in which its rows gather, if they do.
	Loads []string
	// Key is the field that identifies a row, and Keys holds its values in the examples.
	Key  string
	Keys []schema.Value
	// AllKeys means that Keys covers every failing row.
	AllKeys bool
}

// Class tells what it is about from its rule.
func (s *Symptom) Class() Class {
	switch s.Spec.Rule {
	case "expected_schema", "field_count":
		return Schema
	case "", "volumetric", "freshness", "unique", "time_distribution_size", "min_partition_size", "max_partition_size":
		return Rows
	case "exists_in":
		return Reference
	case "not_null", "any_not_null", "not_empty":
		return Nulls
	case "aggregation_comparison", "is_replica_of", "data_diff":
		if s.Ref == s.Container {
			return Figure
		}
		if s.comparesCounts() {
			return Rows
		}
		return Comparison
	case rule.LoadDrift:
		return s.loadClass()
	}
	switch {
	case s.Spec.Aggregate == "null_percent":
		return Nulls
	case s.Spec.Scope().JudgesRows():
		return Values
	}
	return Figure
}

func (s *Symptom) loadClass() Class {
	switch {
	case s.Fault == nil && len(s.Fields) == 0, s.Fault != nil && s.Fault.IsAboutRows():
		return Rows
	case s.Fault != nil && s.Fault.IsAboutNulls():
		return Nulls
	}
	return Figure
}

func (s *Symptom) isLoad() bool  { return s.Spec.Rule == rule.LoadDrift }
func (s *Symptom) isStale() bool { return s.Spec.Rule == "freshness" }

// comparesCounts reports whether it holds the number of rows against another container's.
func (s *Symptom) comparesCounts() bool {
	return s.Spec.Rule == "aggregation_comparison" && s.Spec.Expression == rule.CountRows && s.Ref != s.Container
}

// isMalformed reports whether its values are not of the form that a query on them expects.
func (s *Symptom) isMalformed() bool {
	formatRules := []string{"is_type", "matches_pattern", "expected_values", "min_length", "max_length"}
	return slices.Contains(formatRules, s.Spec.Rule)
}

func (s *Symptom) lacksRows() bool { return s.Class() == Rows && s.Direction == Fewer }

// isWhole reports whether it is about the container as a whole, and not about some of its rows.
func (s *Symptom) isWhole() bool { return s.Spec.Rule == "" || !s.Spec.Scope().JudgesRows() }

// hasOnset reports whether the check was judged before without this fault. A fault that a check finds when it first
// looks may be of any age.
func (s *Symptom) hasOnset() bool { return s.PriorScan != 0 }

// maxLag is how long a fault may take to show in a table that is built from the faulty one.
const maxLag = 72 * time.Hour

// simultaneous reports whether two faults can have arisen at the same moment.
func simultaneous(a, b *Symptom) bool {
	return a.FirstScan == b.FirstScan || a.PriorScan < b.FirstScan && b.PriorScan < a.FirstScan
}

func withinLag(a, b *Symptom) bool { return a.Since.Sub(b.Since).Abs() <= maxLag }

func opposed(a, b *Symptom) bool { return a.Direction*b.Direction < 0 }

// sameLoad takes a day to be part of its month, and an hour part of its day.
func sameLoad(a, b *Symptom) bool {
	holds := func(outer, inner string) bool {
		return outer == inner || strings.HasPrefix(inner, outer+" ") || strings.HasPrefix(inner, outer+"-")
	}
	return slices.ContainsFunc(a.Loads, func(x string) bool {
		return slices.ContainsFunc(b.Loads, func(y string) bool { return holds(x, y) || holds(y, x) })
	})
}

func differentLoads(a, b *Symptom) bool {
	return len(a.Loads) > 0 && len(b.Loads) > 0 && !sameLoad(a, b)
}

func shareField(a, b *Symptom) bool {
	return slices.ContainsFunc(a.Fields, func(field string) bool { return lists.ContainsFold(b.Fields, field) })
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}
