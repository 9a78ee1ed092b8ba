package plan

// SplitsByField reports whether a grouping of so many rows is better sent as one query for each field. Each then has
// a small hash table to itself, and can filter its rows before they reach it.
func (t *Table) SplitsByField(rows int64) bool {
	const minRows = 200_000 // below it, the queries' own cost outweighs that
	return t.Relation.Columnar && rows >= minRows
}
