package rule

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Side is a container as a rule sees it: the one that it judges, or one that it compares with.
type Side struct {
	Container schema.Container
	Zone      *time.Location
	Mask      *mask.Gate
	// Session is the same for two sides that one query can read.
	Session source.Session
	// Table opens the container for reading, once. A rule that can do without records does not call it.
	Table func() (*plan.Table, error)
	// Partition opens one of the partitions that Size lists.
	Partition func(source.Partition) (*plan.Table, error)
	// Size gives what is known without reading records.
	Size func(want source.SizeRequest) (source.Size, error)
}

// Operand finds a field by the name that a person wrote.
func (s *Side) Operand(name string) (sqlexpr.Operand, error) {
	table, err := s.Table()
	if err != nil {
		return sqlexpr.Operand{}, err
	}
	names := s.Container.FieldNames()
	if i := schema.Match(name, names); i >= 0 {
		return table.Relation.Operands[i], nil
	}
	if table.Relation.Member != nil {
		if member, ok := table.Relation.Member(name); ok {
			return member, nil
		}
	}
	for withheld, reason := range table.Relation.Withheld {
		if strings.EqualFold(withheld, name) {
			return sqlexpr.Operand{}, problem.New(problem.NotFound, "the field %q of %s cannot be checked: %s",
				withheld, s.Container.Name, reason)
		}
	}
	cure := problem.Suggest(name, names)
	if looksLikeExpression(name) {
		cure = "name a field, or " + expressionCure
	}
	return sqlexpr.Operand{}, problem.New(problem.NotFound, "%s has no field %q", s.Container.Name, name).
		WithCure("%s", cure)
}

// need is the types that a rule can judge. The zero need takes any.
type need struct {
	types []schema.Type // the first is what a field with no values yet is read as
	words string
}

func anyType() need { return need{} }

func aNumber() need {
	return need{[]schema.Type{schema.Decimal, schema.Integer, schema.Float}, "a number"}
}

func aTime() need {
	return need{[]schema.Type{schema.Timestamp, schema.TimestampTZ, schema.Date}, "a date or a timestamp"}
}

func aNumberOrTime() need {
	return need{slices.Concat(aNumber().types, aTime().types, []schema.Type{schema.Time}), "a number or a time"}
}

// like prefers, for a field with no values yet, the type that one of the parameters suggests.
func (n need) like(params ...*Scalar) need {
	for _, param := range params {
		if param != nil && param.number() == nil && param.percent() == nil &&
			slices.Contains(n.types, schema.Timestamp) {
			n.types = slices.Concat(aTime().types, n.types)
		}
	}
	return n
}

// operand finds the field that the named parameter gives, and refuses one of the wrong type.
func (s *Side) operand(param, name string, n need) (sqlexpr.Operand, error) {
	operand, err := s.Operand(name)
	switch {
	case problem.Is(err, problem.NotFound):
		return operand, &ParamError{Param: param, Err: err}
	case err != nil || n.types == nil:
		return operand, err
	case operand.Field.Doubt != "":
		return operand, problem.New(problem.Rejected, "%s", operand.Field.Doubt)
	case operand.Field.Untyped:
		return operand.As(n.types[0]), nil
	case slices.Contains(n.types, operand.Field.Type):
		return operand, nil
	}
	cure := "choose another field or rule"
	if s.Container.Kind == schema.FilePattern {
		cure += ", or set the field's type under the container's types"
	}
	return operand,
		refuse(param, "%q is %s, and this rule needs %s; %s", operand.Field.Name, operand.Field.Type, n.words, cure)
}

func (s *Side) operands(param string, names []string) ([]sqlexpr.Operand, error) {
	operands := make([]sqlexpr.Operand, len(names))
	for i, name := range names {
		var err error
		if operands[i], err = s.operand(param, name, anyType()); err != nil {
			return nil, err
		}
	}
	return operands, nil
}

func (e *Env) field(n need) (sqlexpr.Operand, error) { return e.Data.operand("field", e.Spec.Field, n) }

