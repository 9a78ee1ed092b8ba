// Package owners records who answers for a datastore, a container or a check. An owner is inherited from the
// datastore by its containers and from a container by its checks.
package owners

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/store"
)

// Service lists and sets owners.
type Service struct{ Store *store.Store }

// Index holds the owners of one datastore and of all that is in it.
type Index struct {
	datastoreID int64
	byTarget    map[store.OwnerTarget]store.Ownership
}

// Load reads a datastore's owners.
func Load(ctx context.Context, q *store.Queries, datastoreID int64) (*Index, error) {
	ownerships, err := q.Ownerships(ctx, datastoreID)
	index := &Index{datastoreID, make(map[store.OwnerTarget]store.Ownership, len(ownerships))}
	for _, o := range ownerships {
		index.byTarget[o.OwnerTarget] = o
	}
	return index, err
}

func (x *Index) target(containerID, checkID int64) store.OwnerTarget {
	return store.OwnerTarget{DatastoreID: x.datastoreID, ContainerID: containerID, CheckID: checkID}
}

// Own gives the ownership that is set on a check, on a container where checkID is 0, or else on the datastore.
func (x *Index) Own(containerID, checkID int64) store.Ownership {
	return x.byTarget[x.target(containerID, checkID)]
}

// Of gives the owner that such a target has or inherits.
func (x *Index) Of(containerID, checkID int64) string {
	return cmp.Or(x.Own(containerID, checkID).Name, x.Own(containerID, 0).Name, x.Own(0, 0).Name)
}

// All gives every ownership, in no order.
func (x *Index) All() []store.Ownership { return slices.Collect(maps.Values(x.byTarget)) }

// Claim sets the owner that a checks file or a manifest gives a target. An empty name withdraws only an owner from
// the same source. Queries.InheritOwners must follow a change.
func (x *Index) Claim(
	ctx context.Context, q *store.Queries, containerID, checkID int64, name, source string,
) (changed bool, err error) {
	had := x.Own(containerID, checkID)
	if name == "" && had.Source != source || name == had.Name && had.Source == source {
		return false, nil
	}
	wanted := store.Ownership{OwnerTarget: x.target(containerID, checkID), Name: name, Source: source}
	if name == "" {
		delete(x.byTarget, wanted.OwnerTarget)
	} else {
		x.byTarget[wanted.OwnerTarget] = wanted
	}
	if err := Validate(name); err != nil {
		return false, err
	}
	return name != had.Name, q.SaveOwnership(ctx, wanted)
}

// Validate refuses what cannot be an owner's name. The empty one means none.
func Validate(name string) error {
	if name == "" {
		return nil
	}
	return validate.Name("new owner", name)
}

// Ownership is an ownership as listings show it.
type Ownership struct {
	store.Ownership
	Container string `json:"container,omitempty"`
	Check     string `json:"check,omitempty"`
}

// List lists the owners that are set in a datastore.
func (s *Service) List(ctx context.Context, datastoreID int64) ([]Ownership, error) {
	if _, err := access.Datastore(ctx, s.Store.Queries, auth.Viewer, datastoreID); err != nil {
		return nil, err
	}
	ownerships, err := s.Store.Ownerships(ctx, datastoreID)
	if err != nil {
		return nil, err
	}
	containerIDs := lists.Map(ownerships, func(o store.Ownership) int64 { return o.ContainerID })
	containers, err := s.Store.ContainerNames(ctx, containerIDs)
	if err != nil {
		return nil, err
	}
	checks, err := s.Store.ChecksByID(ctx, lists.Map(ownerships, func(o store.Ownership) int64 { return o.CheckID }))
	checkNames := map[int64]string{}
	for _, check := range checks {
		checkNames[check.ID] = check.Name
	}
	return lists.Map(ownerships, func(o store.Ownership) Ownership {
		return Ownership{o, containers[o.ContainerID], checkNames[o.CheckID]}
	}), err
}

// Of gives a target's own owner, and the one that it has or inherits.
func (s *Service) Of(ctx context.Context, target store.OwnerTarget) (own, effective string, err error) {
	if err := auth.Require(ctx, auth.Viewer, target.DatastoreID); err != nil {
		return "", "", err
	}
	index, err := Load(ctx, s.Store.Queries, target.DatastoreID)
	return index.Own(target.ContainerID, target.CheckID).Name, index.Of(target.ContainerID, target.CheckID), err
}

// Names lists the owners in the datastores that the caller may see.
func (s *Service) Names(ctx context.Context) ([]string, error) {
	scope, err := access.Scope(ctx)
	if err != nil {
		return nil, err
	}
	return s.Store.OwnerNames(ctx, scope)
}

// OwnerChange gives an owner to the narrowest thing that it names.
type OwnerChange struct {
	DatastoreID int64 `json:"datastore_id,omitempty"`
	ContainerID int64 `json:"container_id,omitempty"`
	CheckID     int64 `json:"check_id,omitempty"`
	// Owner is a person's or a team's name. An empty one has it inherit again.
	Owner string `json:"owner"`
}

// Set changes an owner, and with it that of the open incidents which nobody has assigned.
func (s *Service) Set(ctx context.Context, change OwnerChange) error {
	name := strings.TrimSpace(change.Owner)
	return s.Store.Write(ctx, func(q *store.Queries) error {
		target, label, err := change.target(ctx, q)
		if err := cmp.Or(err, Validate(name)); err != nil {
			return err
		}
		if err := q.SaveOwnership(ctx, store.Ownership{OwnerTarget: target, Name: name}); err != nil {
			return err
		}
		if err := q.InheritOwners(ctx, target.DatastoreID); err != nil {
			return err
		}
		return auth.Audit(ctx, q, "owner.set", label, cmp.Or(name, "none"))
	})
}

// target finds what the change names, if the caller may edit it.
func (c OwnerChange) target(ctx context.Context, q *store.Queries) (target store.OwnerTarget, name string, err error) {
	switch {
	case c.CheckID != 0:
		check, err := access.Check(ctx, q, auth.Editor, c.CheckID)
		return store.OwnerTarget{
			DatastoreID: check.DatastoreID, ContainerID: check.ContainerID, CheckID: check.ID,
		}, check.Name, err
	case c.ContainerID != 0:
		container, err := access.Container(ctx, q, auth.Editor, c.ContainerID)
		return store.OwnerTarget{DatastoreID: container.DatastoreID, ContainerID: container.ID}, container.Name, err
	case c.DatastoreID != 0:
		datastore, err := access.Datastore(ctx, q, auth.Editor, c.DatastoreID)
		return store.OwnerTarget{DatastoreID: datastore.ID}, datastore.Name, err
	}
	err = problem.New(problem.Invalid, "there is nothing to give an owner").
		WithCure("name a datastore, a container or a check")
	return target, "", cmp.Or(auth.RequireAny(ctx, auth.Editor), err)
}
