package rule

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

var errRehearsed = errors.New("the rule is ready to read data")

// ValidateOn refuses a check that is wrong for a container: an unknown field (problem.NotFound), a field of the
// wrong type, or a value that it cannot be compared with. It runs the rule up to where that would read data.
// What only the source can settle, such as native SQL and the other side of a ref, is left to the scan.
func ValidateOn(s Spec, c schema.Container) error {
	if err := Validate(s); err != nil {
		return err
	}
	if s.Query != "" {
		return ValidateQuery(s.Query)
	}
	if s.Native || s.usesVariables() || readsUnlistedMember(s, c) {
		return nil
	}
	relation := &source.Relation{}
	for _, field := range c.Fields {
		operand := sqlexpr.ColumnOperand(field)
		if c.Kind == schema.FilePattern && field.Type != schema.Text {
			operand.Fits = sqlexpr.Bool(true)
		}
		if field.Type == schema.Other && strings.HasPrefix(field.Native, "interval") {
			operand.Span = sqlexpr.Column{Name: field.Name, Of: schema.Integer}
		}
		relation.Operands = append(relation.Operands, operand)
	}
	table := plan.New(nil, dialect.DuckDB, relation, nil)
	_, err := Judge(Env{
		Ctx: context.Background(), Spec: s, Now: time.Now(),
		Data: &Side{
			Container: c, Zone: time.UTC,
			Table: func() (*plan.Table, error) { return table, nil },
			Size:  func(source.SizeRequest) (source.Size, error) { return source.Size{}, errRehearsed },
		},
		Measure: func(*plan.Table, []metric.Metric) ([]metric.Result, error) { return nil, errRehearsed },
		Resolve: func(string, string) (*Side, error) { return nil, errRehearsed },
	})
	if _, wrong := errors.AsType[*ParamError](err); wrong {
		return err
	}
	return nil
}

// readsUnlistedMember reports whether a check reads a member of a JSON field, whose type only the source knows.
func readsUnlistedMember(s Spec, c schema.Container) bool {
	for _, name := range s.Reads() {
		outer, _, nested := strings.Cut(name, ".")
		if _, listed := c.Field(name); nested && !listed {
			if field, ok := c.Field(outer); ok && field.Type == schema.JSON {
				return true
			}
		}
	}
	return false
}

// ValidateNative refuses native SQL that could escape its place in a query of the given dialect.
func ValidateNative(s Spec, d *dialect.Dialect) error {
	if s.Query != "" {
		return validateQuery(s.Query, d)
	}
	if !s.Native {
		return nil
	}
	for _, text := range [][2]string{{"filter", s.Filter}, {"expression", s.Expression}} {
		if text[1] == "" {
			continue
		}
		if _, err := d.NativeExpr(text[1], schema.Boolean); err != nil {
			return refuse(text[0], "%w", err)
		}
	}
	return nil
}
