package rule

import (
	"fmt"

	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	emailPattern = `[A-Za-z0-9._%+'\x{C0}-\x{24F}-]*[A-Za-z0-9_\x{C0}-\x{24F}]@[A-Za-z0-9\x{C0}-\x{24F}][A-Za-z0-9.\x{C0}-\x{24F}-]*\.[A-Za-z]{2,}`
	urlPattern   = `(^|[^A-Za-z0-9])([A-Za-z][A-Za-z0-9+.-]*://[^\s]|[Ww]{3}\.[A-Za-z0-9])`

	// No SSN has the area 000, 666 or 900 and up, the group 00 or the serial 0000.
	ssnArea    = `(00[1-9]|0[1-9][0-9]|[1-578][0-9]{2}|6[0-57-9][0-9]|66[0-57-9])`
	ssnGroup   = `(0[1-9]|[1-9][0-9])`
	ssnSerial  = `(000[1-9]|00[1-9][0-9]|0[1-9][0-9]{2}|[1-9][0-9]{3})`
	ssnPattern = `(^|[^0-9])` + ssnArea + `[- ]` + ssnGroup + `[- ]` + ssnSerial + `([^0-9]|$)` +
		`|^` + ssnArea + ssnGroup + ssnSerial + `$`
)

func contentRules() []Type {
	matching := func(pattern string) func(sqlexpr.Expr) sqlexpr.Expr {
		return func(text sqlexpr.Expr) sqlexpr.Expr { return sqlexpr.Matches(text, pattern) }
	}
	return []Type{
		containsRule("contains_email", "an e-mail address", "", matching(emailPattern)),
		containsRule("contains_url", "a URL", " It has a scheme or starts with www.", matching(urlPattern)),
		containsRule("contains_ssn", "a US social security number",
			" Its area, group and serial are possible ones, "+
				"set apart by hyphens or spaces unless they are the whole value.", matching(ssnPattern)),
		containsRule("contains_credit_card", "a card number", " It has 13 to 19 digits and passes Luhn's test.",
			func(text sqlexpr.Expr) sqlexpr.Expr { return sqlexpr.Test(sqlexpr.FnContainsCard, text) }),
		{
			Name: "is_credit_card", Scope: RowLocal,
			Summary: "The whole value is a card number that passes Luhn's test. Spaces and hyphens are allowed.",
			Params:  []Param{fieldParam()}, Example: "field: card",
			says:  func(s Spec) string { return s.Field + " must be a card number" },
			judge: byText(func(_ Spec, text sqlexpr.Expr) sqlexpr.Expr { return sqlexpr.Test(sqlexpr.FnIsCard, text) }),
		},
		addressRule(),
	}
}

func containsRule(name, thing, detail string, occurs func(text sqlexpr.Expr) sqlexpr.Expr) Type {
	return Type{
		Name: name, Scope: RowLocal,
		Summary: fmt.Sprintf("The text contains %s or, with absent, none.%s", thing, detail),
		Params: []Param{
			fieldParam(),
			booleanParam("absent", "false", "pass where there is none, which finds leaked personal data"),
		},
		Example: "field: note, absent: true",
		says: func(s Spec) string {
			if s.Absent {
				return s.Field + " must not contain " + thing
			}
			return s.Field + " must contain " + thing
		},
		judge: byText(func(s Spec, text sqlexpr.Expr) sqlexpr.Expr {
			if s.Absent {
				return sqlexpr.Not(occurs(text))
			}
			return occurs(text)
		}),
	}
}
