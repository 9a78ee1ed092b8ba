package profile

import (
	"context"

	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
)

// Request is one container's profile.
type Request struct {
	Target scan.Target
	// Fields narrows the profile to the named fields; nil means all.
	Fields []string
	// Files are the paths that are read; nil means all of the container's.
	Files []string
	Local *local.Engine
}

// Result is a profile, with what inference needs to go on from it. Only Profile may be stored or shown.
type Result struct {
	Profile Profile
	// Request is what was asked. Its Target's gate now also masks the personal data that was found.
	Request Request `json:"-"`
	// Sample and Unmasked hold values in the clear.
	Sample   Sample  `json:"-"`
	Unmasked Profile `json:"-"`
}

// Open gives the table through which the request's container is measured.
func (r Request) Open(ctx context.Context) (*plan.Table, error) {
	relation, err := r.Target.Session.Relation(ctx, r.Target.Container, source.Read{Files: r.Files, Repeatedly: true})
	if err != nil {
		return nil, err
	}
	return plan.New(r.Target.Session, r.Target.Source.Dialect(), relation, r.Local), nil
}
