package sqlexpr

// Conjuncts lists the conditions that the expression joins with AND, or else the expression itself.
func (p *Parsed) Conjuncts() []*Parsed {
	if p.root.kind != operatorNode || p.root.text != "and" {
		return []*Parsed{p}
	}
	var all []*Parsed
	for _, operand := range p.root.args {
		all = append(all, (&Parsed{operand}).Conjuncts()...)
	}
	return all
}
