// Package diffs compares two containers, in any two datastores, without a check.
package diffs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/diffreport"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/store"
)

// Service compares containers.
type Service struct {
	Store  *store.Store
	Syncer *catalog.Syncer
	Now    func() time.Time
}

// DiffSide names a container.
type DiffSide struct {
	DatastoreID int64  `json:"datastore_id"`
	Container   string `json:"container" minLength:"1"`
}

// DiffRequest says what to compare, and how.
type DiffRequest struct {
	A         DiffSide `json:"a"`
	B         DiffSide `json:"b"`
	Key       []string `json:"key,omitempty" doc:"The fields that pair the rows; by default a declared or discovered key"`
	Filter    string   `json:"filter,omitempty" doc:"A condition on the rows of both sides"`
	Ignore    []string `json:"ignore,omitempty" doc:"Fields to leave out"`
	Tolerance string   `json:"tolerance,omitempty" doc:"As for the rule data_diff"`
	Examples  *int     `json:"examples,omitempty" doc:"How many rows of each kind of difference to show"`
}

// options checks the request before any source is reached.
func (r DiffRequest) options() (options rule.DiffOptions, examples int, err error) {
	options = rule.DiffOptions{Key: r.Key, Filter: r.Filter, Ignore: r.Ignore}
	settings, err := operation.Settings{Type: operation.Scan, Examples: r.Examples}.Resolve()
	if err != nil {
		return options, 0, err
	}
	if r.Tolerance != "" {
		options.Tolerance = &rule.Scalar{Text: r.Tolerance}
	}
	asCheck := rule.Spec{
		Rule: "data_diff", Key: []string{"key"}, Ref: &rule.Ref{Container: "b"}, Tolerance: options.Tolerance,
	}
	return options, *settings.Examples, rule.Validate(asCheck)
}

// Compare says how container B differs from container A, and stores nothing of it. Like the trial of a check, it runs
// the caller's filter in the sources, so it takes an editor of both datastores.
func (s *Service) Compare(ctx context.Context, request DiffRequest) (diffreport.Diff, error) {
	var datastores [2]store.Datastore
	for i, side := range []DiffSide{request.A, request.B} {
		var err error
		if datastores[i], err = access.Datastore(ctx, s.Store.Queries, auth.Editor, side.DatastoreID); err != nil {
			return diffreport.Diff{}, err
		}
	}
	options, examples, err := request.options()
	if err != nil {
		return diffreport.Diff{}, err
	}
	var report diffreport.Diff
	names := [2]string{request.A.Container, request.B.Container}
	err = s.Syncer.WithPair(ctx, datastores, names, "diff", func(pair *catalog.Pair) error {
		a, b := pair.Sides[0], pair.Sides[1]
		// One connector serves both MySQL and MariaDB, which spell types differently.
		sameDialect := a.Target.Source.Dialect() == b.Target.Source.Dialect()
		options.SameEngine = datastores[0].Connector == datastores[1].Connector && sameDialect
		options.Declared = slices.Concat(
			[][]string{a.Container.Key, b.Container.Key, a.Target.Container.PrimaryKey, b.Target.Container.PrimaryKey},
			requiredKeys(a.Target), requiredKeys(b.Target))
		result, err := scan.Diff(ctx, scan.DiffRequest{
			A: a.Target, B: b.Target, Options: options, Examples: examples, Now: s.Now(), Local: pair.Local,
		})
		if err != nil {
			return cmp.Or[error](ctx.Err(), problem.New(problem.CodeOf(err), "%s", pair.MaskPaths(err.Error())))
		}
		report = diffreport.New(result, request.Filter,
			diffreport.DiffContainer{Datastore: datastores[0].Name, Container: a.Container.Name},
			diffreport.DiffContainer{Datastore: datastores[1].Name, Container: b.Container.Name})
		return nil
	})
	return report, err
}

// requiredKeys are the unique keys that every row has a value for.
func requiredKeys(target scan.Target) [][]string {
	isNullable := func(name string) bool {
		field, _ := target.Container.Field(name)
		return field.Nullable
	}
	hasNullable := func(key []string) bool { return slices.ContainsFunc(key, isNullable) }
	return slices.DeleteFunc(slices.Clone(target.Container.UniqueKeys), hasNullable)
}
