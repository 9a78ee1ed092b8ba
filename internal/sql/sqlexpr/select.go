package sqlexpr

import "github.com/assay-dq/assay/internal/base/schema"

// Select is a query. Distinct, GroupBy, OrderBy and a window's clauses treat text exactly and put NULL last.
// An expression in GroupBy may be repeated, whole, in Items, Having and OrderBy.
type Select struct {
	Distinct bool
	Items    []Item
	From     From
	Where    Expr
	GroupBy  []Expr
	Having   Expr
	OrderBy  []Order
	Limit    int // 0 means no limit
	// SharedAs names a Derived query that a statement reads several times, so that an engine may work it out once.
	SharedAs string `json:",omitempty"`
}

// Item is one result column. The items of a Derived query need a name.
type Item struct {
	Expr Expr
	As   string
}

// Column refers to the item from an enclosing query.
func (i Item) Column() Column { return Column{Name: i.As, Of: i.Expr.Type()} }

// Order is one sort key.
type Order struct {
	Expr Expr
	Desc bool
}

// From is something that rows come from.
type From interface{ isFrom() }

// Table is a table or view, by the parts of its qualified name.
type Table struct{ Path []string }

// Derived is a query in FROM. The dialect gives it an alias where one is needed.
type Derived struct{ Query *Select }

// Union is the rows of all its queries, repeats kept, under the item names of the first.
type Union struct{ Queries []*Select }

// Join pairs the rows of two relations whose column names differ.
type Join struct {
	Kind        JoinKind
	Left, Right From
	On          Expr
}

// JoinKind says which unmatched rows a Join keeps.
type JoinKind int

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
)

// Values is a table of constants, which may have no rows.
type Values struct {
	Fields []schema.Field
	Rows   [][]schema.Value
}

// NativeFrom is a FROM item in the source's own dialect, such as a call that reads files.
type NativeFrom struct {
	SQL string
	// With is the WITH clause that SQL needs, for an engine that takes one only at the start of a statement.
	With string `json:",omitempty"`
}

func (Table) isFrom()      {}
func (Derived) isFrom()    {}
func (Union) isFrom()      {}
func (Join) isFrom()       {}
func (Values) isFrom()     {}
func (NativeFrom) isFrom() {}
