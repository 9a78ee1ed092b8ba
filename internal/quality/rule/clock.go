package rule

// ReadsClock reports whether the same data may get another verdict when the scan's clock shows another time. Native
// SQL reads the source's own clock, so it does not count.
func (s Spec) ReadsClock() bool {
	switch s.Rule {
	case "not_future", "freshness", "time_distribution_size", LoadDrift:
		return true
	}
	refReadsClock := s.Ref != nil && s.readsClock(s.Ref.Filter)
	return !s.Native && (s.readsClock(s.Filter) || s.readsClock(s.Expression) || refReadsClock)
}
