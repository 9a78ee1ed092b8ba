package rule

import "github.com/assay-dq/assay/internal/sql/sqlexpr"

// LoadDrift is the rule that judges each load against the loads before it. Its verdict rests on what it remembers
// of those, so package load gives it, and Judge only checks its parameters.
const LoadDrift = "load_drift"

func loadRules() []Type {
	return []Type{{
		Name: LoadDrift, Scope: WholeContainer,
		Summary: "Each load is like the loads before it, as a whole and in each segment.",
		Params: []Param{
			optional("fields", FieldsKind, "the fields to judge, besides the rows; all by default"),
			optional("sensitivity", ChoiceKind,
				"how readily it raises an alarm; that of the container's loads by default").
				of("low", "normal", "high"),
		},
		Example: "fields: [amount], sensitivity: high",
		says: func(s Spec) string {
			if len(s.Fields) == 0 {
				return "each load must be like the loads before it"
			}
			return "each load must be like the loads before it in " + abridged(s.Fields)
		},
		judge: func(e *Env) (Verdict, error) {
			if _, err := e.loadFilter(); err != nil {
				return Verdict{}, err
			}
			return Verdict{Skipped: true, Message: "loads are judged against their history, which only a scan has"}, nil
		},
	}}
}

// LoadFilter checks the parameters of a load_drift check on its container, and gives the condition on the rows that
// count. That is nil for all rows.
func LoadFilter(env Env) (sqlexpr.Expr, error) {
	var err error
	if env.Spec, err = env.Spec.withVars(env.Vars); err != nil {
		return nil, err
	}
	if err := Validate(env.Spec); err != nil {
		return nil, err
	}
	return env.loadFilter()
}

func (e *Env) loadFilter() (sqlexpr.Expr, error) {
	if _, err := e.Data.operands("fields", e.Spec.Fields); err != nil {
		return nil, err
	}
	in, err := e.scope()
	return in.rows, err
}
