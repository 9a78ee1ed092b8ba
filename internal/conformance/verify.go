package conformance

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Report is how far a source agrees with the suite.
type Report struct {
	Dialect string `json:"dialect"`
	// Containers counts what the catalog queries listed.
	Containers int      `json:"containers"`
	Results    []Result `json:"results"`
}

// Count counts the results that have a status.
func (r Report) Count(status Status) int {
	count := 0
	for _, result := range r.Results {
		if result.Status == status {
			count++
		}
	}
	return count
}

// Verify runs a source's catalog queries, and the suite over rows that are written into the queries themselves.
// It writes nothing and reads none of the source's records. Progress, if not nil, hears of each case before it
// runs. An error means that the source could not be used; the report then holds the results so far.
func Verify(
	ctx context.Context, s source.Source, engine *local.Engine, progress func(done, total int, name string),
) (Report, error) {
	suite, err := loadSuite()
	if err != nil {
		return Report{}, err
	}
	containers, err := s.List(ctx, source.Scope{})
	if err != nil {
		return Report{}, err
	}
	report := Report{Dialect: s.Dialect().Name, Containers: len(containers)}
	r := runner{engine: report.Dialect, host: inlineHost(s), local: engine}
	for i := range suite {
		if progress != nil {
			progress(i, len(suite), suite[i].Name)
		}
		results, err := r.run(ctx, &suite[i])
		if err != nil {
			return report, fmt.Errorf("case %q: %w", suite[i].Name, err)
		}
		report.Results = append(report.Results, results...)
	}
	return report, nil
}

// inlineSource is a source with containers that exist only in the text of its queries.
type inlineSource struct {
	source.Source
	tables map[string]sqlexpr.Values
}

func inlineHost(s source.Source) host {
	inline := &inlineSource{Source: s, tables: map[string]sqlexpr.Values{}}
	return func(_ context.Context, _ *testCase, t *table) (source.Source, schema.Container, error) {
		if _, err := s.Dialect().Render(&sqlexpr.Select{From: t.Values}); err != nil {
			return nil, schema.Container{}, fmt.Errorf("%w: %w", errNotHeld, err)
		}
		if len(t.misfits()) > 0 {
			return nil, schema.Container{}, fmt.Errorf("%w: a value is not of its field's type", errNotHeld)
		}
		name := "inline_" + strconv.Itoa(len(inline.tables)+1)
		inline.tables[name] = t.Values
		return inline, schema.Container{Name: name, Kind: schema.View, Fields: slices.Clone(t.Fields)}, nil
	}
}

func (s *inlineSource) Begin(ctx context.Context) (source.Session, error) {
	session, err := s.Source.Begin(ctx)
	if err != nil {
		return nil, err
	}
	return &inlineSession{Session: session, tables: s.tables}, nil
}

type inlineSession struct {
	source.Session
	tables map[string]sqlexpr.Values
}

func (s *inlineSession) Relation(ctx context.Context, c schema.Container, read source.Read) (*source.Relation, error) {
	if c.Kind == schema.Computed {
		return s.Session.Relation(ctx, c, read)
	}
	relation := &source.Relation{From: s.tables[c.Name]}
	for _, field := range c.Fields {
		relation.Operands = append(relation.Operands, sqlexpr.ColumnOperand(field))
	}
	return relation, nil
}

func (s *inlineSession) Size(_ context.Context, c schema.Container, want source.SizeRequest) (source.Size, error) {
	if !want.Partitions {
		return source.Size{}, nil
	}
	return source.Size{Partitions: []source.Partition{{Name: c.Name, From: s.tables[c.Name]}}}, nil
}
