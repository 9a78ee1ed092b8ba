package sqlexpr

// Rewrite returns e with each node replaced by what replace gives for it. Where replace gives nil, the node
// is kept and its children are rewritten.
func Rewrite(e Expr, replace func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	if replaced := replace(e); replaced != nil {
		return replaced
	}
	return mapChildren(e, func(child Expr) Expr { return Rewrite(child, replace) })
}

// Walk calls visit for e and every node below it.
func Walk(e Expr, visit func(Expr)) {
	Rewrite(e, func(node Expr) Expr {
		visit(node)
		return nil
	})
}

func mapChildren(e Expr, change func(Expr) Expr) Expr {
	all := func(list []Expr) []Expr {
		var changed []Expr
		for _, child := range list {
			changed = append(changed, change(child))
		}
		return changed
	}
	switch node := e.(type) {
	case Call:
		node.Args = all(node.Args)
		return node
	case Native:
		node.Args = all(node.Args)
		return node
	case In:
		node.Value = change(node.Value)
		return node
	case Cast:
		node.Value = change(node.Value)
		return node
	case Aggregate:
		node.Arg, node.Filter = change(node.Arg), change(node.Filter)
		return node
	case Case:
		changed := Case{Else: change(node.Else)}
		for _, when := range node.Whens {
			changed.Whens = append(changed.Whens, When{change(when.If), change(when.Then)})
		}
		return changed
	case Window:
		changed := Window{PartitionBy: all(node.PartitionBy)}
		if node.Of != nil {
			of := *node.Of
			of.Arg, of.Filter = change(of.Arg), change(of.Filter)
			changed.Of = &of
		}
		for _, order := range node.OrderBy {
			changed.OrderBy = append(changed.OrderBy, Order{change(order.Expr), order.Desc})
		}
		return changed
	}
	return e
}

// WalkQuery calls visitFrom for each FROM item of q, leftmost first, and visit for each node of its expressions.
// It goes into nested queries.
func WalkQuery(q *Select, visitFrom func(From), visit func(Expr)) {
	walkFrom(q.From, visitFrom, visit)
	for _, e := range append([]Expr{q.Where, q.Having}, q.GroupBy...) {
		Walk(e, visit)
	}
	for _, item := range q.Items {
		Walk(item.Expr, visit)
	}
	for _, order := range q.OrderBy {
		Walk(order.Expr, visit)
	}
}

func walkFrom(from From, visitFrom func(From), visit func(Expr)) {
	visitFrom(from)
	switch from := from.(type) {
	case Derived:
		WalkQuery(from.Query, visitFrom, visit)
	case Join:
		walkFrom(from.Left, visitFrom, visit)
		walkFrom(from.Right, visitFrom, visit)
		Walk(from.On, visit)
	case Union:
		for _, q := range from.Queries {
			WalkQuery(q, visitFrom, visit)
		}
	}
}
