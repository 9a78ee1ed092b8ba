package rule

import (
	"math/big"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
)

// allowanceParams are the ways in which a row rule lets some rows fail.
func allowanceParams() []Param {
	return []Param{
		{Name: "coverage", Kind: NumberKind, Default: "1", Hint: "the share of asserted rows that must pass"},
		{Name: "max_failing", Kind: CountKind, Hint: "the number of rows that may fail; with coverage, both must hold"},
	}
}

// exceededAllowance names the parameter that so many failing rows break, as in "coverage 0.9". It is empty for a
// check that has neither.
func (s Spec) exceededAllowance(failing, asserted int64) (words string, exceeded bool) {
	if s.MaxFailing != nil && failing > s.MaxFailing.whole(0) {
		return "max_failing " + s.MaxFailing.String(), true
	}
	share := s.Coverage.number()
	if share != nil && (asserted == 0 || big.NewRat(asserted-failing, asserted).Cmp(share) < 0) {
		return "coverage " + s.Coverage.String(), true
	}
	return "", s.Coverage == nil && s.MaxFailing == nil
}

func (s Spec) allowanceWords() string {
	var parts []string
	if s.Coverage != nil {
		parts = append(parts, "coverage "+s.Coverage.String())
	}
	if s.MaxFailing != nil {
		parts = append(parts, "max_failing "+s.MaxFailing.String())
	}
	return strings.Join(parts, " with ")
}

// maxFailingWords ends the message of a rule that counts its failures. It is empty where none is allowed.
func (s Spec) maxFailingWords(exceeded bool) string {
	switch {
	case !s.Tolerates():
		return ""
	case exceeded:
		return ", more than max_failing " + s.MaxFailing.String() + " allows"
	}
	return ", which max_failing " + s.MaxFailing.String() + " allows"
}

// exceptionWords ends the description of a rule that allows some failures, which the noun names.
func (s Spec) exceptionWords(noun string) string {
	if allowed := s.MaxFailing.whole(0); allowed > 0 {
		return ", but for at most " + console.Count(allowed, noun)
	}
	return ""
}

// toleratesNothing reports whether a written allowance lets no row fail.
func (s Spec) toleratesNothing() bool {
	share, rows := s.Coverage.number(), s.MaxFailing.number()
	return share != nil && share.Cmp(big.NewRat(1, 1)) == 0 || rows != nil && rows.Sign() == 0
}

// Tolerates reports whether some rows may fail without the check failing.
func (s Spec) Tolerates() bool {
	return (s.Coverage != nil || s.MaxFailing != nil) && !s.toleratesNothing()
}

// FailsAsAWhole reports whether a failure is one shape anomaly, rather than one for each failing record.
func (s Spec) FailsAsAWhole() bool { return !s.Scope().JudgesRows() || s.Tolerates() || s.Warn != nil }

// countsAllRows reports whether either level allows a number of failing rows, which a part of the rows cannot settle.
func (s Spec) countsAllRows() bool {
	allowsSome := func(rows *Scalar) bool { return rows != nil && rows.Text != "0" }
	return allowsSome(s.MaxFailing) || s.Warn != nil && allowsSome(s.Warn.MaxFailing)
}
