package rule

import (
	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// scope is the rows that a filter lets in.
type scope struct {
	// rows is nil for all rows. It includes the undecided ones.
	rows sqlexpr.Expr
	// undecided holds where the filter reads a value that is not of its field's type. Such a row must not drop
	// out unseen, so it is let in and fails. It is nil where there can be none.
	undecided sqlexpr.Expr
}

func (e *Env) scope() (scope, error) { return e.scopeOf(e.Data, "filter", e.Spec.Filter) }

func (e *Env) scopeOf(side *Side, param, filter string) (scope, error) {
	if filter == "" {
		return scope{}, nil
	}
	bound, err := e.bind(side, param, filter, asCondition)
	return scopeWhere(bound), err
}

func scopeWhere(bound sqlexpr.Bound) scope {
	if bound.Fits == nil {
		return scope{rows: bound.Expr}
	}
	undecided := sqlexpr.Not(bound.Fits)
	if !absorbsNull(bound.Expr) {
		// The other operands may settle it: false AND unknown is false.
		undecided = sqlexpr.And(undecided, sqlexpr.IsNull(bound.Expr))
	}
	return scope{rows: sqlexpr.Or(bound.Expr, undecided), undecided: undecided}
}

// absorbsNull reports whether e can turn a NULL operand into a definite answer.
func absorbsNull(e sqlexpr.Expr) bool {
	return sqlexpr.Contains(e, func(node sqlexpr.Expr) bool {
		switch node := node.(type) {
		case sqlexpr.Case:
			return node.Else != nil || len(node.Whens) > 1
		case sqlexpr.Call:
			return node.Fn == sqlexpr.FnCoalesce || node.Fn == sqlexpr.FnIsTrue || node.Fn == sqlexpr.FnIsNull
		}
		return false
	})
}

// use is the place where a person's expression stands.
type use int

const (
	asCondition use = iota
	asNumber
	asAggregate
)

// bind turns a person's expression into a tree over side's fields.
func (e *Env) bind(side *Side, param, text string, as use) (sqlexpr.Bound, error) {
	table, err := side.Table()
	if err != nil {
		return sqlexpr.Bound{}, err
	}
	var bound sqlexpr.Bound
	if e.Spec.Native {
		of := schema.Decimal
		if as == asCondition {
			of = schema.Boolean
		}
		bound.Expr, err = table.Dialect.NativeExpr(text, of)
	} else {
		bound, err = bindPortable(text, as, e.namesOf(side))
	}
	if problem.Is(err, problem.NotFound) {
		return bound, &ParamError{Param: param, Err: err}
	}
	if err != nil {
		return bound, refuse(param, "%w", err)
	}
	return bound, nil
}

func (e *Env) namesOf(side *Side) sqlexpr.Scope {
	return sqlexpr.Scope{Field: side.Operand, Now: e.Now, Zone: side.Zone, Vars: e.Vars}
}

func bindPortable(text string, as use, in sqlexpr.Scope) (sqlexpr.Bound, error) {
	parsed, err := sqlexpr.Parse(text)
	switch {
	case err != nil:
		return sqlexpr.Bound{}, err
	case as == asCondition:
		return parsed.Condition(in)
	case as == asAggregate:
		return parsed.Aggregate(in)
	}
	return parsed.Value(in)
}

// unusable counts the rows in scope that a figure cannot take in, because a value in them does not fit.
func (s scope) unusable(fits sqlexpr.Expr) sqlexpr.Expr {
	return countIfAny(sqlexpr.Or(s.undecided, sqlexpr.Not(fits)))
}

// countIfAny counts the rows where a condition holds. It is nil, and costs nothing, when the condition is.
func countIfAny(condition sqlexpr.Expr) sqlexpr.Expr {
	if condition == nil {
		return nil
	}
	return sqlexpr.CountWhere(condition)
}

// misfitVerdict fails a container rule whose figure would leave out values that are not of their field's type.
func (e *Env) misfitVerdict(rows int64) Verdict {
	cause := "a value is not of its field's type in " + console.Count(rows, "row")
	return Verdict{Failed: true, Message: e.Spec.Describe() + "; that cannot be worked out, since " + cause}
}
