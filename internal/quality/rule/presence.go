package rule

import "github.com/assay-dq/assay/internal/sql/sqlexpr"

// visibleCharacter is anything but Unicode's white space.
const visibleCharacter = `[^\t-\r \x{85}\x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}]`

func presenceRules() []Type {
	return []Type{
		{
			Name: "not_null", Scope: RowLocal, Summary: "Each of the fields has a value.",
			Params: fieldOrFields(), OneOf: []string{"field", "fields"}, Example: "field: customer_id",
			says:  func(s Spec) string { return joinNames(s.Judged()) + " must have a value" },
			judge: byPresence(sqlexpr.And),
		},
		{
			Name: "any_not_null", Scope: RowLocal, Summary: "At least one of the fields has a value.",
			Params:  []Param{required("fields", FieldsKind, "the fields of which one must have a value")},
			Example: "fields: [email, phone]",
			says:    func(s Spec) string { return "one of " + joinNames(s.Fields) + " must have a value" },
			judge:   byPresence(sqlexpr.Or),
		},
		{
			Name: "not_empty", Scope: RowLocal, Summary: "The text holds more than white space. NULL is not asserted.",
			Params: []Param{fieldParam()}, Example: "field: name",
			says: func(s Spec) string { return s.Field + " must hold more than white space" },
			judge: byText(func(_ Spec, text sqlexpr.Expr) sqlexpr.Expr {
				return sqlexpr.Matches(text, visibleCharacter)
			}),
		},
	}
}

func byPresence(combine func(...sqlexpr.Expr) sqlexpr.Expr) func(*Env) (Verdict, error) {
	return byRow(func(e *Env) (rowTest, error) {
		fields, err := e.judged()
		var tests []sqlexpr.Expr
		for _, field := range fields {
			tests = append(tests, present(field))
		}
		return rowTest{passes: combine(tests...)}, err
	})
}
