package service_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-dq/assay/internal/service/datastores"
)

func TestRefsFollowADatastoreThatIsRenamedOrMoved(t *testing.T) {
	atBothDesks(t, func(t *testing.T, d *desk) {
		d.shop()
		folder := filepath.Join(t.TempDir(), "atlas")
		d.ok(os.Mkdir(folder, 0o700))
		d.ok(os.WriteFile(filepath.Join(folder, "cities.csv"), []byte("id,name\n1,Rome\n2,Oslo\n"), 0o600))
		atlas := sure(d.Datastores.Add(d.ctx, datastores.NewDatastore{Target: folder}))
		var names []string
		for _, ref := range []string{"ATLAS", folder} {
			spec := "rule: exists_in, field: city, ref: {container: cities, field: name, datastore: '" + ref + "'}"
			names = append(names, d.create("orders", spec).Name)
		}
		d.ok(os.Rename(folder, folder+"2"))
		sure(d.Datastores.Update(d.ctx, atlas.ID, datastores.DatastoreChange{Name: new("places"), Target: folder + "2"}))
		outcomes := outcomesIn(d.scan())
		for _, name := range names {
			check := d.check("orders", name)
			d.same(name, []any{check.Spec.Ref.Datastore, check.Revision, outcomes["orders."+name]}, []any{"places", int64(1), "pass"})
		}
	})
}
