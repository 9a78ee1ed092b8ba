package containers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// LoadPlan is what a container's loads and segments have been found or set to be.
type LoadPlan struct {
	// Description completes the sentence "A load is ...".
	Description string      `json:"description"`
	Kind        load.Kind   `json:"kind"`
	By          string      `json:"by,omitempty"`
	Every       load.Period `json:"every,omitempty"`
	Segments    []string    `json:"segments"`
	// Rewritten names the fields that are not judged, because they change after their rows arrive.
	Rewritten []string `json:"rewritten,omitempty"`
}

// DescribePlan shows a plan without the values that it holds.
func DescribePlan(plan load.Plan) *LoadPlan {
	return &LoadPlan{
		Description: plan.Describe(), Kind: plan.Kind, By: plan.By, Every: plan.Every,
		Segments: plan.SegmentFields(), Rewritten: plan.RewrittenFields(),
	}
}

// LoadChecks gives a container's active load_drift checks. One that judges all rows and fields goes first.
func LoadChecks(ctx context.Context, q *store.Queries, containerID int64) ([]store.Check, error) {
	checks, err := q.ChecksOn(ctx, containerID)
	checks = slices.DeleteFunc(checks, func(c store.Check) bool {
		return c.Spec.Rule != rule.LoadDrift || c.Status != store.CheckActive
	})
	slices.SortStableFunc(checks, func(a, b store.Check) int {
		return cmp.Or(len(a.Spec.Filter)-len(b.Spec.Filter), len(a.Spec.Fields)-len(b.Spec.Fields))
	})
	return checks, err
}

// loadPlan gives the plan in force, or nil where there is none or the settings have changed since.
func (s *Service) loadPlan(ctx context.Context, c store.Container) (*LoadPlan, error) {
	checks, err := LoadChecks(ctx, s.Store.Queries, c.ID)
	if err != nil || len(checks) == 0 || c.LoadSettings.Off {
		return nil, err
	}
	plan, found, err := s.Store.LoadPlan(ctx, checks[0].ID)
	if err != nil || !found || !plan.Settings.SameLoads(c.LoadSettings) {
		return nil, err
	}
	return DescribePlan(plan), nil
}

func (change ContainerChange) setLoads(c *store.Container, definition schema.Container) error {
	if change.Loads == nil {
		return nil
	}
	c.LoadSettings = *change.Loads
	c.LoadSettings.Calendar = strings.ToUpper(c.LoadSettings.Calendar)
	if err := c.LoadSettings.Validate(); err != nil || len(definition.Fields) == 0 {
		return err
	}
	// No field counts as masked here. Masking may change, so each scan checks it.
	return c.LoadSettings.Fit(definition, func(string) bool { return false })
}
