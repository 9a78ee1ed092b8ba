// Package kinds holds the kinds of operation, one in each file. A new kind is a file that implements runner.Kind,
// and a line in All.
package kinds

import (
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/secret"
	"github.com/assay-dq/assay/internal/service/profiling"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/store"
)

// Deps is what a kind may use.
type Deps struct {
	Store    *store.Store
	Profiler *profiling.Profiler
	Box      *secret.Box
	Now      func() time.Time
}

// All gives every kind of operation.
func All(deps Deps) []runner.Kind {
	return []runner.Kind{
		syncKind{deps},
		profileKind{deps},
		scanKind{deps},
		reportKind{},
	}
}

// Types names every kind of operation.
func Types() []operation.Type { return lists.Map(All(Deps{}), runner.Kind.Type) }
