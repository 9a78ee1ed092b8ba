package sqlsource

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	connectLimit = time.Minute
	// wakeLimit is long enough for a warehouse to get its machines.
	wakeLimit = 15 * time.Minute
	// FarewellLimit bounds the wait for an engine to confirm a cancel or a rollback.
	FarewellLimit = 5 * time.Second
)

// database implements source.Source. Sessions never wait for each other, so one may open another: callers hold
// to Env.Connections by the number that they run at once.
type database struct {
	engine  Engine
	env     source.Env
	name    string
	schemas []string

	mu     sync.Mutex
	idle   []Conn
	closed bool
}

// WithDefaults sets the zone, the tag and the limits that env leaves out.
func WithDefaults(env source.Env) source.Env {
	env.Zone = cmp.Or(env.Zone, time.UTC)
	env.Tag = cmp.Or(env.Tag, "assay")
	env.Connections = cmp.Or(env.Connections, 2)
	env.QueryTimeout = cmp.Or(env.QueryTimeout, 30*time.Minute)
	env.LockTimeout = cmp.Or(env.LockTimeout, 2*time.Second)
	return env
}

func (d *database) Dialect() *dialect.Dialect { return d.engine.Dialect }

func (d *database) Begin(ctx context.Context) (source.Session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &session{database: d}, nil
}

func (d *database) List(ctx context.Context, scope source.Scope) ([]schema.Container, error) {
	s := &session{database: d}
	defer s.Close()
	found, err := d.engine.Schemas(ctx, s)
	if err != nil {
		return nil, err
	}
	wanted := scope.Schemas
	if len(wanted) == 0 {
		wanted = d.schemas
	}
	listing, err := NewListing(found, wanted)
	if err != nil || len(listing.Schemas) == 0 {
		return nil, err
	}
	if err := d.engine.Catalog(ctx, s, listing); err != nil {
		return nil, err
	}
	return listing.Containers(), nil
}

func (d *database) Inspect(ctx context.Context, c schema.Container) (schema.Container, error) {
	s := &session{database: d}
	defer s.Close()
	var err error
	switch {
	case c.Kind == schema.Computed:
		if c.Path, err = s.resolveSchema(ctx, c); err == nil {
			c.Fields, err = s.computedFields(ctx, c)
		}
		c.Unloadable = ""
	case c.Unloadable != "":
		err = problem.New(problem.Unreadable, "%s", c.Unloadable)
	case d.engine.Signal != nil:
		c.DataSignal, err = d.engine.Signal(ctx, s, c)
		err = Optional(err)
	}
	return c, err
}

func (d *database) from(c schema.Container) (sqlexpr.From, error) {
	if c.Kind == schema.Computed {
		return d.engine.Dialect.NativeSelect(c.Query)
	}
	return sqlexpr.Table{Path: slices.Concat(d.engine.Qualifier, c.Path)}, nil
}

func (s *session) computedFields(ctx context.Context, c schema.Container) (fields []schema.Field, err error) {
	from, err := s.database.from(c)
	if err != nil {
		return nil, err
	}
	if err := s.adoptSchema(c); err != nil {
		return nil, err
	}
	native, _ := from.(sqlexpr.NativeFrom)
	fields, err = s.Fields(ctx, native.With+"SELECT * FROM "+native.SQL+" WHERE 1 = 0")
	for i, field := range fields {
		hasSameName := func(other schema.Field) bool { return strings.EqualFold(other.Name, field.Name) }
		if slices.ContainsFunc(fields[:i], hasSameName) {
			names := schema.Container{Fields: fields}.FieldNames()
			repeated := &source.RepeatedField{Container: c.Name, Name: field.Name, Fields: names}
			return nil, problem.New(problem.Invalid, "%w", repeated).WithCure("give each a name of its own with AS")
		}
	}
	return fields, err
}

// Fields implements Describer, for a catalog that must ask what a query gives.
func (s *session) Fields(ctx context.Context, query string) (fields []schema.Field, err error) {
	if describe := s.database.engine.Describe; describe != nil {
		return describe(ctx, s, query)
	}
	err = s.run(ctx, func(ctx context.Context, conn Conn) (err error) {
		fields, err = conn.(Describer).Fields(ctx, query)
		return err
	})
	return fields, err
}

// connect tries again, after growing waits, while the database is waking.
func (d *database) connect(ctx context.Context) (Conn, error) {
	const firstWait, maxWait = 5 * time.Second, time.Minute
	giveUp := time.Now().Add(min(wakeLimit, d.env.QueryTimeout))
	for wait := firstWait; ; wait = min(2*wait, maxWait) {
		conn, waking, err := d.connectOnce(ctx)
		if !waking || time.Until(giveUp) < wait {
			return conn, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
}

func (d *database) connectOnce(ctx context.Context) (conn Conn, waking bool, err error) {
	limit := cmp.Or(d.engine.ConnectLimit, min(connectLimit, d.env.QueryTimeout))
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	conn, err = d.engine.Transport.Connect(limited)
	switch {
	case err == nil:
		return conn, false, nil
	case ctx.Err() != nil:
		return nil, false, ctx.Err()
	case limited.Err() != nil:
		return nil, false, problem.New(problem.Unavailable, "cannot connect to %s: no answer in %s", d.name, limit).
			WithCure("check the host and the port, and that no firewall is in the way")
	}
	classed := d.classify(err)
	if waking = d.engine.Waking != nil && d.engine.Waking(err); waking {
		classed.Code = problem.Unavailable // once the wait for it is over, no caller should wait again
	}
	return nil, waking, problem.New(classed.Code, "cannot connect to %s: %w", d.name, classed.Unwrap()).
		WithCure("%s", classed.Cure)
}

func (d *database) take(ctx context.Context) (Conn, error) {
	d.mu.Lock()
	if last := len(d.idle) - 1; last >= 0 {
		defer d.mu.Unlock()
		conn := d.idle[last]
		d.idle = d.idle[:last]
		return conn, nil
	}
	d.mu.Unlock()
	return d.connect(ctx)
}

func (d *database) giveBack(conn Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), FarewellLimit)
	defer cancel()
	sound := conn.Reset(ctx) == nil
	d.mu.Lock()
	keep := sound && !d.closed && len(d.idle) < d.env.Connections
	if keep {
		d.idle = append(d.idle, conn)
	}
	d.mu.Unlock()
	if !keep {
		conn.Close()
	}
}

func (d *database) dropIdle() {
	d.mu.Lock()
	idle := d.idle
	d.idle = nil
	d.mu.Unlock()
	for _, conn := range idle {
		conn.Close()
	}
}

func (d *database) Close() error {
	d.mu.Lock()
	d.closed = true
	d.mu.Unlock()
	d.dropIdle()
	if err := d.engine.Transport.Close(); err != nil {
		return d.classify(err)
	}
	return nil
}
