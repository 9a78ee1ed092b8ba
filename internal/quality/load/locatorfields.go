package load

// Fields names the cells of a row that a Tally reads.
func (l *Locator) Fields() []string {
	fields := []string{l.plan.By}
	for _, d := range l.plan.Dimensions {
		fields = append(fields, d.Field)
	}
	return fields
}
