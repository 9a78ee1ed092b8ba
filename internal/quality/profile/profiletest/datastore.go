// Package profiletest opens real datastores for the tests of profiling and inference.
package profiletest

import (
	"context"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// Datastore is a source as it stood when it was opened, with one session that lasts as long as the test.
type Datastore struct {
	Containers []schema.Container
	// Mask is the gate of every container.
	Mask *mask.Gate
	// Queries counts what the session has sent.
	Queries int

	t       *testing.T
	source  source.Source
	session source.Session
	local   *local.Engine
}

// Open connects to a target and inspects all its containers.
func Open(t *testing.T, connector source.Connector, target string) *Datastore {
	t.Helper()
	d := &Datastore{t: t, local: local.New(local.Options{})}
	t.Cleanup(func() { _ = d.local.Close() })
	d.source = sourcetest.Open(t, connector, target, source.Env{Zone: time.UTC, Local: d.local})
	listed, err := d.source.List(t.Context(), source.Scope{})
	sourcetest.Must(t, err)
	for _, container := range listed {
		container, err = d.source.Inspect(t.Context(), container)
		sourcetest.Must(t, err)
		d.Containers = append(d.Containers, container)
	}
	session, err := d.source.Begin(t.Context())
	sourcetest.Must(t, err)
	t.Cleanup(func() { _ = session.Close() })
	d.session = counting{session, &d.Queries}
	return d
}

type counting struct {
	source.Session
	queries *int
}

func (c counting) Query(ctx context.Context, q *sqlexpr.Select, each func([]schema.Value) error) error {
	*c.queries++
	return c.Session.Query(ctx, q, each)
}

// Resolve is a scan.Request's Resolve.
func (d *Datastore) Resolve(_ context.Context, _, name string) (scan.Target, error) {
	container, ok := sourcetest.ByName(d.Containers)[name]
	if !ok {
		return scan.Target{}, problem.New(problem.NotFound, "there is no container %q", name)
	}
	return scan.Target{Source: d.source, Session: d.session, Container: container, Zone: time.UTC, Mask: d.Mask}, nil
}

// Request asks for the profile of a container.
func (d *Datastore) Request(name string) profile.Request {
	d.t.Helper()
	target, err := d.Resolve(d.t.Context(), "", name)
	sourcetest.Must(d.t, err)
	return profile.Request{Target: target, Local: d.local}
}

// Profile profiles a container.
func (d *Datastore) Profile(name string) profile.Result {
	d.t.Helper()
	result, err := profile.Run(d.t.Context(), d.Request(name))
	sourcetest.Must(d.t, err)
	return result
}
