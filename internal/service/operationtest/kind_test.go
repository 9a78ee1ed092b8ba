package operationtest

import (
	"context"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/results"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

// countKind is the example in docs/architecture.md: an operation that counts up to 1,000 rows of each container.
type countKind struct{}

func (countKind) Type() operation.Type { return "count" }

func (countKind) Plan(_ context.Context, run *runner.Run, selected []*catalog.Entry) ([]store.Unit, error) {
	return run.Queue(selected), nil
}

func (countKind) Work(ctx context.Context, task *runner.Task) (runner.Commit, error) {
	if err := task.Open(ctx); err != nil {
		return nil, err
	}
	rows, err := task.Session.Target.CountUpTo(ctx, nil, 1000)
	task.Unit.Summary.Records = int64(rows)
	return nil, err
}

func (countKind) Fail(context.Context, *store.Queries, store.Operation, store.Unit, store.Container) error {
	return nil
}

func (countKind) Explain(context.Context, *runner.Task, *report.Container) error { return nil }

func (countKind) Report(context.Context, *store.Queries, *results.Stored, map[int64]*report.Container) error {
	return nil
}

func TestANewKindNeedsOnlyToBeListed(t *testing.T) {
	w := onFiles(t, "a.csv", "id,name\n1,Ada\n2,Bo\n", "b.csv", "id,name\n1,Cy\n")
	count := settings{Type: "count"}
	if _, err := w.Operations.Enqueue(w.ctx, w.id, count); !problem.Is(err, problem.Invalid) {
		t.Fatalf("a kind that is not listed gives %v, want a refusal", err)
	}

	w.Operations.Kinds = append(w.Operations.Kinds, countKind{})
	w.Selection.Types = append(w.Selection.Types, countKind{}.Type())
	queued := must(w.Operations.Enqueue(w.ctx, w.id, count))(t)
	if err := w.Operations.Work(w.ctx, queued.ID); err != nil {
		t.Fatal(err)
	}
	result := must(w.Operations.Result(w.ctx, queued.ID))(t)
	if result.Operation.Status != "success" || len(result.Containers) != 2 {
		t.Fatalf("got the status %s with %d containers, want success with 2", result.Operation.Status, len(result.Containers))
	}
	if a, b := result.Containers[0].Records, result.Containers[1].Records; a != 2 || b != 1 {
		t.Errorf("counted %d and %d rows, want 2 and 1", a, b)
	}
}
