package datastores

import (
	"context"

	"github.com/assay-dq/assay/internal/conformance"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/source"
)

// Verify runs the conformance suite on a datastore, or on a URL that it does not register. It stores nothing.
func (s *Service) Verify(
	ctx context.Context, target Target, progress func(done, total int, name string),
) (conformance.Report, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return conformance.Report{}, err
	}
	d, settings, err := s.identify(ctx, target.Text)
	if err != nil {
		return conformance.Report{}, err
	}
	connector, err := s.Opener.Sources.Lookup(d.Connector)
	if err != nil {
		return conformance.Report{}, err
	}
	stored, err := s.Opener.Secrets(ctx, d)
	if err != nil {
		return conformance.Report{}, err
	}
	if settings = stored.With(settings); connector.IsSecret("password") {
		settings = settings.With(source.Settings{"password": target.Password})
	}
	if err := s.Opener.Configure(&d, connector, settings); err != nil {
		return conformance.Report{}, err
	}
	conn, err := s.Opener.Open(ctx, d, "assay connectors verify")
	if err != nil {
		return conformance.Report{}, err
	}
	defer conn.Close()
	return conformance.Verify(ctx, conn.Source, conn.Local, progress)
}
