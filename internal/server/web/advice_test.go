package web

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

func TestAdviceNamesNoCommandOrFlag(t *testing.T) {
	_, noRule := rule.Decode([]byte(`{}`))
	_, threshold := operation.Settings{Since: "2026-01-01"}.Resolve()
	_, stale := operation.Settings{Profile: operation.ProfileOff, RefreshStale: true}.Resolve()
	for _, message := range []string{noRule.Error(), threshold.Error(), stale.Error(), "check the user; " + sqlsource.PasswordWays} {
		if got := inPageTerms(message); got == message || strings.Contains(got, "--") || strings.Contains(got, "assay ") {
			t.Errorf("%q is shown as %q", message, got)
		}
	}
	const data = `note must not be "a --b; assay x"`
	if got := inPageTerms(data); got != data {
		t.Errorf("a value was reworded: %s", got)
	}
}