// judged are the operands of a rule that takes field or fields.
func (e *Env) judged() ([]sqlexpr.Operand, error) {
	if e.Spec.Field != "" {
		return e.Data.operands("field", e.Spec.Judged())
	}
	return e.Data.operands("fields", e.Spec.Fields)
}

// value reads a parameter as a value that the field can be compared with.
func (e *Env) value(param string, scalar Scalar, field sqlexpr.Operand) (schema.Value, error) {
	if isSpan(field) {
		return spanValue(param, scalar, field)
	}
	to := field.Comparable().Type()
	value, err := sqlexpr.Coerce(scalar.Text, to, e.Data.Zone)
	if err != nil {
		return value, refuse(param, "%s cannot be compared with %q, which is %s: %w", scalar, field.Field.Name,
			field.Field.Type, err)
	}
	return value, nil
}

// compare relates a field to a parameter.
func (e *Env) compare(field sqlexpr.Operand, fn sqlexpr.Func, param string, scalar *Scalar) (sqlexpr.Expr, error) {
	value, err := e.value(param, *scalar, field)
	if err != nil {
		return nil, err
	}
	return e.relate(param, field.Comparable(), fn, sqlexpr.Lit(value))
}

func (e *Env) relate(param string, left sqlexpr.Expr, fn sqlexpr.Func, right sqlexpr.Expr) (sqlexpr.Expr, error) {
	left, right, err := sqlexpr.Align(left, right, e.Data.Zone)
	if err != nil {
		return nil, refuse(param, "%w", err)
	}
	return sqlexpr.Compare(fn, left, right), nil
}

// present holds where every operand has a value.
func present(operands ...sqlexpr.Operand) sqlexpr.Expr {
	var tests []sqlexpr.Expr
	for _, operand := range operands {
		tests = append(tests, sqlexpr.IsNotNull(operand.Presence()))
	}
	return sqlexpr.And(tests...)
}

// fitting holds where no operand has a value that is not of its type. It is nil when none can.
func fitting(operands ...sqlexpr.Operand) sqlexpr.Expr {
	var tests []sqlexpr.Expr
	for _, operand := range operands {
		if operand.Field.Doubt == "" { // else it is compared as written
			tests = append(tests, operand.Fits)
		}
	}
	return sqlexpr.And(tests...)
}

func comparables(operands []sqlexpr.Operand) []sqlexpr.Expr {
	exprs := make([]sqlexpr.Expr, len(operands))
	for i, operand := range operands {
		exprs[i] = operand.Comparable()
	}
	return exprs
}

// misfitText is the text of a value that is not of its field's type, and NULL for all others.
func misfitText(operand sqlexpr.Operand) sqlexpr.Expr {
	return sqlexpr.If(sqlexpr.Not(operand.Fits), operand.Written, nil)
}

// identities are expressions that are equal on two rows when the operands are. A misfit is known by its text.
func identities(operands []sqlexpr.Operand) []sqlexpr.Expr {
	exprs := comparables(operands)
	for _, operand := range operands {
		if fitting(operand) != nil {
			exprs = append(exprs, misfitText(operand))
		}
	}
	return exprs
}

func joinNames(names []string) string { return strings.Join(names, ", ") }

// AsWritten gives a value that was read as text its field's type, where the text is that type's own spelling.
func AsWritten(field schema.Field, written schema.Value) schema.Value {
	typed := schema.Value{Type: field.Type, Text: written.Text}
	_, isNumber := typed.Float()
	_, isTime := typed.Time(time.UTC)
	isBoolean := field.Type == schema.Boolean && (written.Text == "true" || written.Text == "false")
	isWhole := field.Type != schema.Integer || !strings.ContainsAny(written.Text, ".eE")
	isPlainNumber := isNumber && isWhole && json.Valid([]byte(written.Text))
	if written.Type == schema.Text && field.Doubt == "" && (isPlainNumber || isTime || isBoolean) {
		return typed
	}
	return written
}

// TopLevel leaves out nested members, which a row shows inside their parent.
func TopLevel(operands []sqlexpr.Operand) []sqlexpr.Operand {
	return slices.DeleteFunc(slices.Clone(operands), func(o sqlexpr.Operand) bool { return o.Field.Parent != "" })
}
