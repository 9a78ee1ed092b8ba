package scan

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/metric"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// reading is some of a container's files or rows. It is opened when a rule first needs them.
type reading struct {
	run    *run
	target Target
	files  []string
	limit  int
	side   *rule.Side

	opened  *plan.Table
	openErr error
	harm    *source.Damage
}

func (r *run) newReading(target Target, files []string) *reading {
	read := &reading{run: r, target: target, files: files}
	read.side = &rule.Side{
		Container: target.Container, Zone: target.Zone, Mask: target.Mask, Session: target.Session,
		Table: read.table, Partition: read.partition,
		Size: func(want source.SizeRequest) (source.Size, error) {
			want.Files = files
			return target.Session.Size(r.ctx, target.Container, want)
		},
	}
	return read
}

func (r *run) resolve(datastore, container string) (*reading, error) {
	name := [2]string{datastore, container}
	if r.refs[name] != nil {
		return r.refs[name], nil
	}
	if r.Resolve == nil {
		return nil, problem.New(problem.NotFound, "container %q cannot be reached from here", container)
	}
	target, err := r.Resolve(r.ctx, datastore, container)
	if err != nil {
		return nil, err
	}
	r.refs[name] = r.newReading(target, nil)
	return r.refs[name], nil
}

func (d *reading) table() (*plan.Table, error) {
	if d.opened == nil && d.openErr == nil {
		d.opened, d.openErr = d.open(source.Read{Files: d.files})
	}
	return d.opened, d.openErr
}

func (d *reading) open(read source.Read) (*plan.Table, error) {
	relation, err := d.target.Session.Relation(d.run.ctx, d.target.Container, read)
	if err != nil {
		return nil, err
	}
	if d.limit > 0 {
		relation = firstRows(*relation, d.limit, d.run.Key)
	}
	return plan.New(d.target.Session, d.target.Source.Dialect(), relation, d.run.Local), nil
}

func (d *reading) partition(p source.Partition) (*plan.Table, error) {
	if d.target.Container.Kind == schema.FilePattern {
		return d.open(source.Read{Files: []string{p.Name}})
	}
	table, err := d.table()
	if err != nil || p.From == nil {
		return table, err
	}
	relation := *table.Relation
	relation.From = p.From
	return plan.New(table.Session, table.Dialect, &relation, table.Local), nil
}

// damage is what the reading had to leave out. It is empty when nothing was read.
func (d *reading) damage() (source.Damage, error) {
	if d.opened == nil || d.opened.Relation.Damage == nil {
		return source.Damage{}, nil
	}
	if d.harm == nil {
		damage, err := d.opened.Relation.Damage(d.run.ctx)
		if err != nil {
			return damage, err
		}
		d.harm = &damage
	}
	return *d.harm, nil
}

// firstRows narrows a relation to its first rows: in file order, else by key, else as they come.
func firstRows(relation source.Relation, limit int, key []string) *source.Relation {
	first := &sqlexpr.Select{From: relation.From, Limit: limit}
	var exprs []sqlexpr.Expr
	for _, operand := range relation.Operands {
		if exprs = append(exprs, operand.Written); operand.Field.Doubt == "" {
			exprs = append(exprs, operand.Typed, operand.Fits, operand.Precise)
		}
	}
	if place := relation.Place; place != nil {
		exprs = append(exprs, place.File, place.Position)
		// The row index is dropped, since it saves no reading under a limit.
		relation.Place = &source.Place{File: place.File, Position: place.Position}
	}
	first.Items = metric.Selected(sqlexpr.ColumnsIn(exprs...))
	if !relation.Ordered {
		for _, operand := range named(relation.Operands, key) {
			first.OrderBy = append(first.OrderBy, metric.Ascending(operand.Comparable())...)
		}
	}
	relation.From = sqlexpr.Derived{Query: first}
	return &relation
}

// named picks operands by name, and is nil unless all of them exist.
func named(operands []sqlexpr.Operand, names []string) []sqlexpr.Operand {
	all := make([]string, len(operands))
	for i, operand := range operands {
		all[i] = operand.Field.Name
	}
	var picked []sqlexpr.Operand
	for _, name := range names {
		i := schema.Match(name, all)
		if i < 0 {
			return nil
		}
		picked = append(picked, operands[i])
	}
	return slices.Clip(picked)
}
