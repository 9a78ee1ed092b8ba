package web

import (
	"io"

	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/store"
)

// ownerView is the owner of a datastore, a container or a check.
type ownerView struct {
	store.OwnerTarget
	// own is the one that is set on it, and effective the one that it has or inherits.
	own, effective string
	// names are the owners to offer.
	names []string
}

func (a *app) ownerView(c *request, target store.OwnerTarget) (v ownerView, err error) {
	v.OwnerTarget = target
	if v.own, v.effective, err = a.Workspace.Owners.Of(c.ctx, target); err == nil {
		v.names, err = a.Workspace.Owners.Names(c.ctx)
	}
	return v, err
}

func (a *app) setOwner(c *request) error {
	if c.checked("shown") {
		target := store.OwnerTarget{
			DatastoreID: c.optionalID("datastore"),
			ContainerID: c.optionalID("container"),
			CheckID:     c.optionalID("check"),
		}
		stored, _, err := a.Workspace.Owners.Of(c.ctx, target)
		if err != nil {
			return err
		}
		if err := c.mergeForm(oneInput("owner", stored)); err != nil {
			return err
		}
	}
	err := a.Workspace.Owners.Set(c.ctx, owners.OwnerChange{
		DatastoreID: c.optionalID("datastore"), ContainerID: c.optionalID("container"), CheckID: c.optionalID("check"),
		Owner: c.text("owner"),
	})
	if err != nil {
		return err
	}
	return c.reloadWithFlash("Owner saved.")
}

func (a *app) showLineage(c *request, at scope) error {
	owner, err := a.ownerView(c, store.OwnerTarget{DatastoreID: at.datastore.ID})
	if err != nil {
		return err
	}
	ownerships, err := a.Workspace.Owners.List(c.ctx, at.datastore.ID)
	if err != nil {
		return err
	}
	page, total := c.page(), len(ownerships)
	shown := ownerships[min(page.Offset, total):min(page.Offset+page.Limit, total)]
	return c.render(lineagePage(at, owner, shown, position{Page: page, total: int64(total)}))
}

func (a *app) importLineage(c *request) error {
	if err := auth.Require(c.ctx, auth.Editor, c.id()); err != nil { // before a large body is read
		return err
	}
	file, _, err := c.r.FormFile("manifest")
	if err != nil {
		return invalidInput("manifest", "no manifest came with the form; choose dbt's target/manifest.json")
	}
	defer file.Close()
	manifest, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	imported, err := a.Workspace.Lineage.Import(c.ctx, c.id(), manifest)
	if err != nil {
		return err
	}
	return c.redirectWithFlash(datastoreURL(c.id())+"/lineage", imported.Sentence())
}
