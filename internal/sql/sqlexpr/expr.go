// Package sqlexpr is the small SQL tree that every query is built from, and the parser of portable expressions.
// A node has one meaning, stated here, and each dialect spells it so that it keeps that meaning.
package sqlexpr

import (
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Expr is a typed expression. Conditions are Boolean expressions with SQL's three truth values, and may
// stand wherever a value may: a dialect that tells them apart converts.
type Expr interface {
	Type() schema.Type
}

// Column names a column of the query's relations. Names are unique within a query, so none is qualified.
type Column struct {
	Name string
	Of   schema.Type
	// Precision and Scale are a decimal's declared digits. Precision is 0 where they are not known.
	Precision, Scale int
}

// Literal is a constant.
type Literal struct{ Value schema.Value }

// Null is a NULL of a known type.
type Null struct{ Of schema.Type }

// Interval is a length of time: the second argument of Shift.
type Interval struct {
	Months, Days int
	Clock        time.Duration
}

// Call applies an operator or a scalar function.
type Call struct {
	Fn   Func
	Args []Expr
	Of   schema.Type
}

// In tests a value against constants, none of them NULL. Text is compared exactly.
type In struct {
	Value Expr
	List  []schema.Value
}

// When is one branch of a Case.
type When struct{ If, Then Expr }

// Case gives the first branch that holds. Later branches are not evaluated for that row. Else may be nil.
type Case struct {
	Whens []When
	Else  Expr
}

// Cast converts a value, and is an error where it cannot: text that is not a whole number is no Integer.
// To Text it gives the canonical text of schema.Value. Precision and Scale apply to Decimal; 0 means the widest.
type Cast struct {
	Value            Expr
	To               schema.Type
	Precision, Scale int
}

// Aggregate folds the rows of a group for which Filter, if any, is true.
type Aggregate struct {
	Fn       Aggregator
	Arg      Expr // nil for a Count of rows
	Distinct bool
	Filter   Expr
	Fraction float64 // of a Quantile or ApproxQuantile
	Few      int     // of a LeastFew
}

// Window computes Of over a partition, or numbers its rows from 1 when Of is nil.
type Window struct {
	Of          *Aggregate
	PartitionBy []Expr
	OrderBy     []Order
}

// Native is text in the source's own dialect, with $1, $2 ... standing for Args when there are any.
// A person's text becomes one only through the dialect's guard.
type Native struct {
	SQL  string
	Args []Expr
	Of   schema.Type
	// Presence, if set, is cheaper SQL over the same Args that is NULL exactly where SQL is.
	Presence string `json:",omitempty"`
}

// Type implements Expr.
func (e Column) Type() schema.Type { return e.Of }

// Type implements Expr.
func (e Literal) Type() schema.Type { return e.Value.Type }

// Type implements Expr.
func (e Null) Type() schema.Type { return e.Of }

// Type implements Expr.
func (Interval) Type() schema.Type { return schema.Other }

// Type implements Expr.
func (e Call) Type() schema.Type { return e.Of }

// Type implements Expr.
func (In) Type() schema.Type { return schema.Boolean }

// Type implements Expr. Every branch has the same type.
func (e Case) Type() schema.Type { return e.Whens[0].Then.Type() }

// Type implements Expr.
func (e Cast) Type() schema.Type { return e.To }

// Type implements Expr.
func (e Native) Type() schema.Type { return e.Of }

// Type implements Expr.
func (e Aggregate) Type() schema.Type {
	switch e.Fn {
	case Count, ApproxDistinct:
		return schema.Integer
	case Avg, Stddev, Quantile, ApproxQuantile:
		return schema.Float
	case LeastFew:
		return schema.JSON
	default:
		return e.Arg.Type()
	}
}

// Type implements Expr.
func (e Window) Type() schema.Type {
	if e.Of == nil {
		return schema.Integer
	}
	return e.Of.Type()
}
