// Package trial tries a rule on a container before it is saved as a check.
package trial

import (
	"context"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containerscan"
	"github.com/assay-dq/assay/internal/service/scanstore"
	"github.com/assay-dq/assay/internal/store"
)

// Service tries rules.
type Service struct {
	Store  *store.Store
	Syncer *catalog.Syncer
	Checks *checks.Service
	Box    *secret.Box
	Now    func() time.Time
}

// Check judges a rule on a container without saving either the rule or the verdict.
func (s *Service) Check(ctx context.Context, containerID int64, spec rule.Spec) (scan.CheckResult, error) {
	return s.CheckWithVars(ctx, containerID, spec, nil)
}

// CheckWithVars is Check with values for the rule's ${name} placeholders.
func (s *Service) CheckWithVars(
	ctx context.Context, containerID int64, spec rule.Spec, vars map[string]string,
) (verdict scan.CheckResult, err error) {
	container, err := access.Container(ctx, s.Store.Queries, auth.Editor, containerID)
	if err != nil {
		return verdict, err
	}
	if err := s.Checks.ValidateSpec(ctx, s.Store.Queries, container, spec); err != nil {
		return verdict, err
	}
	settings, err := operation.Settings{Profile: operation.ProfileOff, Vars: vars}.Resolve()
	if err != nil {
		return verdict, err
	}
	err = s.Syncer.WithSession(ctx, container, "trial of a check", func(session *catalog.Session) error {
		request := scanstore.NewRequest(session, s.Box, settings, s.Now(), nil)
		request.Checks = []store.Check{{Name: spec.DefaultName(), Spec: spec}}
		result, err := containerscan.Run(ctx, request)
		if err == nil {
			verdict = result.Verdict(result.Checks[0], false).WithPaths(session.Folders())
		}
		return err
	})
	return verdict, err
}
