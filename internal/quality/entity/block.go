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
	// blockingWords is how many of the rarest words of each phrase make blocks.
	blockingWords = 3
	// wordPairBlock is the most records that chance may put in the block of two words.
	wordPairBlock = 2
)

// block makes the table of candidate pairs. Their number grows in step with the records, because a block is only
// made of an agreement that chance seldom gives: on a rare value or word, or on two that are rare together.
func (r *resolver) block() error {
	blocks := []string{r.wordBlocks()}
	for i := range r.fields {
		blocks = append(blocks, fmt.Sprintf(
			"SELECT n, hash(%[1]d, v%[1]d) AS block FROM records WHERE c%[1]d BETWEEN 2 AND %d", i, rareCount))
		for j := range i {
			blocks = append(blocks, fmt.Sprintf(
				"SELECT n, hash(concat_ws('|', %[1]d, %[2]d, v%[1]d, v%[2]d)) FROM records WHERE c%[1]d > %[3]d AND c%[2]d > %[3]d AND c%[1]d * c%[2]d <= %[4]f",
				i, j, rareCount, max(r.records, 1000)))
		}
	}
	pairs := []string{fmt.Sprintf(`
		WITH members AS (SELECT n, block FROM (%s) QUALIFY count(*) OVER (PARTITION BY block) > 1),
		ranked AS MATERIALIZED (
			SELECT n, block, row_number() OVER (PARTITION BY block ORDER BY sorted) AS place FROM members JOIN places USING (n)),
		steps AS (SELECT n, block, place + unnest(range(1, %d)) AS place FROM ranked)
		SELECT steps.n AS a, ranked.n AS b FROM steps JOIN ranked USING (block, place)`,
		strings.Join(blocks, " UNION ALL "), neighbours+1)}
	pairs = append(pairs, r.adjacent("sorted", 1))
	if len(r.fields) <= fewFields {
		for i := range r.fields {
			pairs = append(pairs,
				r.adjacent(numbered("v{}, sorted", i), 3), r.adjacent(numbered("reverse(v{}), sorted", i), 3))
		}
	}
	candidates := fmt.Sprintf("SELECT DISTINCT least(a, b) AS a, greatest(a, b) AS b FROM ((%s)) WHERE b IS NOT NULL",
		strings.Join(pairs, ") UNION ALL ("))
	return r.conn.Exec(r.ctx, "CREATE TEMP TABLE candidates AS "+candidates)
}

// wordBlocks brings together phrases that are spelled or ordered differently, by the rarest words that they share.
func (r *resolver) wordBlocks() string {
	return fmt.Sprintf(`(
		WITH rarest AS MATERIALIZED (
			SELECT n, hash(field, word) AS word, frequency FROM words
			QUALIFY row_number() OVER (PARTITION BY n, field ORDER BY frequency, words.word) <= %[1]d)
		SELECT n, word AS block FROM rarest WHERE frequency <= %[2]d
		UNION ALL
		SELECT n, hash(x.word, y.word) FROM rarest x JOIN rarest y USING (n)
		WHERE x.word < y.word AND least(x.frequency, y.frequency) > %[2]d AND x.frequency * y.frequency <= %[3]f)`,
		blockingWords, rareCount, wordPairBlock*max(r.records, 1000))
}

// adjacent pairs each record with the next few in a sort order, which brings near values together.
func (r *resolver) adjacent(order string, reach int) string {
	next := make([]string, reach)
	for i := range next {
		next[i] = fmt.Sprintf("lead(n, %d) OVER near", i+1)
	}
	return fmt.Sprintf(
		"SELECT a, unnest(next) AS b FROM (SELECT n AS a, [%s] AS next FROM records JOIN places USING (n) WINDOW near AS (ORDER BY %s))",
		strings.Join(next, ", "), order)
}
