package dialect

import (
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// SharesRows reports whether the engine works out a query with a SharedAs name once, however often it is read.
func (d *Dialect) SharesRows() bool { return d.spelling().with != "" }

// Padding is the NULL that fills a column in one query of a union, and leaves the values of the others as they are.
func (d *Dialect) Padding(of schema.Type) sqlexpr.Expr {
	if d == Postgres { // it takes two bare NULLs for text
		return sqlexpr.Null{Of: of}
	}
	return sqlexpr.Null{}
}

// derived writes a query in FROM. A shared one is defined at the start of the statement, and named here.
func (r *renderer) derived(q *sqlexpr.Select) string {
	if q.SharedAs == "" || r.with == "" {
		return "(" + r.query(unsorted(q)) + ") " + r.alias()
	}
	name := r.quote(q.SharedAs)
	if r.sharedAs == "" {
		r.sharedAs = q.SharedAs
		r.sharedSQL = fmt.Sprintf(r.with, name, r.query(unsorted(q)))
	}
	if r.sharedAs != q.SharedAs {
		return "(" + r.query(unsorted(q)) + ") " + r.alias()
	}
	return name + " " + r.alias()
}

// statement writes a whole query, after the definition of its shared rows.
func (r *renderer) statement(q *sqlexpr.Select) string {
	body := r.query(q)
	return r.firstNative.With + strings.TrimPrefix(r.sharedSQL+" "+body, " ")
}
