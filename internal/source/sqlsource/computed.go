package sqlsource

import (
	"context"
	"regexp"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// Statement makes an Engine's UseSchema of the words that come before the name.
func Statement(words string) func(quoted string) string {
	return func(quoted string) string { return words + " " + quoted }
}

func (e Engine) changesSchema() bool { return e.UseSchema != nil || e.SetSchema != nil }

// resolveSchema spells a computed container's schema as the engine does. Without one, it is the datastore's first.
func (s *session) resolveSchema(ctx context.Context, c schema.Container) ([]string, error) {
	engine, wanted := s.database.engine, c.Path
	if len(wanted) == 0 {
		wanted = s.database.schemas
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	found, err := engine.Schemas(ctx, s)
	if err != nil {
		return nil, err
	}
	listing, err := NewListing(found, wanted[:1])
	if err != nil {
		return nil, err
	}
	if !engine.changesSchema() && listing.defaultSchema != found.Default {
		if err := engine.Catalog(ctx, s, listing); err != nil {
			return nil, err
		}
		return listing.Schemas, refuseBareNames(c, listing)
	}
	return listing.Schemas, nil
}

// refuseBareNames is for an engine that cannot change its default schema, and would read another table of that name.
func refuseBareNames(c schema.Container, listing *Listing) error {
	for _, table := range listing.Containers() {
		bare := regexp.MustCompile(`(?i)\b(?:from|join)\s+["\[]?` + regexp.QuoteMeta(table.Name) + `["\]]?(?:$|[\s,);])`)
		if bare.MatchString(c.Query) {
			return problem.New(problem.Invalid,
				"the query of %s names %s without its schema, and this engine would look in another",
				c.Name, table.Name).
				WithCure("write it as %s", strings.Join(table.Path, "."))
		}
	}
	return nil
}

// adoptSchema has the session's bare names resolve as a computed container needs. Tables are always named in full.
func (s *session) adoptSchema(c schema.Container) error {
	if c.Kind != schema.Computed || !s.database.engine.changesSchema() {
		return nil
	}
	wanted := strings.Join(c.Path, "")
	if s.hasComputed && wanted != s.schema {
		return problem.New(problem.Invalid,
			"%s is read beside a computed container that was defined under another schema", c.Name).
			WithCure("define both with the same --schema")
	}
	s.schema, s.hasComputed = wanted, true
	return nil
}

func (s *session) useSchema(ctx context.Context) error {
	if s.schema == "" || s.inSchema {
		return nil
	}
	engine := s.database.engine
	if engine.SetSchema != nil {
		engine.SetSchema(s.conn, s.schema)
		return nil
	}
	err := s.conn.Query(ctx, engine.UseSchema(engine.Dialect.Quote(s.schema)), func([]any) error { return nil })
	s.inSchema = err == nil
	return err
}
