package rule

import "slices"

// Dimension is the side of data quality that a rule watches.
type Dimension string

// The dimensions.
const (
	Completeness Dimension = "completeness" // values are there
	Uniqueness   Dimension = "uniqueness"   // nothing is there twice
	Validity     Dimension = "validity"     // values and fields have their allowed form and range
	Consistency  Dimension = "consistency"  // data agrees with other data, or with its own past
	Timeliness   Dimension = "timeliness"   // data is recent
	Volume       Dimension = "volume"       // there are as many rows as there should be
)

// Dimensions lists them in the order in which reports show them.
func Dimensions() []Dimension {
	return []Dimension{Completeness, Uniqueness, Validity, Consistency, Timeliness, Volume}
}

// dimensionOf gives a rule type's dimension. The many types that bound a value or fix its form are of validity.
func dimensionOf(name string) Dimension {
	for dimension, names := range map[Dimension][]string{
		Completeness: {"not_null", "any_not_null", "not_empty", "no_null_markers", "required_values"},
		Uniqueness:   {"unique", "distinct_count", "entity_resolution"},
		Consistency: {
			"equal_to_field", "greater_than_field", "less_than_field", "between_fields",
			"predicted_by", "determined_by", "sum",
			"exists_in", "not_exists_in", "aggregation_comparison", "is_replica_of", "data_diff",
			Distribution, LoadDrift, SQL,
		},
		Timeliness: {"freshness"},
		Volume:     {"volumetric", "time_distribution_size", "min_partition_size", "max_partition_size"},
	} {
		if slices.Contains(names, name) {
			return dimension
		}
	}
	return Validity
}

// Dimension is that of the check's type, unless the figure that it measures says otherwise.
func (s Spec) Dimension() Dimension {
	_, isPace := s.pace()
	switch {
	case s.Aggregate == "null_count" || s.Aggregate == "null_percent" || s.Aggregate == "count":
		return Completeness
	case s.Aggregate == "distinct_count":
		return Uniqueness
	case isPace:
		return Volume
	}
	return dimensionOf(s.Rule)
}
