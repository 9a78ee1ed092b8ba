package scan_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/quality/scan"
)

func TestOnlyACompleteVerdictOnWholeDataPasses(t *testing.T) {
	for bits := range 1 << 5 {
		e := scan.Evaluation{
			Completed: bits&1 != 0, Failed: bits&2 != 0, Skipped: bits&4 != 0, Partial: bits&8 != 0, EarlierFault: bits&16 != 0,
		}
		got := e.Outcome()
		if passes := e == (scan.Evaluation{Completed: true}); (got == scan.Pass) != passes {
			t.Errorf("%+v gives %s", e, got)
		}
		if isError := !e.Completed || e.Partial && !e.Failed; (got == scan.Error) != isError {
			t.Errorf("%+v gives %s", e, got)
		}
	}
}

func TestNothingTurnsAnErrorIntoAnotherOutcome(t *testing.T) {
	unevaluated := scan.NotEvaluated("the source is down")
	for _, got := range []scan.Outcome{unevaluated.Outcome, unevaluated.Accepted().Outcome, unevaluated.Outcome.WithEarlierFault()} {
		if got != scan.Error {
			t.Errorf("got %s, want error", got)
		}
	}
}
