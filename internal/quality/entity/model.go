package entity

import (
	"fmt"
	"math"
	"strings"
)

const (
	// chancePairs is how many arbitrary pairs show what agreement chance gives.
	chancePairs = 100_000
	// trainingPairs bounds the candidates that are learned from.
	trainingPairs = 100_000
	rounds        = 25

	// A small table says little, so it is taken as part of a larger, ordinary one.
	imaginedRecords     = 200
	imaginedMatches     = 20
	imaginedChancePairs = 20_000
)

// shares holds a probability for each level of agreement.
type shares [levels]float64

func usualInMatches() shares { return shares{0.8, 0.1, 0.05, 0.05} }
func usualByChance() shares  { return shares{0.002, 0.0002, 0.001, 0.9968} }

// blend turns counts into shares, with so many imagined observations that follow the usual ones.
func blend(counts, usual shares, imagined float64) shares {
	total := imagined
	for _, n := range counts {
		total += n
	}
	for level := range counts {
		counts[level] = (counts[level] + imagined*usual[level]) / total
	}
	return counts
}

// model is what agreement is worth.
type model struct {
	fields []Field
	// inMatches and byChance are each field's levels among true matches and among all pairs.
	inMatches, byChance []shares
	// valued counts each field's records that have a value.
	valued []float64
	// prior is the log odds that an arbitrary pair is a match.
	prior float64
}

// evidence is the log odds that one field's level adds. Equality is worth less the commoner the value.
func (m *model) evidence(field, level, sizeClass int) float64 {
	if level == missing {
		return 0
	}
	odds := m.inMatches[field][level] / m.byChance[field][level]
	if level == equal {
		odds = m.inMatches[field][equal] / m.commonness(field, sizeClass)
	}
	return m.fields[field].Weight * math.Log(odds)
}

func (m *model) commonness(field, sizeClass int) float64 {
	return math.Exp2(float64(sizeClass)) / (m.valued[field] + imaginedRecords)
}

func (r *resolver) learn() (*model, error) {
	m := &model{fields: r.fields}
	valued, err := r.numbers("SELECT " + r.each("count(v{})", ", ") + " FROM records")
	if err != nil {
		return nil, err
	}
	m.valued = valued[0]
	if m.byChance, err = r.chance(); err != nil {
		return nil, err
	}
	candidates, err := r.numbers("SELECT count(*) FROM compared")
	if err != nil {
		return nil, err
	}
	stride := math.Ceil(max(1, candidates[0][0]/trainingPairs))
	patterns, err := r.numbers(fmt.Sprintf("SELECT %s, count(*) * %[2]d FROM compared WHERE hash(a, b) %% %[2]d = 0 GROUP BY ALL ORDER BY ALL",
		r.each("l{}, s{}", ", "), int(stride)))
	if err != nil {
		return nil, err
	}
	m.fit(patterns, r.records)
	return m, nil
}

func (r *resolver) chance() ([]shares, error) {
	each := int(min(r.records-1, math.Ceil(chancePairs/r.records)))
	arbitrary := fmt.Sprintf(`
		SELECT a, b FROM (SELECT n AS a, CAST(1 + hash(n * 1009 + turn) %% %d AS INTEGER) AS b FROM records, range(%d) turns(turn) WHERE n %% %d = 0)
		WHERE a <> b`, int(r.records), each, int(math.Ceil(r.records/chancePairs)))
	var counts []string
	for level := range levels {
		counts = append(counts, fmt.Sprintf("count_if(l{} = %d)", level))
	}
	rows, err := r.numbers(fmt.Sprintf("SELECT %s FROM (%s)", r.each(strings.Join(counts, ", "), ", "), r.compare(arbitrary)))
	if err != nil {
		return nil, err
	}
	byChance := make([]shares, len(r.fields))
	for i := range byChance {
		byChance[i] = blend(shares(rows[0][i*levels:]), usualByChance(), imaginedChancePairs)
	}
	return byChance, nil
}

// fit learns the levels of true matches, and their number, by expectation and maximisation. A pattern is a level
// and a size class for each field, followed by the number of pairs that show it.
func (m *model) fit(patterns [][]float64, records float64) {
	allPairs := (records + imaginedRecords) * (records + imaginedRecords) / 2
	matches := records / 10
	counts := make([]shares, len(m.fields))
	for range rounds {
		m.prior = math.Log((matches + imaginedRecords/2) / allPairs)
		m.inMatches = m.inMatches[:0]
		for _, seen := range counts {
			m.inMatches = append(m.inMatches, blend(seen, usualInMatches(), imaginedMatches))
		}
		matches = 0
		clear(counts)
		for _, pattern := range patterns {
			odds := m.prior
			for field := range m.fields {
				odds += m.evidence(field, int(pattern[2*field]), int(pattern[2*field+1]))
			}
			likely := pattern[len(pattern)-1] / (1 + math.Exp(-odds))
			matches += likely
			for field := range m.fields {
				if level := int(pattern[2*field]); level != missing {
					counts[field][level] += likely
				}
			}
		}
	}
}

// links is the condition on compared pairs that are one entity: those that are likely enough, and those that are
// equal in every field.
func (m *model) links(threshold float64) string {
	terms := []string{fmt.Sprintf("%f", m.prior)}
	var identical []string
	for i, field := range m.fields {
		term := fmt.Sprintf("CASE l{} WHEN %d THEN %f - %f * s{}", equal, m.evidence(i, equal, 0), field.Weight*math.Ln2)
		for level := slip; level <= missing; level++ {
			term += fmt.Sprintf(" WHEN %d THEN %f", level, m.evidence(i, level, 0))
		}
		terms = append(terms, numbered(term+" END", i))
		identical = append(identical, numbered(fmt.Sprintf("l{} = %d", equal), i))
	}
	if threshold >= 1 {
		return strings.Join(identical, " AND ")
	}
	return fmt.Sprintf("%s >= %f OR %s", strings.Join(terms, " + "), math.Log(threshold/(1-threshold)), strings.Join(identical, " AND "))
}
