package entity

import (
	"fmt"
	"strings"
)

const (
	// rareCount is the most records that may share a value for that value alone to make them candidates.
	rareCount = 8
	// neighbours is how many of the following records of its block a record is paired with. Links are
	// transitive, so a large block is still joined up.
	neighbours = 7
	// fewFields is the most fields at which a typing error is likely to spoil every block of a pair.
	fewFields = 3
)

// block makes the table of candidate pairs, and compares them. Their number grows in step with the records, because
// a block is only made of an agreement that chance seldom gives: on a rare value, or on two values that are rare together.
func (r *resolver) block() error {
	var blocks []string
	for i := range r.fields {
		blocks = append(blocks, fmt.Sprintf("SELECT n, hash(%[1]d, v%[1]d) AS block FROM records WHERE c%[1]d BETWEEN 2 AND %d", i, rareCount))
		for j := range i {
			blocks = append(blocks, fmt.Sprintf(
				"SELECT n, hash(concat_ws('|', %[1]d, %[2]d, v%[1]d, v%[2]d)) FROM records WHERE c%[1]d > %[3]d AND c%[2]d > %[3]d AND c%[1]d * c%[2]d <= %[4]f",
				i, j, rareCount, max(r.records, 1000)))
		}
	}
	pairs := []string{fmt.Sprintf(`
		WITH members AS (SELECT n, block FROM (%s) QUALIFY count(*) OVER (PARTITION BY block) > 1),
		ranked AS MATERIALIZED (SELECT n, block, row_number() OVER (PARTITION BY block ORDER BY n) AS place FROM members),
		steps AS (SELECT n, block, place + unnest(range(1, %d)) AS place FROM ranked)
		SELECT steps.n AS a, ranked.n AS b FROM steps JOIN ranked USING (block, place)`,
		strings.Join(blocks, " UNION ALL "), neighbours+1)}
	pairs = append(pairs, r.adjacent(r.each("v{}", ", "), 1))
	if len(r.fields) <= fewFields {
		for i := range r.fields {
			rest := ", " + r.each("v{}", ", ")
			pairs = append(pairs, r.adjacent(numbered("v{}", i)+rest, 3), r.adjacent(numbered("reverse(v{})", i)+rest, 3))
		}
	}
	candidates := fmt.Sprintf("SELECT DISTINCT least(a, b) AS a, greatest(a, b) AS b FROM ((%s)) WHERE b IS NOT NULL", strings.Join(pairs, ") UNION ALL ("))
	return r.conn.Exec(r.ctx, "CREATE TEMP TABLE compared AS "+r.compare(candidates))
}

// adjacent pairs each record with the next few in a sort order, which brings near values together.
func (r *resolver) adjacent(order string, reach int) string {
	next := make([]string, reach)
	for i := range next {
		next[i] = fmt.Sprintf("lead(n, %d) OVER sorted", i+1)
	}
	return fmt.Sprintf("SELECT a, unnest(next) AS b FROM (SELECT n AS a, [%s] AS next FROM records WINDOW sorted AS (ORDER BY %s, n))",
		strings.Join(next, ", "), order)
}

// The levels of agreement on one field.
const (
	equal = iota
	slip  // one typing error apart
	near
	different
	levels
	missing = levels
)

// compare gives each pair (a, b) a level l for every field and, where that is equal, the size class s of its value:
// the number of records with that value, as a power of two.
func (r *resolver) compare(pairs string) string {
	// Edit distances cost the square of the length, so only the start of a long text is compared.
	const fuzzy = `
		WHEN jaro_winkler_similarity(left(x.v{}, 64), left(y.v{}, 64)) < 0.7 OR least(strlen(x.v{}), strlen(y.v{})) < 3 THEN %[3]d
		WHEN abs(strlen(x.v{}) - strlen(y.v{})) <= 1 AND damerau_levenshtein(left(x.v{}, 64), left(y.v{}, 64)) <= 1 THEN %[1]d
		WHEN levenshtein(left(x.v{}, 64), left(y.v{}, 64)) <= greatest(strlen(x.v{}), strlen(y.v{})) / 3.0 THEN %[2]d
		WHEN starts_with(x.v{}, y.v{}) OR starts_with(y.v{}, x.v{}) THEN %[2]d`
	var items []string
	for i, field := range r.fields {
		between := fmt.Sprintf(fuzzy, slip, near, different)
		if field.Exact {
			between = ""
		}
		items = append(items, numbered(fmt.Sprintf(`
			CAST(CASE WHEN x.v{} IS NULL OR y.v{} IS NULL THEN %d WHEN x.v{} = y.v{} THEN %d %s ELSE %d END AS TINYINT) AS l{},
			CAST(CASE WHEN x.v{} = y.v{} THEN round(log2(greatest(x.c{}, 1))) ELSE 0 END AS TINYINT) AS s{}`, missing, equal, between, different), i))
	}
	return fmt.Sprintf("SELECT a, b, %s FROM (%s) JOIN records x ON x.n = a JOIN records y ON y.n = b", strings.Join(items, ","), pairs)
}
