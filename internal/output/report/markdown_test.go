package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/markdown"
	"github.com/assay-dq/assay/internal/quality/scan"
)

func TestALongCommentKeepsItsVerdictAndItsErrors(t *testing.T) {
	result := Result{Operation: Operation{Type: "scan", Status: "success", Datastore: "shop"}}
	for i := range 2000 {
		failed := Check{Name: "known", Outcome: scan.Fail, Message: strings.Repeat("<long> ", 1000)}
		result.Containers = append(result.Containers, Container{Name: fmt.Sprint("t", i), Checks: []Check{failed}})
	}
	result.Containers = append(result.Containers, Container{Name: "last", Error: "it is gone"})
	text := result.markdown(Options{})
	if len(text) > markdown.MaxCommentBytes || !strings.Contains(text, "too long for a comment") {
		t.Errorf("the comment has %d bytes, and ends in %q", len(text), text[len(text)-100:])
	}
	for _, part := range []string{"### ⛔ Could not be evaluated", "2,000 failed", "| ERROR | `last` |  | it is gone |"} {
		if !strings.Contains(text, part) {
			t.Errorf("the comment lacks %q", part)
		}
	}
}
