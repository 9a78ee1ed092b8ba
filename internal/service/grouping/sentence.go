package grouping

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Sentence says what happened, where, since when, and what it affects. Alerts send it, so it holds only names and
// counts: no value from a row, no segment, no load's name and none of a rule's parameters.
func (t *Topology) Sentence(lead *Symptom, symptoms []*Symptom) string {
	since := lead.Since
	var failing int64
	var otherChecks []int64
	var affected []string
	var likelyCause load.Cause
	for _, s := range symptoms {
		switch {
		case s.Container != lead.Container:
			affected = append(affected, s.Container)
			continue
		case s.Closed != lead.Closed:
		case s.CheckID == lead.CheckID:
			failing += s.Failing
		case !slices.Contains(otherChecks, s.CheckID):
			otherChecks = append(otherChecks, s.CheckID)
		}
		if s.Fault != nil && s.Closed == lead.Closed && (likelyCause == "" || s == lead) {
			likelyCause = s.Fault.Cause
		}
		if s.Since.Before(since) {
			since = s.Since
		}
	}
	text := fmt.Sprintf("%s %s since %s", lead.Container, lead.predicate(failing), since.UTC().Format(time.DateOnly))
	if likelyCause != "" {
		text += " (likely cause: " + string(likelyCause) + ")"
	}
	if len(otherChecks) > 0 {
		text += ", and fails " + console.Count(len(otherChecks), "more check")
	}
	slices.SortFunc(affected, func(a, b string) int {
		return cmp.Or(cmp.Compare(len(t.above(a)), len(t.above(b))), cmp.Compare(a, b))
	})
	if affected = slices.Compact(affected); len(affected) > 0 {
		text += "; it affects " + listed(affected, "more container")
	}
	return text + "."
}

// listed names a few, and counts the rest.
func listed(names []string, more string) string {
	const maxNamed = 3
	if len(names) > maxNamed {
		names = append(slices.Clone(names[:maxNamed-1]), console.Count(len(names)-maxNamed+1, more))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// predicate follows the container's name.
func (s *Symptom) predicate(failing int64) string {
	switch {
	case s.Spec.Rule == "" && failing > 0:
		return "has " + console.Count(failing, "row") + " that cannot be read"
	case s.Spec.Rule == "":
		return "has a file that cannot be read"
	case s.isLoad():
		return s.loadPredicate()
	case s.isWhole():
		return s.wholePredicate()
	}
	rows := "rows"
	if failing > 0 {
		rows = console.Count(failing, "row")
	}
	if fault := s.rowFault(); fault != "" && len(s.Fields) > 0 {
		return fmt.Sprintf("has %s with %s", rows, fmt.Sprintf(fault, listed(s.Fields, "more field")))
	}
	return fmt.Sprintf("has %s failing the check %s", rows, s.CheckName)
}

// rowFault is a format that takes the fields, or empty where the check's name says more.
func (s *Symptom) rowFault() string {
	switch s.Spec.Rule {
	case "not_null", "not_empty", "any_not_null":
		return "no %s"
	case "unique":
		return "a repeated %s"
	case "exists_in":
		return "%s not found in " + strings.ReplaceAll(s.refName(), "%", "%%")
	case "expected_values":
		return "an unexpected value of %s"
	case "positive", "not_negative", "greater_than", "min_value", "greater_than_field":
		return "%s too low"
	case "less_than", "max_value", "less_than_field":
		return "%s too high"
	case "between", "between_fields", "after_date_time", "before_date_time":
		return "%s out of range"
	case "not_future":
		return "%s in the future"
	case "matches_pattern", "is_type", "min_length", "max_length", "is_address", "is_credit_card":
		return "a malformed %s"
	case "equal_to", "equal_to_field", "predicted_by", "determined_by":
		return "a wrong %s"
	}
	return ""
}

func (s *Symptom) refName() string {
	if s.Spec.Ref.Datastore != "" {
		return "a container of another datastore"
	}
	return cmp.Or(s.Ref, s.Spec.Ref.Container)
}

func (s *Symptom) wholePredicate() string {
	switch class := s.Class(); {
	case class == Schema:
		return "does not have the expected fields"
	case s.isStale():
		return "is not up to date"
	case class == Comparison || s.comparesCounts():
		return "does not agree with " + s.refName()
	case class == Rows:
		return "has " + s.rowCount() + " than expected"
	case class == Nulls && len(s.Fields) > 0:
		return "has an unusual share of missing values in " + listed(s.Fields, "more field")
	case s.Spec.Rule == rule.Distribution && len(s.Fields) > 0:
		return "has a shifted distribution of " + listed(s.Fields, "more field")
	case s.Spec.Rule == "required_values" && len(s.Fields) > 0:
		return "lacks a required value of " + listed(s.Fields, "more field")
	case len(s.Fields) > 0 && slices.Contains([]string{"metric", "sum", "distinct_count"}, s.Spec.Rule):
		figure := strings.ReplaceAll(cmp.Or(s.Spec.Aggregate, s.Spec.Rule), "_", " ")
		return fmt.Sprintf("has an unexpected %s of %s", figure, listed(s.Fields, "more field"))
	}
	return "fails the check " + s.CheckName
}

func (s *Symptom) rowCount() string {
	return map[Direction]string{Fewer: "fewer rows", More: "more rows", 0: "more or fewer rows"}[s.Direction]
}

func (s *Symptom) loadPredicate() string {
	switch {
	case s.Class() == Rows && s.Fault != nil:
		return "has a load with " + s.rowCount() + " than usual"
	case s.Class() == Nulls:
		return "has a load with an unusual share of missing values in " + s.Fault.Lead.Field
	case len(s.Fields) > 0:
		return "has a load with unusual values of " + listed(s.Fields, "more field")
	}
	return "has a load unlike those before it"
}

// DirectionOf gives the direction that a rule's failure always has, or 0.
func DirectionOf(spec rule.Spec) Direction {
	switch {
	case slices.Contains([]string{"", "freshness", "min_partition_size"}, spec.Rule):
		return Fewer
	case spec.Rule == "unique" || spec.Rule == "max_partition_size":
		return More
	case spec.Rule != "volumetric" && spec.Rule != "time_distribution_size":
	case spec.Min != nil && spec.Max == nil:
		return Fewer
	case spec.Min == nil && spec.Max != nil:
		return More
	}
	return 0
}
