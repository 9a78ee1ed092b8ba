package entity

import (
	"math"
	"slices"
	"strings"
)

// Siblings are different entities that agree far more than chance would have it: branches of a chain, houses in a
// street, models of a product. No single pair gives them away, but their number does. Duplicates clash in a given
// field only now and then, while siblings always do. So a set of clashes that is much more common among alike pairs
// than the duplicates can account for marks siblings.

const (
	// The largest shares of duplicates that are expected to clash in a field.
	numberClashRate = 0.06
	majorClashRate  = 0.2
	minorClashRate  = 0.5
	// minorShare is the part of a record's information below which a field is minor, as a category is.
	minorShare = 0.15
	// sparePairs is the most pairs that may show a pattern beyond what its rate accounts for.
	sparePairs = 2
	// minBacking is the part of a record's information that must agree, besides the best field, for a pair with
	// heavy clashes to be believed in a table that has no other duplicates.
	minBacking = 0.25
	// weakPairsPerMatch is how many times its rate a weak pattern may occur for each clear match.
	weakPairsPerMatch = 2

	// sparePartners is the tolerance on the mean number of partners that a record has.
	sparePartners = 0.25
	// Duplicates may always clash in some fields, as when two sources name a category differently. That is believed
	// when the clashes cover at most slightShare of the information and give a record at most slightPartners more
	// partners than pairs without a clash do. Where two major fields agree, a single field may cover up to loneShare.
	slightShare    = 1.0 / 3
	slightPartners = 0.75
	loneShare      = 0.5
	// numberClashCost multiplies the share of a field in which numbers clash.
	numberClashCost = 1.6

	// Some siblings agree in a further field by chance. A pattern may be such a by-product when siblings with more
	// clashes outnumber it byProductRatio times.
	byProductRatio = 10
	// siblingLikeness is how many times more often siblings agree in a field than unrelated records do.
	siblingLikeness = 10
)

// patternKey holds a clash for each field, a byte each.
type patternKey string

func keyOf(agreements []agreement) patternKey {
	key := make([]byte, len(agreements))
	for field, a := range agreements {
		key[field] = byte(a.clash)
	}
	return patternKey(key)
}

// pattern describes the pairs that have the same clashes.
type pattern struct {
	key     patternKey
	clashes int
	// rate is the largest share of duplicates that is expected to show it.
	rate float64
	// tolerance is how many extra partners its records may have for duplicates to show it at any rate.
	// It is infinitely negative where too much clashes for that.
	tolerance float64
	// weak means that much clashes and hardly more than one field agrees, as with two firms in one building.
	weak bool
	// credit multiplies the probability of its pairs. It is near 0 for siblings.
	credit float64

	// pairs is how many of its pairs look like matches.
	pairs    float64
	partners partnerCounts
}

func (m *model) patternOf(agreements []agreement) *pattern {
	key := keyOf(agreements)
	if known := m.patterns[key]; known != nil {
		return known
	}
	p := &pattern{key: key, rate: 1, credit: 1, partners: partnerCounts{}}
	var clashing, agreeing, best float64
	majorAgreements := 0
	for field, a := range agreements {
		if a.clash == noClash {
			agreeing, best = agreeing+m.share[field], max(best, m.share[field])
			if m.share[field] >= minorShare {
				majorAgreements++
			}
			continue
		}
		rate, share := majorClashRate, m.share[field]
		switch {
		case a.clash == numberClash:
			rate, share = numberClashRate, share*numberClashCost
		case a.clash == partClash:
			rate, share = minorClashRate, share/2
		case share < minorShare:
			rate = minorClashRate
		}
		p.rate *= math.Pow(rate, m.fields[field].Weight)
		p.clashes++
		clashing += share
	}
	has := func(c clash) bool { return strings.IndexByte(string(key), byte(c)) >= 0 }
	switch {
	case clashing <= slightShare && !has(numberClash):
		p.tolerance = slightPartners
	case clashing <= slightShare, clashing <= loneShare && p.clashes == 1 && has(fullClash) && majorAgreements > 1:
		p.tolerance = sparePartners
	default:
		p.tolerance = math.Inf(-1)
		p.weak = agreeing-best < minBacking && (p.clashes > 1 || !has(partClash))
	}
	m.patterns[key] = p
	return p
}

// discountSiblings sets the credit of each pattern, given the number of matches in the table.
func (m *model) discountSiblings(examples []example, matches float64) {
	var siblings []*pattern
	for _, p := range m.patterns {
		if p.credit < 0.5 && p.pairs > byProductRatio {
			siblings = append(siblings, p)
		}
	}
	m.usualPartners = m.countPairs(examples)
	cleanPartners := 1.0
	if clean := m.patterns[keyOf(make([]agreement, len(m.fields)))]; clean != nil {
		cleanPartners = clean.partners.mean()
	}
	clearMatches := countClearMatches(examples)
	for _, p := range m.patterns {
		if p.clashes == 0 {
			continue
		}
		partners := p.partners.mean()
		byProduct := slices.ContainsFunc(siblings, func(s *pattern) bool { return m.isByProduct(p, s) })
		spare := min(sparePairs, imaginedMatches*p.rate)
		if byProduct && p.clashes > 1 {
			spare = 0
		}
		expected := spare + matches*p.rate
		if p.weak {
			// Chance gives any table a few such pairs, so they are no evidence for each other.
			expected = min(expected, weakPairsPerMatch*clearMatches*p.rate)
		}
		switch {
		case !byProduct && partners <= cleanPartners+p.tolerance:
			expected = p.pairs
		case partners > m.usualPartners+sparePartners:
			// Its records have more partners in this pattern alone than duplicates have in all.
			expected = spare
		}
		p.credit = 1
		if p.pairs > expected {
			// The square keeps what is left of the siblings from teaching the model that matches clash.
			p.credit = expected * expected / (p.pairs * p.pairs)
		}
	}
}

// countClearMatches estimates the matches whose pattern is not weak.
func countClearMatches(examples []example) (matches float64) {
	for _, e := range examples {
		if !e.pattern.weak {
			matches += e.weight * e.probability * e.pattern.credit
		}
	}
	return matches
}

// countPairs counts the pairs and partners of each pattern, and gives the mean number of partners of a duplicate.
func (m *model) countPairs(examples []example) float64 {
	for _, p := range m.patterns {
		p.pairs = 0
		clear(p.partners)
	}
	duplicates := partnerCounts{}
	for _, e := range examples {
		e.pattern.pairs += e.weight * e.probability
		for _, n := range e.sampled {
			if e.probability >= 0.5 {
				e.pattern.partners[n]++
			}
			if e.probability*e.pattern.credit >= 0.5 {
				duplicates[n]++
			}
		}
	}
	return duplicates.mean()
}

// isByProduct reports whether p's pairs may be those of the siblings that happen to clash less.
func (m *model) isByProduct(p, siblings *pattern) bool {
	expected := siblings.pairs
	for field, chance := range m.byChance {
		switch own, theirs := clash(p.key[field]), clash(siblings.key[field]); {
		case own != noClash && theirs == noClash:
			return false
		case own == noClash && theirs != noClash:
			expected *= min(1, siblingLikeness*(chance[equal]+chance[typo]+chance[near]))
		}
	}
	return p.pairs <= min(expected, siblings.pairs/byProductRatio)
}

// partnerCounts counts the likely matches of each sampled record that has any.
type partnerCounts map[int32]int

func (c partnerCounts) mean() float64 {
	total := 0
	for _, partners := range c {
		total += partners
	}
	return max(1, float64(total)/float64(max(1, len(c))))
}
