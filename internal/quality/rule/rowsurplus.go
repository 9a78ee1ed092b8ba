package rule

import "math/big"

// RowSurplus is for a check that ComparesRowCounts. It is 1 if the container has more rows than the other one's count
// calls for, -1 if it has fewer, and else 0.
func (s Spec) RowSurplus(mine, theirs int64) int {
	share, compares := s.rowShare()
	if !compares {
		return 0
	}
	return big.NewRat(mine, 1).Cmp(new(big.Rat).Mul(share, big.NewRat(theirs, 1)))
}
