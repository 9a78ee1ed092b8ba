package rule

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/plan"
	"github.com/assay-dq/assay/internal/source"
)

func TestACopyWithAWithheldFieldCannotPass(t *testing.T) {
	table := &plan.Table{Relation: &source.Relation{Withheld: map[string]string{"card": "it is encrypted"}}}
	side := &Side{Table: func() (*plan.Table, error) { return table, nil }}
	_, err := Judge(Env{
		Spec: Spec{Rule: "is_replica_of", Ref: &Ref{Container: "b"}}, Data: side,
		Resolve: func(string, string) (*Side, error) { return side, nil },
	})
	if err == nil || !strings.Contains(err.Error(), "cannot be compared: it is encrypted") {
		t.Errorf("got %v", err)
	}
}
