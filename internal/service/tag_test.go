package service_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

func tagsShown(uses []labels.TagUse) []string {
	return each(uses, func(use labels.TagUse) string {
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
		onCity := []labels.FieldRef{d.fieldRef("orders", "City")}
		sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"prod"}, Datastores: []int64{d.id}}))
		sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"billing"}, Containers: []int64{d.container("orders").ID}}))
		sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"geo"}, Fields: onCity}))
		sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"nightly"}, Checks: []int64{city.ID}}))
		d.same("the check's", tagsShown(d.check("orders", city.Name).Tags), []string{"billing (inherited)", "geo (inherited)", "nightly", "prod (inherited)"})
		for tag, want := range map[string][3]int{"prod": {2, 3, 2}, "billing": {1, 2, 2}, "geo": {0, 1, 2}, "nightly": {0, 1, 2}} {
			id := sure(d.Tags.Find(d.ctx, tag)).ID
			anomalies := sure(d.Anomalies.List(d.ctx, store.AnomalyFilter{TagID: id}, store.Page{})).Items
			d.same("containers, checks and anomalies with "+tag,
				[3]int{len(d.containerNames(store.ContainerFilter{TagID: id})), len(d.checkNames(store.CheckFilter{TagID: id})), len(anomalies)}, want)
		}
		sure(d.Tags.Edit(d.ctx, tags.TagEdit{Remove: []string{"geo"}, Fields: onCity}))
		d.ok(d.Tags.Delete(d.ctx, sure(d.Tags.Find(d.ctx, "prod")).ID))
		d.same("the check's, later", tagsShown(d.check("orders", city.Name).Tags), []string{"billing (inherited)", "nightly"})
	})
}

func TestABulkEditOfTagsIsWholeOrNothing(t *testing.T) {
	d := atDesk(t)
	d.shop()
	both := []int64{d.container("orders").ID, d.container("customers").ID}
	d.refused(errOf(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"core"}, Containers: both, Fields: []labels.FieldRef{d.fieldRef("orders", "ctiy")}})), problem.NotFound, "city")
	d.same("tags", len(sure(d.Tags.List(d.ctx))), 0)
	d.same("changed", sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"core"}, Containers: both})), 2)
	d.same("changed again", sure(d.Tags.Edit(d.ctx, tags.TagEdit{Add: []string{"CORE"}, Containers: both})), 0)
	d.refused(errOf(d.Tags.Edit(d.ctx, tags.TagEdit{Remove: []string{"croe"}, Containers: both})), problem.NotFound, `did you mean "core"`)
}

func TestEveryTagHasAColour(t *testing.T) {
	d := atDesk(t)
	d.same("by name", sure(d.Tags.Create(d.ctx, tags.NewTag{Name: "a", Color: "Red"})).Color, "#d1453b")
	d.same("by number", sure(d.Tags.Create(d.ctx, tags.NewTag{Name: "b", Color: "#AABBCC"})).Color, "#aabbcc")
	d.same("by default", len(sure(d.Tags.Create(d.ctx, tags.NewTag{Name: "c"})).Color), 7)
	d.refused(errOf(d.Tags.Create(d.ctx, tags.NewTag{Name: "d", Color: "red;x:y"})), problem.Invalid, "#rrggbb")
	d.refused(errOf(d.Tags.Create(d.ctx, tags.NewTag{Name: "A"})), problem.Conflict)
}
