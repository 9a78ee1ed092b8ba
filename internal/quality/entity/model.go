package entity

import (
	"fmt"
	"math"
	"slices"
)

const (
	// chancePairs is how many arbitrary pairs show what agreement chance gives.
	chancePairs = 50_000
	// trainingPairs is about the most candidates that are learned from.
	trainingPairs = 100_000
	rounds        = 25
	// minOverlapChance allows for candidates sharing a few words, such as their town, more often than arbitrary pairs.
	minOverlapChance = 0.1

	// A small table says little, so it is taken as part of a larger, ordinary one.
	imaginedRecords     = 200
	imaginedMatches     = 20
	imaginedChancePairs = 20_000
)

// shares holds a probability for each level of agreement.
type shares [levels]float64

func usualInMatches() shares {
	return shares{equal: 0.72, typo: 0.1, near: 0.08, variant: 0.03, conflict: 0.005, overlap: 0.015, different: 0.05}
}

func usualByChance() shares {
	return shares{
		equal:     0.002,
		typo:      0.0002,
		near:      0.001,
		variant:   0.001,
		conflict:  0.002,
		overlap:   0.004,
		different: 0.9898,
	}
}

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
	*comparer
	// byChance is each field's levels among all pairs.
	byChance []shares
	// logInMatches is the weighted logarithm of each level's share among true matches. A missing value adds 0.
	logInMatches [][levels + 1]float64
	// valued counts each field's records that have a value.
	valued []float64
	// prior is the log odds that an arbitrary pair is a match.
	prior    float64
	patterns map[patternKey]*pattern
	// usualPartners is the mean number of other records in the cluster of a duplicate.
	usualPartners float64
}

// surprise says how seldom chance gives a pair's agreements, as a negative logarithm.
func (m *model) surprise(agreements []agreement) float64 {
	var sum float64
	for field, a := range agreements {
		if a.level == missing {
			continue
		}
		chance := m.byChance[field][a.level]
		if a.peers > 0 {
			chance = min(1, float64(a.peers)/(m.valued[field]+imaginedRecords))
		}
		sum -= m.fields[field].Weight * math.Log(chance)
	}
	return sum
}

// logOdds weighs a match against two unrelated records.
func (m *model) logOdds(agreements []agreement, surprise float64) float64 {
	sum := m.prior + surprise
	for field, a := range agreements {
		sum += m.logInMatches[field][a.level]
	}
	return sum
}

// score gives the probability that a pair is one entity, and log odds that rank pairs which are all near certain.
func (m *model) score(agreements []agreement) (probability, logOdds float64) {
	logOdds = m.logOdds(agreements, m.surprise(agreements))
	if !slices.ContainsFunc(agreements, func(a agreement) bool { return a.level != equal }) {
		return 1, logOdds
	}
	// Only records that are equal in every field are certain.
	probability = min(logistic(logOdds), math.Nextafter(1, 0))
	if p := m.patterns[keyOf(agreements)]; p != nil {
		probability *= p.credit
	}
	return probability, logOdds
}

// example is a candidate pair that is learned from.
type example struct {
	agreements []agreement
	surprise   float64
	pattern    *pattern
	// weight is how many candidates it stands for.
	weight float64
	// sampled holds those of its two records whose candidates are all among the examples.
	sampled []int32
	// probability is that of a match, before its pattern's credit.
	probability float64
}

func (r *resolver) learn() (*model, error) {
	valued, err := r.numbers("SELECT " + r.each("count(v{})", ", ") + " FROM records")
	if err != nil {
		return nil, err
	}
	m := &model{comparer: r.comparer, valued: valued[0], patterns: map[patternKey]*pattern{}}
	if m.byChance, err = r.chance(); err != nil {
		return nil, err
	}
	examples, err := r.sample(m)
	if err != nil {
		return nil, err
	}
	m.fit(examples, r.records)
	return m, nil
}

func (r *resolver) chance() ([]shares, error) {
	each := int(min(r.records-1, math.Ceil(chancePairs/r.records)))
	arbitrary := fmt.Sprintf(`
		SELECT a, b FROM (SELECT n AS a, CAST(1 + hash(n * 1009 + turn) %% %d AS INTEGER) AS b FROM records, range(%d) turns(turn) WHERE n %% %d = 0)
		WHERE a <> b`, int(r.records), each, int(math.Ceil(r.records/chancePairs)))
	byChance := make([]shares, len(r.fields))
	err := r.comparePairs(arbitrary, "", func(_, _ int32, agreements []agreement) {
		for field, a := range agreements {
			if a.level != missing {
				byChance[field][a.level]++
			}
		}
	})
	for field, counts := range byChance {
		byChance[field] = blend(counts, usualByChance(), imaginedChancePairs)
		byChance[field][overlap] = max(byChance[field][overlap], minOverlapChance)
	}
	return byChance, err
}

// sample takes all the candidates of some records, which shows how many alike records each of those has.
func (r *resolver) sample(m *model) ([]example, error) {
	candidates, err := r.numbers("SELECT count(*) FROM candidates")
	if err != nil {
		return nil, err
	}
	stride := int32(1)
	if candidates[0][0] > trainingPairs {
		// The stride is odd, because copies often alternate with originals.
		stride = int32(math.Ceil(2*candidates[0][0]/trainingPairs)) | 1
	}
	var examples []example
	pairs := fmt.Sprintf("SELECT a, b FROM candidates WHERE a %% %[1]d = 0 OR b %% %[1]d = 0", stride)
	err = r.comparePairs(pairs, "ORDER BY a, b", func(a, b int32, agreements []agreement) {
		sampled := slices.DeleteFunc([]int32{a, b}, func(n int32) bool { return n%stride != 0 })
		examples = append(examples, example{
			agreements: slices.Clone(agreements), surprise: m.surprise(agreements), pattern: m.patternOf(agreements),
			weight: float64(stride) * float64(len(sampled)) / 2, sampled: sampled,
		})
	})
	return examples, err
}

// fit learns the levels of true matches, and their number, by expectation and maximisation.
func (m *model) fit(examples []example, records float64) {
	allPairs := m.population * m.population / 2
	matches := records / 10
	counts := make([]shares, len(m.fields))
	m.logInMatches = make([][levels + 1]float64, len(m.fields))
	for range rounds {
		m.prior = math.Log((matches + imaginedRecords/2) / allPairs)
		for field, seen := range counts {
			for level, share := range blend(seen, usualInMatches(), imaginedMatches) {
				m.logInMatches[field][level] = m.fields[field].Weight * math.Log(share)
			}
		}
		for i := range examples {
			e := &examples[i]
			e.probability = logistic(m.logOdds(e.agreements, e.surprise))
		}
		m.discountSiblings(examples, matches)
		matches = 0
		clear(counts)
		for _, e := range examples {
			likely := e.weight * e.probability * e.pattern.credit
			matches += likely
			for field, a := range e.agreements {
				if a.level != missing {
					counts[field][a.level] += likely
				}
			}
		}
	}
}
