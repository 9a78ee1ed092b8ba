package sqlsource

import (
	"cmp"
	"context"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// session implements source.Session and Querier. It takes a connection at its first query.
type session struct {
	database *database
	conn     Conn
	pins     []schema.Container
	// answered means that a query has given its result; interrupted, that the snapshot it saw was then lost.
	answered, interrupted bool
	inconsistent          bool
	// schema is where the bare names of computed containers resolve, and inSchema means that the connection knows it.
	schema                string
	hasComputed, inSchema bool
}

func (s *session) Relation(ctx context.Context, c schema.Container, _ source.Read) (*source.Relation, error) {
	from, err := s.database.from(c)
	if err != nil {
		return nil, err
	}
	if err := s.adoptSchema(c); err != nil {
		return nil, err
	}
	s.pins = append(s.pins, c)
	var natives map[string]string
	if read := s.database.engine.Natives; read != nil && c.Kind != schema.Computed {
		if natives, err = read(ctx, s, c); err != nil {
			return nil, err
		}
	}
	if from, err = s.unmasked(ctx, c, from); err != nil {
		return nil, err
	}
	relation := &source.Relation{From: from, Withheld: withheldReasons(c)}
	operand := s.database.engine.Operand
	if operand == nil {
		operand = sqlexpr.ColumnOperand
	}
	for _, field := range c.Fields {
		field.Native = cmp.Or(natives[field.Name], field.Native)
		relation.Operands = append(relation.Operands, operand(field))
	}
	if s.database.engine.Member != nil {
		relation.Member = source.Members(c, func(parent schema.Field, path []string) (sqlexpr.Operand, bool) {
			return s.database.engine.Member(ctx, s, from, parent, path)
		})
	}
	return relation, nil
}

func (s *session) Query(ctx context.Context, q *sqlexpr.Select, each func(row []schema.Value) error) error {
	query, err := s.database.engine.Dialect.Render(q)
	if err != nil {
		return err
	}
	row, types := make([]schema.Value, len(q.Items)), make([]schema.Type, len(q.Items))
	for i, item := range q.Items {
		types[i] = item.Expr.Type()
	}
	var stopped error
	err = s.run(ctx, func(ctx context.Context, conn Conn) error {
		return queryMethod(conn, q)(ctx, query, func(cells []any) error {
			if len(cells) != len(row) {
				return problem.New(problem.Rejected,
					"the query gave %d columns where %d were expected", len(cells), len(row)).
					WithCure("write a native expression that gives one value")
			}
			for i, cell := range cells {
				row[i] = Decode(cell, types[i])
			}
			stopped = each(row)
			return stopped
		})
	})
	if stopped != nil {
		return stopped
	}
	return err
}

func (s *session) Rows(ctx context.Context, query string, each func(row []string)) error {
	var row []string
	return s.run(ctx, func(ctx context.Context, conn Conn) error {
		return conn.Query(ctx, query, func(cells []any) error {
			row = row[:0]
			for _, cell := range cells {
				row = append(row, Decode(cell, schema.Text).Text)
			}
			each(row)
			return nil
		})
	})
}

// run does work on the session's connection, under the query time limit, and classes its error.
func (s *session) run(ctx context.Context, work func(context.Context, Conn) error) error {
	if err := s.attach(ctx); err != nil {
		return err
	}
	limit := s.database.env.QueryTimeout
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := s.useSchema(limited)
	if err == nil {
		err = work(limited, s.conn)
	}
	switch {
	case err == nil:
		s.answered, s.inconsistent = true, s.interrupted
		return nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = TimedOut("the source gave no result in %s", limit)
	default:
		err = s.database.classify(err)
	}
	s.inSchema = false // recovering from the error may undo it
	if !problem.Is(err, problem.Rejected) {
		s.conn.Close()
		s.conn, s.interrupted = nil, s.answered
	} else if hasLostSnapshot(s.conn) {
		s.interrupted = s.answered
	}
	if problem.Is(err, problem.Transient) {
		s.database.dropIdle() // what cut this connection has likely cut those too
	}
	return err
}

func (s *session) attach(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.conn == nil {
		if s.conn, err = s.database.take(ctx); err != nil {
			return err
		}
	}
	if pinner, ok := s.conn.(Pinner); ok {
		for _, c := range s.pins {
			pinner.Pin(c)
		}
	}
	s.pins = nil
	return nil
}

func (s *session) Size(ctx context.Context, c schema.Container, want source.SizeRequest) (size source.Size, err error) {
	engine := s.database.engine
	switch sized := want.Bytes || want.Partitions; {
	case engine.Size != nil && sized && (c.Kind == schema.Table || c.Kind == schema.MaterializedView):
		size, err = engine.Size(ctx, s, c, want)
	case engine.Figures != nil && !sized && c.Kind == schema.Table:
		size, err = engine.Figures(ctx, s, c)
	}
	if err != nil {
		return size, err
	}
	if want.Partitions && size.Partitions == nil {
		from, err := s.database.from(c)
		size.Partitions = []source.Partition{{Name: c.Name, From: from}}
		return size, err
	}
	return size, nil
}

func (s *session) Consistent(context.Context) bool { return !s.inconsistent }

func (s *session) Close() error {
	switch {
	case s.conn == nil:
	case s.schema != "": // the next session would inherit it
		s.conn.Close()
	default:
		s.database.giveBack(s.conn)
	}
	s.conn = nil
	return nil
}
