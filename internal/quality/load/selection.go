package load

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

func (r Request) filterOf(table *plan.Table) (sqlexpr.Expr, error) {
	if r.Filter == nil {
		return nil, nil
	}
	return r.Filter(table)
}

// selectLoads opens the rows of some loads, which are in order.
func (h *History) selectLoads(request Request, loads []found) (selection, error) {
	var s selection
	var files []string
	var spans []Load
	for _, l := range loads {
		s.names, files, spans = append(s.names, l.Name), append(files, l.files...), append(spans, l.Load)
	}
	var err error
	if s.table, err = request.Open(files); err != nil {
		return s, err
	}
	if s.where, err = request.filterOf(s.table); err != nil {
		return s, err
	}
	switch h.Plan.Kind {
	case ByTime, ByBatch:
		a, err := axisOf(h.Plan, s.table, request.Zone, request.Now)
		if err != nil {
			return s, err
		}
		s.key, s.where = a.key, sqlexpr.And(a.among(spans, h), s.where)
		s.nameOf = a.nameOf
	case ByFile, ByFileDate:
		return s, s.keyByFile(loads)
	}
	return s, nil
}

// keyByFile tells loads apart by the files that their rows come from.
func (s *selection) keyByFile(loads []found) error {
	if len(loads) == 1 {
		return nil
	}
	place := s.table.Relation.Place
	if place == nil {
		return problem.New(problem.Invalid, "these rows do not tell which file they come from").
			WithCure("name a time field under the container's loads")
	}
	file := schema.Field{Name: "assay_file", Type: schema.Text}
	name := schema.Field{Name: "assay_load", Type: schema.Integer}
	members := sqlexpr.Values{Fields: []schema.Field{file, name}}
	for i, l := range loads {
		for _, path := range l.files {
			members.Rows = append(members.Rows, []schema.Value{schema.TextValue(path), schema.IntValue(int64(i))})
		}
	}
	items := []sqlexpr.Item{{Expr: sqlexpr.ColumnOf(file)}, {Expr: sqlexpr.ColumnOf(name)}}
	lookup, _ := metric.NewLookup([]sqlexpr.Expr{place.File}, sqlexpr.Select{Items: items, From: members})
	s.lookups, s.key = []metric.Lookup{lookup}, lookup.Keys.Items[1].Column()
	s.nameOf = func(key schema.Value) string {
		if key.IsNull() {
			return ""
		}
		return loads[int(number(key))].Name
	}
	return nil
}

func (u *update) readerOf(loads []found) (*reader, error) {
	s, err := u.selectLoads(u.Request, loads)
	if err != nil {
		return nil, err
	}
	return u.newReader(s), nil
}

func (u *update) newReader(s selection) *reader {
	r := &reader{
		ctx:        u.ctx,
		zone:       u.Zone,
		now:        u.Now,
		gate:       u.Mask,
		selection:  s,
		maxRows:    maxGroups * len(s.names),
		prefetched: u.prefetched,
	}
	if u.Container.KeysEnforced && len(u.Container.PrimaryKey) == 1 {
		r.surrogate = u.Container.PrimaryKey
	}
	for _, operand := range s.table.Relation.Operands {
		if len(r.subjects) < maxFields {
			r.subjects = append(r.subjects, u.subjectOf(operand))
		}
	}
	// Only the first fields are measured in detail, so those that are judged or tell the time go first.
	slices.SortStableFunc(r.subjects, func(a, b subject) int { return u.priority(a) - u.priority(b) })
	for _, d := range u.Plan.Dimensions {
		if operand, ok := operandOf(s.table, d.Field); ok && !u.Mask.Masked(d.Field) {
			d.Known = slices.DeleteFunc(slices.Clone(d.Known), func(v schema.Value) bool {
				return v.Type != operand.Field.Type
			})
			r.dimensions = append(r.dimensions, dimension{Dimension: d, value: operand.Comparable()})
		}
	}
	return r
}

