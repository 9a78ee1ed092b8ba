package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/source"
)

// openQuery is the session's scan.QueryOpener.
func (s *Session) openQuery(ctx context.Context, query schema.Container) (schema.Container, *mask.Gate, error) {
	if err := s.resolveInputs(ctx, query.Query); err != nil {
		return query, nil, err
	}
	masks, err := labels.LoadQueryMasks(ctx, s.syncer.Store.Queries, s.Container.DatastoreID)
	if err != nil {
		return query, nil, err
	}
	query.Path = s.querySchema()
	if query, err = s.inspectQuery(ctx, query); err != nil {
		return query, nil, cmp.Or(ctx.Err(), masks.ErrorGate().Problem(err))
	}
	return query, masks.Gate(query.Query, query.FieldNames()).Recording(&s.masked), nil
}

// inspectQuery numbers the fields that repeat a name, as SELECT * gives them over a join, where the engine can.
func (s *Session) inspectQuery(ctx context.Context, query schema.Container) (schema.Container, error) {
	inspected, err := s.Conn.Source.Inspect(ctx, query)
	repeated, repeats := errors.AsType[*source.RepeatedField](err)
	if !repeats {
		return inspected, err
	}
	names, taken := make([]string, len(repeated.Fields)), map[string]bool{}
	for i, field := range repeated.Fields {
		name := field
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprint(field, "_", n)
		}
		names[i], taken[strings.ToLower(name)] = s.Conn.Source.Dialect().Quote(name), true
	}
	query.Query = fmt.Sprintf("SELECT * FROM (%s) numbered (%s)", query.Query, strings.Join(names, ", "))
	if numbered, unsupported := s.Conn.Source.Inspect(ctx, query); unsupported == nil {
		return numbered, nil
	}
	return inspected, err
}

// resolveInputs opens the containers that a query names, as refs are opened. That brings their stored fields up to
// date, and has the scan redone if one of them is masked before its results are stored.
func (s *Session) resolveInputs(ctx context.Context, query string) error {
	definitions := lists.Map(s.own.catalog.All, func(e *Entry) schema.Container {
		_, definition := e.Snapshot()
		definition.Name = e.Name
		return definition
	})
	inputs, _ := labels.QueryGraph(definitions, query, nil).Inputs(labels.QueryNode)
	for _, name := range inputs {
		// Lineage may name too much, so only the source can say that a query needs a container which is at fault.
		if _, err := s.Resolve(ctx, "", name); err != nil && !IsContainerFault(err) {
			return err
		}
	}
	return ctx.Err()
}

// querySchema is where a query's bare names are looked up: beside the container. Nil leaves that to the source.
func (s *Session) querySchema() []string {
	own, schemas := s.Target.Container, s.Conn.Datastore.Options.Schemas
	switch in := schemaOf(own); {
	case own.Kind == schema.Computed:
		return own.Path
	case in != "" && (len(schemas) > 0 || own.Name == qualifiedName(own)):
		return []string{in}
	}
	return nil
}
