package profile_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// asLOBs reads every field as Oracle reads a LOB: its whole value can only be tested for NULL.
type asLOBs struct{ source.Session }

func (s asLOBs) Relation(ctx context.Context, c schema.Container, read source.Read) (*source.Relation, error) {
	relation, err := s.Session.Relation(ctx, c, read)
	if err != nil {
		return nil, err
	}
	for i, field := range c.Fields {
		incomparable := sqlsource.Over(field, "to_json($1)", schema.Text)
		relation.Operands[i] = sqlexpr.Operand{
			Field: field, Typed: sqlsource.Over(field, "refused($1)", schema.Text), Written: incomparable, Large: true,
			Prefix: sqlsource.Over(field, "left($1, 1000)", schema.Text), Length: sqlsource.Over(field, "length($1)", schema.Integer),
		}
	}
	return relation, nil
}

func TestALargeValueIsProfiledByItsLengthAndItsStart(t *testing.T) {
	request := onPostgres(t, `CREATE TABLE t (notes text);
		INSERT INTO t VALUES ('a'), ('a'), (''), (' '), (NULL), (repeat(' ', 5000) || 'x')`).Request("t")
	request.Target.Session = asLOBs{request.Target.Session}
	result, err := profile.Run(t.Context(), request)
	sourcetest.Must(t, err)
	f := field(t, result.Profile, "notes")
	sourcetest.Equal(t, f.Error, "")
	sourcetest.Equal(t, fmt.Sprint(f.Nulls, f.Blanks, f.Distinct, f.Lengths.Min, f.Lengths.Max, f.Approximate), "1 2 4 0 5001 [distinct]")
}