func (u *update) priority(s subject) int {
	switch {
	case s.Name == u.Plan.By || slices.Contains(u.Request.Fields, s.Name):
		return 0
	case s.Role == Presence:
		return 2
	}
	return 1
}

// subjectOf gives a field its planned role, as far as its type still allows that.
func (u *update) subjectOf(operand sqlexpr.Operand) subject {
	field, planned := u.Plan.field(operand.Field.Name)
	// One odd value can make a text file's numbers text. They are still measured as numbers, so that it shows.
	if field.Role == Number && operand.Field.Type == schema.Text && len(u.Container.Files) > 0 {
		operand = operand.As(schema.Float)
	}
	byType := RoleOf(operand.Field.Type)
	if !planned || field.Role != byType && field.Role != Label && field.Role != Presence {
		field = Field{Name: operand.Field.Name, Role: byType}
	}
	if operand.Large || operand.Field.Doubt != "" {
		field.Role = Presence
	}
	return subject{Field: field, operand: operand, masked: u.Mask.Masked(field.Name)}
}

// Rows are the rows that show a fault: those of its load and segment that have what the fault is about.
type Rows struct {
	Table *plan.Table
	Where sqlexpr.Expr
}

// RowsOf finds the rows that show a fault in a load. It is false where the load's rows are gone.
func (h *History) RowsOf(request Request, l *Load, fault Fault) (Rows, bool, error) {
	now := found{Load: *l}
	if h.Plan.Kind == ByFile || h.Plan.Kind == ByFileDate {
		all := loadsOfFiles(h.Plan.Kind, request.Container.Files)
		i := slices.IndexFunc(all, func(each found) bool { return each.Name == l.Name })
		if i < 0 {
			return Rows{}, false, nil
		}
		now = all[i]
	}
	s, err := h.selectLoads(request, []found{now})
	if err != nil {
		return Rows{}, false, err
	}
	where := s.where
	if operand, ok := operandOf(s.table, fault.Lead.Segment.Field); ok {
		where = sqlexpr.And(where, equals(operand, fault.Lead.Segment.Value))
	}
	if operand, ok := operandOf(s.table, fault.Lead.Field); ok && len(fault.Moved) > 0 {
		if condition := symptomOf(operand, fault); s.table.Supports(condition) {
			where = sqlexpr.And(where, condition)
		}
	}
	return Rows{Table: s.table, Where: where}, true, nil
}

// equals holds where a field has the value with the given text. It is nil where the text is not of the field's type.
func equals(operand sqlexpr.Operand, text string) sqlexpr.Expr {
	value, err := sqlexpr.Coerce(text, operand.Comparable().Type(), nil)
	if err != nil {
		return nil
	}
	return sqlexpr.Test(sqlexpr.FnEq, operand.Comparable(), sqlexpr.Lit(value))
}

// symptomOf is the condition on the rows that have become too many, or nil where the fault is no count of rows.
func symptomOf(operand sqlexpr.Operand, fault Fault) sqlexpr.Expr {
	isText, isNumber := operand.Field.Type == schema.Text, operand.Field.Type.IsNumeric()
	switch figure := fault.Lead.Figure; {
	case fault.Value != "" && len(fault.Value) < maxLabel:
		return equals(operand, fault.Value)
	case fault.Moved[0].Down:
	case figure == figureMissing:
		return sqlexpr.IsNull(operand.Presence())
	case figure == figureZeros && isNumber:
		return sqlexpr.Test(sqlexpr.FnEq, operand.Typed, sqlexpr.Int(0))
	case figure == figureNegatives && isNumber:
		return sqlexpr.Test(sqlexpr.FnLt, operand.Typed, sqlexpr.Int(0))
	case figure == figurePlaceholders && isText:
		return isPlaceholder(operand.Presence())
	case figure == figurePlaceholders:
		return sqlexpr.Not(operand.Fits)
	}
	return nil
}
