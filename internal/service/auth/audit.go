package auth

import (
	"context"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/store"
)

// Audit records that ctx's principal did action, such as "datastore.add", to the named object. Call it in the
// transaction that makes the change. Neither object nor detail may hold a secret or a row's value.
func Audit(ctx context.Context, q *store.Queries, action, object, detail string) error {
	return auditAs(ctx, q, Actor(ctx), action, object, detail)
}

func auditAs(ctx context.Context, q *store.Queries, actor, action, object, detail string) error {
	entry := store.AuditEntry{At: time.Now(), Actor: actor, Action: action, Object: object, Detail: detail}
	return q.InsertAuditEntry(ctx, entry)
}

// AuditLog lists the entries that hold each word of search, the newest first.
func (a *Accounts) AuditLog(
	ctx context.Context, search string, page store.Page,
) (store.Listing[store.AuditEntry], error) {
	if err := Require(ctx, Admin, Workspace); err != nil {
		return store.Listing[store.AuditEntry]{}, err
	}
	return a.store.AuditLog(ctx, search, page)
}

// AuditIn is Audit for a change to something in a datastore, which the entry names.
func AuditIn(ctx context.Context, q *store.Queries, datastoreID int64, action, object string, changes Changes) error {
	names, err := q.DatastoreNames(ctx, []int64{datastoreID})
	if err != nil {
		return err
	}
	return Audit(ctx, q, action, object, strings.Join(append([]string{"in " + names[datastoreID]}, changes...), "; "))
}
