package rule

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// conjunct is one of the conditions that a filter joins with AND.
type conjunct struct {
	// condition reads each field as a plain column of its own name, so that it can be examined, or be evaluated
	// away from the source.
	condition  sqlexpr.Expr
	fields     []schema.Field
	readsClock bool
}

// splitFilter gives the conjuncts of the check's filter that pass a test, and the rows that the others let in.
// A native filter is not taken apart: all of it must read as portable SQL and pass the test, or none is picked.
func (e *Env) splitFilter(picks func(conjunct) bool) (picked []conjunct, rest scope, err error) {
	whole, err := e.scope()
	parsed, unreadable := sqlexpr.Parse(e.Spec.Filter)
	if err != nil || unreadable != nil {
		return nil, whole, err
	}
	var others sqlexpr.Bound
	for _, part := range parsed.Conjuncts() {
		if c, ok := e.examine(part); ok && picks(c) {
			picked = append(picked, c)
			continue
		}
		if e.Spec.Native {
			return nil, whole, nil
		}
		bound, err := part.Condition(e.namesOf(e.Data))
		if err != nil {
			return nil, scope{}, err
		}
		others.Expr, others.Fits = sqlexpr.And(others.Expr, bound.Expr), sqlexpr.And(others.Fits, bound.Fits)
	}
	if len(picked) == 0 {
		return nil, whole, nil
	}
	return picked, scopeWhere(others), nil
}

func (e *Env) examine(part *sqlexpr.Parsed) (conjunct, bool) {
	c := conjunct{readsClock: part.UsesNow()}
	names := e.namesOf(e.Data)
	names.Field = func(name string) (sqlexpr.Operand, error) {
		operand, err := e.Data.Operand(name)
		c.fields = append(c.fields, operand.Field)
		return sqlexpr.ColumnOperand(operand.Field), err
	}
	bound, err := part.Condition(names)
	c.condition = bound.Expr
	return c, err == nil
}

// readsOnly reports whether the conjunct reads no field but the named one.
func (c conjunct) readsOnly(name string) bool {
	return !slices.ContainsFunc(c.fields, func(f schema.Field) bool { return f.Name != name })
}

// isTimeWindow reports whether the conjunct picks rows by when they are from. A test for a missing time, as in
// deleted_at IS NULL, picks them by their state.
func (c conjunct) isTimeWindow() bool {
	testsPresence := sqlexpr.Contains(c.condition, func(node sqlexpr.Expr) bool {
		call, _ := node.(sqlexpr.Call)
		return call.Fn == sqlexpr.FnIsNotNull
	})
	if len(c.fields) == 0 || testsPresence || absorbsNull(c.condition) {
		return false
	}
	return c.readsClock || c.readsOnly(c.fields[0].Name) && c.fields[0].Type.IsTemporal()
}
