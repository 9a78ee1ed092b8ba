package sqlexpr

// Contains reports whether e, or any node below it, passes a test.
func Contains(e Expr, test func(Expr) bool) (found bool) {
	Walk(e, func(node Expr) { found = found || test(node) })
	return found
}

// Is reports whether e is a node of the type T.
func Is[T Expr](e Expr) bool {
	_, ok := e.(T)
	return ok
}

// Summarises reports whether e reads other rows than its own, through an aggregate or a window.
func Summarises(e Expr) bool {
	return Contains(e, func(node Expr) bool { return Is[Aggregate](node) || Is[Window](node) })
}

// ColumnsIn lists the columns that some expressions read, each once, in the order in which they appear.
func ColumnsIn(exprs ...Expr) []Column {
	var columns []Column
	seen := map[string]bool{}
	for _, e := range exprs {
		Walk(e, func(node Expr) {
			if column, ok := node.(Column); ok && !seen[column.Name] {
				columns, seen[column.Name] = append(columns, column), true
			}
		})
	}
	return columns
}

// MayFail reports whether the call itself is an error for some values. A logarithm or a root is not: a Fail or a
// condition around it keeps such values from it.
func (c Call) MayFail() bool {
	switch c.Fn {
	case FnDiv, FnMod:
		return MayBeZero(c.Args[1])
	case FnFail, FnPower, FnExp:
		return true
	}
	return false
}

// MayBeZero reports whether e is anything but a constant number other than 0.
func MayBeZero(e Expr) bool {
	literal, _ := e.(Literal)
	f, ok := literal.Value.Float()
	return !ok || f == 0
}
