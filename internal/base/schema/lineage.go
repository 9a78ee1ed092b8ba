package schema

// Lineage says what a view or a computed container reads directly. A lineage.Graph follows it through views of views.
type Lineage struct {
	Inputs []Input `json:"inputs,omitempty"`
	// Partial means that it may read more than Inputs: the account may not see its definition, or it calls a
	// function that can read tables.
	Partial bool `json:"partial,omitempty"`
	// CallsUnknown means that a field which Fields leaves out may come from a function that reads any table.
	CallsUnknown bool `json:"calls_unknown,omitempty"`
	// KeepsRows means that the catalog proves it to give exactly one row for each row of its only input.
	KeepsRows bool `json:"keeps_rows,omitempty"`
	// Fields gives, by a field's name, the columns that it may be computed from. A field that is left out may be
	// computed from anything that is read.
	Fields map[string][]Column `json:"fields,omitempty"`
}

// Input is a table, a view or a file pattern that a query reads.
type Input struct {
	// Path holds the parts of its name, as far as the catalog or the query gives them.
	Path []string `json:"path"`
	// Kind is empty where it is not known.
	Kind Kind `json:"kind,omitempty"`
	// Fields are the columns that are read. Empty means any.
	Fields []string `json:"fields,omitempty"`
}

// Column is a column of an Input.
type Column struct {
	// Table is the last part of the input's path. Empty means any input that has such a column.
	Table string `json:"table,omitempty"`
	Name  string `json:"name"`
}

// Copies gives the column of which the catalog says that a field is a plain copy.
func (l *Lineage) Copies(field string) (Column, bool) {
	if columns := l.Fields[field]; len(columns) == 1 && columns[0].Table != "" {
		return columns[0], true
	}
	return Column{}, false
}

// IsDerived reports whether a query defines containers of this kind.
func (k Kind) IsDerived() bool { return k == View || k == MaterializedView || k == Computed }
