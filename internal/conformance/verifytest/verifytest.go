// Package verifytest runs the conformance suite as a test of a connector.
package verifytest

import (
	"testing"

	"github.com/assay-dq/assay/internal/conformance"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/local"
)

// Conforms fails the test for each answer of the target that differs from the suite's.
func Conforms(t *testing.T, c source.Connector, target string) {
	t.Helper()
	engine := local.New(local.Options{})
	t.Cleanup(func() { engine.Close() })
	opened := sourcetest.Open(t, c, target, source.Env{Local: engine})
	report, err := conformance.Verify(t.Context(), opened, engine, nil)
	sourcetest.Must(t, err)
	for _, result := range report.Results {
		if result.Status == conformance.Differs {
			t.Errorf("%s: %s: %s", result.Case, result.Subject, result.Detail)
		}
	}
	if report.Count(conformance.Agrees) == 0 {
		t.Error("nothing agrees")
	}
	t.Logf("%d agree, %d known gaps, %d not held",
		report.Count(conformance.Agrees), report.Count(conformance.KnownGap), report.Count(conformance.NotHeld))
}
