package service_test

import (
	"context"
	"reflect"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/tags"
	"github.com/assay-dq/assay/internal/store"
)

func TestEveryMethodRefusesACallerWhoIsNotSignedIn(t *testing.T) {
	d := atDesk(t)
	d.troubledShop()
	svc := reflect.ValueOf(d.Workspace)
	for i := range svc.NumMethod() {
		method := svc.Method(i)
		if method.Type().NumIn() == 0 || method.Type().In(0) != reflect.TypeFor[context.Context]() {
			continue
		}
		args := []reflect.Value{reflect.ValueOf(t.Context())}
		for n := 1; n < method.Type().NumIn() && (!method.Type().IsVariadic() || n < method.Type().NumIn()-1); n++ {
			arg := reflect.New(method.Type().In(n)).Elem()
			if arg.Kind() == reflect.Int64 {
				arg.SetInt(1)
			}
			args = append(args, arg)
		}
		results := method.Call(args)
		if err, _ := results[len(results)-1].Interface().(error); !problem.Is(err, problem.Unauthenticated) {
			t.Errorf("%s gives %v", svc.Type().Method(i).Name, err)
		}
	}
}

func TestEachChangeTakesItsRoleAndIsAudited(t *testing.T) {
	d := atDesk(t)
	_, anomaly := d.troubledShop()
	orders, check := d.container("orders").ID, d.check("orders", "city").ID
	for _, step := range []struct {
		action string
		less   auth.Role
		role   auth.Role
		do     func(context.Context) error
	}{
		{"anomaly.triage", auth.Viewer, auth.Triager, func(ctx context.Context) error {
			return d.Anomalies.Triage(ctx, anomalies.Triage{IDs: []int64{anomaly}, Comment: "seen"})
		}},
		{"check.update", auth.Triager, auth.Editor, func(ctx context.Context) error {
			return d.Checks.SetStatus(ctx, []int64{check}, store.CheckDraft, false)
		}},
		{"check.create", auth.Triager, auth.Editor, func(ctx context.Context) error {
			return errOf(d.Checks.Create(ctx, checks.NewCheck{ContainerID: orders, Spec: specIn("rule: not_null, field: id")}))
		}},
		{"container.update", auth.Triager, auth.Editor, func(ctx context.Context) error {
			return errOf(d.Containers.Update(ctx, orders, containers.ContainerChange{Description: new("sales")}))
		}},
		{"tag.edit", auth.Triager, auth.Editor, func(ctx context.Context) error {
			return errOf(d.Tags.Edit(ctx, tags.TagEdit{Add: []string{"core"}, Containers: []int64{orders}}))
		}},
		{"field.mask", auth.Triager, auth.Editor, func(ctx context.Context) error {
			return errOf(d.Containers.UpdateField(ctx, d.fieldRef("orders", "city"), containers.FieldChange{Masked: new(true)}))
		}},
		{"field.unmask", auth.Editor, auth.Admin, func(ctx context.Context) error {
			return errOf(d.Containers.UpdateField(ctx, d.fieldRef("orders", "city"), containers.FieldChange{Masked: new(false)}))
		}},
		{"datastore.update", auth.Editor, auth.Admin, func(ctx context.Context) error {
			return errOf(d.Datastores.Update(ctx, d.id, datastores.DatastoreChange{Description: new("ours")}))
		}},
		{"datastore.remove", auth.Editor, auth.Admin, func(ctx context.Context) error { return d.Datastores.Remove(ctx, d.id) }},
	} {
		d.refused(step.do(d.as(step.less)), problem.Forbidden)
		d.ok(step.do(d.as(step.role)))
		last := sure(d.Store().AuditLog(d.ctx, "", store.Page{Limit: 1})).Items[0]
		d.same("audit entry", []string{last.Action, last.Actor}, []string{step.action, string(step.role)})
	}
	d.refused(errOf(d.Datastores.Add(d.as(auth.Admin), datastores.NewDatastore{Target: d.folder})), problem.Forbidden)
	d.refused(errOf(d.Datastores.TestConnection(d.as(auth.Admin), datastores.NewDatastore{Target: d.folder})), problem.Forbidden)
	d.refused(d.Backup(d.as(auth.Admin), t.TempDir()+"/backup"), problem.Forbidden)
}

func TestAGrantOnOneDatastoreShowsNothingOfAnother(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		_, anomaly := d.troubledShop()
		hidden, orders, check := d.id, d.container("orders").ID, d.check("orders", "city").ID
		d.take(d.folder + "/customers.csv")
		ctx, all := d.as(auth.Admin), store.Page{Limit: 1}
		d.same("totals", []int64{
			sure(d.Datastores.List(ctx, "", all)).Total, sure(d.Containers.List(ctx, store.ContainerFilter{}, all)).Total,
			sure(d.Checks.List(ctx, store.CheckFilter{ContainerID: orders}, all)).Total, sure(d.Anomalies.List(ctx, store.AnomalyFilter{CheckID: check}, all)).Total,
			sure(d.Anomalies.List(ctx, store.AnomalyFilter{}, store.Page{Offset: 5, Limit: 1})).Total, sure(d.Overview.Get(ctx)).ActiveChecks,
		}, []int64{1, 0, 0, 0, 0, 0})
		for _, err := range []error{
			errOf(d.Datastores.Get(ctx, hidden)), errOf(d.Containers.Get(ctx, orders)), errOf(d.Checks.Get(ctx, check)), errOf(d.Anomalies.Get(ctx, anomaly)),
			errOf(d.Containers.SchemaHistory(ctx, orders, all)), errOf(d.Apply.Export(ctx, hidden)), errOf(d.Overview.Trend(ctx, hidden, 0, 7)),
			errOf(d.Anomalies.List(ctx, store.AnomalyFilter{DatastoreID: hidden}, all)),
			errOf(d.Tags.Edit(ctx, tags.TagEdit{Add: []string{"x"}, Checks: []int64{check}})),
		} {
			d.refused(err, problem.Forbidden)
		}
		d.same("another's trend", len(sure(d.Overview.Trend(ctx, d.id, orders, 7))), 0)
		d.refused(errOf(d.Datastores.Find(ctx, "shop")), problem.NotFound)
	})
}
