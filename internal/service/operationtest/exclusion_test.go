package operationtest

import (
	"testing"

	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/store"
)

func (w *workspace) setGlobs(include, exclude []string) {
	w.t.Helper()
	options := must(w.Datastores.Get(w.ctx, w.id))(w.t).Options
	options.Include, options.Exclude = include, exclude
	must(w.Datastores.Update(w.ctx, w.id, datastores.DatastoreChange{Options: &options}))(w.t)
}

func TestExcludingAContainerWarnsOfItsScheduleAndClosesItsIncident(t *testing.T) {
	for name, c := range map[string]struct {
		include, exclude []string
		scheduled        settings
		warning          string
	}{
		"excluded":     {nil, []string{"orders", "stock"}, settings{Tables: []string{"orders"}}, `the table "orders" is left out`},
		"not included": {[]string{"sound"}, nil, settings{Include: []string{"ord*"}}, "no container is selected"},
	} {
		t.Run(name, func(t *testing.T) {
			w, p := onTroubledShop(t)
			w.schedule(hourly, c.scheduled)
			newWarnings := service.WatchWarnings(w.ctx, w.Workspace)
			w.setGlobs(c.include, c.exclude)
			equal(t, len(newWarnings()), 1)
			contains(t, newWarnings()[0], c.warning)
			p.hasOpen(0)
			equal(t, len(w.incidents(store.Discarded)), 1)

			w.setGlobs(nil, nil)
			w.run(incremental())
			w.expectIncidents("orders")
			equal(t, newWarnings(), nil)
		})
	}
}
