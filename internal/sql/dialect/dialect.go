// Package dialect spells the SQL tree for each engine. Names and values enter SQL only through it.
package dialect

import (
	"errors"
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// ErrUnsupported means that the engine cannot express something exactly, so it must be evaluated locally.
var ErrUnsupported = errors.New("the engine cannot express this exactly")

// Dialect is one engine's spellings and abilities.
type Dialect struct {
	Name string
	// MaxItems is the longest select list to send, a margin below the engine's limit.
	MaxItems int
	// MaxPatterns is how many patterns the engine keeps compiled.
	// One more in a query has it compile each for every row. 0 means any.
	MaxPatterns int
	// RowStore means that the engine reads whole rows, and works on one at a time.
	RowStore bool
	// MisjudgesGroups means that the planner expects as many groups of an expression as its column has values, and so
	// sorts all rows where a small hash table would do.
	MisjudgesGroups bool

	spelling func() *spelling
}

// Render writes a query. What the engine cannot express exactly gives ErrUnsupported.
func (d *Dialect) Render(q *sqlexpr.Select) (string, error) {
	r := d.renderer()
	return r.finish(r.statement(q))
}

// Expr writes an expression as a value, in brackets where it needs them to be an operand.
func (d *Dialect) Expr(e sqlexpr.Expr) (string, error) {
	r := d.renderer()
	sql := r.value(e).operand()
	if r.maxCases > 0 && caseDepth(sql) > r.maxCases {
		r.unsupported("CASE nested so deeply")
	}
	return r.finish(sql)
}

// Supports reports whether the engine can express e exactly.
func (d *Dialect) Supports(e sqlexpr.Expr) bool {
	_, err := d.Expr(e)
	return !errors.Is(err, ErrUnsupported)
}

// Literal writes a constant.
func (d *Dialect) Literal(v schema.Value) (string, error) { return d.Expr(sqlexpr.Lit(v)) }

// Text writes a text constant. Text that the engine cannot hold, and so equals nothing in it, becomes NULL.
func (d *Dialect) Text(s string) string {
	text, err := d.Literal(schema.TextValue(s))
	if err != nil {
		return "NULL"
	}
	return text
}

// Quote writes a name, or the parts of a qualified name.
func (d *Dialect) Quote(parts ...string) string { return d.spelling().quote(parts...) }

func (s *spelling) quote(parts ...string) string {
	opening, closing := s.nameQuotes[:1], s.nameQuotes[1:]
	quoted := make([]string, len(parts))
	for i, part := range parts {
		if s.escapedNames {
			part = strings.NewReplacer(`\`, `\\`, closing, fmt.Sprintf(`\x%x`, closing), "\n", `\n`).Replace(part)
		} else {
			part = strings.ReplaceAll(part, closing, closing+closing)
		}
		quoted[i] = opening + part + closing
	}
	return strings.Join(quoted, ".")
}

// renderer writes one statement. It keeps the first error and carries on, so that its methods return only SQL.
type renderer struct {
	*spelling
	engine  string
	aliases int
	// grouped gives the spelling of a grouping key in the clause being written; nil outside a grouped query.
	grouped func(sqlexpr.Expr) (fragment, bool)
	err     error
	// sharedAs names the rows that the statement shares, and sharedSQL defines them.
	sharedAs, sharedSQL string
	// firstNative is the first FROM item in the engine's own SQL.
	firstNative sqlexpr.NativeFrom
}

func (d *Dialect) renderer() *renderer { return &renderer{spelling: d.spelling(), engine: d.Name} }

func (r *renderer) finish(sql string) (string, error) {
	if strings.ContainsRune(sql, 0) {
		r.fail(problem.New(problem.Invalid, "a name holds a NUL character").WithCure("rename it"))
	}
	if r.err != nil {
		return "", r.err
	}
	return sql, nil
}

func (r *renderer) fail(err error) fragment {
	if r.err == nil {
		r.err = err
	}
	return atom("NULL")
}

func (r *renderer) unsupported(format string, args ...any) fragment {
	return r.fail(fmt.Errorf("%s on %s: %w", fmt.Sprintf(format, args...), r.engine, ErrUnsupported))
}
