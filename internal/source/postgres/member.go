package postgres

import (
	"context"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// memberSample is how many of a member's values decide its type.
const memberSample = 1000

// member reads what a path leads to in a json or jsonb field, as the type that most of its values have.
func member(
	ctx context.Context, s source.Session, from sqlexpr.From, parent schema.Field, path []string,
) (sqlexpr.Operand, bool) {
	document := sqlexpr.Column{Name: parent.Name, Of: schema.JSON}
	var node sqlexpr.Expr = sqlexpr.Native{SQL: "CAST($1 AS jsonb)", Args: []sqlexpr.Expr{document}, Of: schema.JSON}
	var text sqlexpr.Expr
	for _, step := range path {
		args := []sqlexpr.Expr{node, sqlexpr.Str(step)}
		node = sqlexpr.Native{SQL: "jsonb_extract_path($1, $2)", Args: args, Of: schema.JSON}
		text = sqlexpr.Native{SQL: "jsonb_extract_path_text($1, $2)", Args: args, Of: schema.Text}
	}
	kind := sqlexpr.Native{SQL: "jsonb_typeof($1)", Args: []sqlexpr.Expr{node}, Of: schema.Text}
	name := parent.Name + "." + strings.Join(path, ".")
	field := schema.Field{Name: name, Type: schema.Text, Nullable: true, Parent: parent.Name}

	// A probe that fails leaves the member as text; the check's own query then reports the cause.
	commonest, err := commonestValue(ctx, s, from, kind, sqlexpr.IsNotNull(text))
	if err == nil && commonest == "" && source.IsMisspelt(ctx, s, from, document, node) {
		return sqlexpr.Operand{}, false
	}
	cast := ""
	switch commonest {
	case "number":
		field.Type, cast = schema.Decimal, "CAST($1 AS numeric)"
	case "boolean":
		field.Type, cast = schema.Boolean, "CAST($1 AS boolean)"
	default:
		return sqlexpr.Operand{Field: field, Typed: text, Written: text}, true
	}
	isOfKind := sqlexpr.Test(sqlexpr.FnEq, kind, sqlexpr.Str(commonest))
	return sqlexpr.Operand{
		Field:   field,
		Typed:   sqlexpr.If(isOfKind, sqlexpr.Native{SQL: cast, Args: []sqlexpr.Expr{text}, Of: field.Type}, nil),
		Written: text,
		Fits:    sqlexpr.Or(sqlexpr.IsNull(text), isOfKind),
	}, true
}

func commonestValue(
	ctx context.Context, s source.Session, from sqlexpr.From, value, where sqlexpr.Expr,
) (commonest string, err error) {
	counts := map[string]int{}
	sample := &sqlexpr.Select{Items: []sqlexpr.Item{{Expr: value}}, From: from, Where: where, Limit: memberSample}
	err = s.Query(ctx, sample, func(row []schema.Value) error {
		if counts[row[0].Text]++; counts[row[0].Text] > counts[commonest] {
			commonest = row[0].Text
		}
		return nil
	})
	return commonest, err
}
