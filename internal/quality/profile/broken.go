package profile

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/source"
)

// brokenFiles is the error of a read that had to leave files out, or parts of them.
type brokenFiles []source.BrokenFile

func (b brokenFiles) Error() string { return b[0].Path + ": " + b[0].Cause }

func findBrokenFiles(ctx context.Context, table *plan.Table) error {
	if table.Relation.Damage == nil {
		return nil
	}
	damage, err := table.Relation.Damage(ctx)
	if err != nil || len(damage.Files) == 0 {
		return err
	}
	return brokenFiles(damage.Files)
}

// without narrows a request to the other files, so that the profile and the checks inferred from it describe sound
// data. It fails where none is left. Reporting the broken files is up to the caller, whose session still has them.
func (r Request) without(broken brokenFiles) (Request, error) {
	isBroken := map[string]bool{}
	for _, file := range broken {
		isBroken[file.Path] = true
	}
	all := r.Target.Container.Files
	sound := slices.DeleteFunc(slices.Clone(all), func(file schema.File) bool { return isBroken[file.Path] })
	if r.Files != nil || len(sound) == 0 || len(sound) == len(all) {
		return r, problem.New(problem.Unreadable, "%s", broken.Error())
	}
	paths := lists.Map(sound, func(file schema.File) string { return file.Path })
	r.Target.Session = narrowedSession{r.Target.Session, r.Target.Container, paths}
	r.Target.Container.Files = sound
	return r, nil
}

// narrowedSession reads one container as if it had only some of its files.
type narrowedSession struct {
	source.Session
	container schema.Container
	paths     []string
}

func (s narrowedSession) narrow(c schema.Container, paths []string) (schema.Container, []string) {
	switch {
	case c.Name != s.container.Name:
		return c, paths
	case paths == nil:
		return s.container, s.paths
	}
	return s.container, paths
}

func (s narrowedSession) Relation(ctx context.Context, c schema.Container, read source.Read) (*source.Relation, error) {
	c, read.Files = s.narrow(c, read.Files)
	return s.Session.Relation(ctx, c, read)
}

func (s narrowedSession) Size(ctx context.Context, c schema.Container, want source.SizeRequest) (source.Size, error) {
	c, want.Files = s.narrow(c, want.Files)
	return s.Session.Size(ctx, c, want)
}
