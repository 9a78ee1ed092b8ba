package service_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/store"
)

func tagsShown(uses []service.TagUse) []string {
	return each(uses, func(use service.TagUse) string {
		if use.Inherited {
			return use.Name + " (inherited)"
		}
		return use.Name
	})
}

func TestTagsPassFromDatastoreToContainerToFieldToCheck(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		city := d.create("orders", "rule: not_null, field: CITY")
		d.create("orders", "rule: positive, field: amount")
		d.create("customers", "rule: unique, field: id")
		d.scan()
		onCity := []service.FieldRef{d.fieldRef("orders", "City")}
		sure(d.EditTags(d.ctx, service.TagEdit{Add: []string{"prod"}, Datastores: []int64{d.id}}))
		sure(d.EditTags(d.ctx, service.TagEdit{Add: []string{"billing"}, Containers: []int64{d.container("orders").ID}}))
		sure(d.EditTags(d.ctx, service.TagEdit{Add: []string{"geo"}, Fields: onCity}))
		sure(d.EditTags(d.ctx, service.TagEdit{Add: []string{"nightly"}, Checks: []int64{city.ID}}))
		d.same("the check's", tagsShown(d.check("orders", city.Name).Tags), []string{"billing (inherited)", "geo (inherited)", "nightly", "prod (inherited)"})
		for tag, want := range map[string][3]int{"prod": {2, 3, 2}, "billing": {1, 2, 2}, "geo": {0, 1, 2}, "nightly": {0, 1, 2}} {
			id := sure(d.FindTag(d.ctx, tag)).ID
			anomalies := sure(d.Anomalies(d.ctx, store.AnomalyFilter{TagID: id}, store.Page{})).Items
			d.same("containers, checks and anomalies with "+tag,
				[3]int{len(d.containerNames(store.ContainerFilter{TagID: id})), len(d.checkNames(store.CheckFilter{TagID: id})), len(anomalies)}, want)
		}
		sure(d.EditTags(d.ctx, service.TagEdit{Remove: []string{"geo"}, Fields: onCity}))
		d.ok(d.DeleteTag(d.ctx, sure(d.FindTag(d.ctx, "prod")).ID))
		d.same("the check's, later", tagsShown(d.check("orders", city.Name).Tags), []string{"billing (inherited)", "nightly"})
	})
}

func TestABulkEditOfTagsIsWholeOrNothing(t *testing.T) {
	d := atDesk(t)
	d.shop()
	both := []int64{d.container("orders").ID, d.container("customers").ID}
	d.refused(errOf(d.EditTags(d.ctx, service.TagEdit{Add: []string{"core"}, Containers: both, Fields: []service.FieldRef{d.fieldRef("orders", "ctiy")}})), problem.NotFound, "city")
	d.same("tags", len(sure(d.Tags(d.ctx))), 0)
	d.same("changed", sure(d.EditTags(d.ctx, service.TagEdit{Add: []string{"core"}, Containers: both})), 2)
	d.same("changed again", sure(d.EditTags(d.ctx, service.TagEdit{Add: []string{"CORE"}, Containers: both})), 0)
	d.refused(errOf(d.EditTags(d.ctx, service.TagEdit{Remove: []string{"croe"}, Containers: both})), problem.NotFound, `did you mean "core"`)
}

func TestEveryTagHasAColour(t *testing.T) {
	d := atDesk(t)
	d.same("by name", sure(d.CreateTag(d.ctx, service.NewTag{Name: "a", Color: "Red"})).Color, "#d1453b")
	d.same("by number", sure(d.CreateTag(d.ctx, service.NewTag{Name: "b", Color: "#AABBCC"})).Color, "#aabbcc")
	d.same("by default", len(sure(d.CreateTag(d.ctx, service.NewTag{Name: "c"})).Color), 7)
	d.refused(errOf(d.CreateTag(d.ctx, service.NewTag{Name: "d", Color: "red;x:y"})), problem.Invalid, "#rrggbb")
	d.refused(errOf(d.CreateTag(d.ctx, service.NewTag{Name: "A"})), problem.Conflict)
}
