package store

import (
	"context"
	"fmt"
	"time"
)

// User is a person who can sign in.
type User struct {
	ID           int64     `db:"id"`
	Name         string    `db:"name"`
	PasswordHash string    `db:"password_hash"`
	Subject      string    `db:"subject,null"`
	Role         string    `db:"role"`
	Disabled     bool      `db:"disabled"`
	CreatedAt    time.Time `db:"created_at"`
	SignedInAt   time.Time `db:"signed_in_at"`
}

// Users lists every user by name.
func (q *Queries) Users(ctx context.Context) ([]User, error) {
	return all[User](ctx, q, `SELECT * FROM users ORDER BY name`)
}

// User gives the user with that id.
func (q *Queries) User(ctx context.Context, id int64) (User, error) {
	return byID[User](ctx, q, "users", "user", id)
}

// UserNamed gives the user with that name.
func (q *Queries) UserNamed(ctx context.Context, name string) (User, error) {
	return one[User](ctx, q, fmt.Sprintf("user %q", name), `SELECT * FROM users WHERE name = ?`, name)
}

// UserWithSubject finds the user whom an identity provider knows as subject.
func (q *Queries) UserWithSubject(ctx context.Context, subject string) (User, bool, error) {
	return find[User](ctx, q, `SELECT * FROM users WHERE subject = ?`, subject)
}

// InsertUser adds a user and sets its id.
func (q *Queries) InsertUser(ctx context.Context, user *User) error {
	return insert(ctx, q, "users", user)
}

// UpdateUser writes all of a user.
func (q *Queries) UpdateUser(ctx context.Context, user User) error {
	return update(ctx, q, "users", user)
}

// DeleteUser removes a user with their grants and sessions.
func (q *Queries) DeleteUser(ctx context.Context, id int64) error {
	return q.exec(ctx, `DELETE FROM users WHERE id = ?`, id)
}

// Token is an API token.
type Token struct {
	ID        int64     `db:"id"`
	Name      string    `db:"name"`
	Digest    string    `db:"digest"`
	Role      string    `db:"role"`
	CreatedBy string    `db:"created_by"`
	CreatedAt time.Time `db:"created_at"`
	ExpiresAt time.Time `db:"expires_at"`
	UsedAt    time.Time `db:"used_at"`
	RevokedAt time.Time `db:"revoked_at"`
}

// Tokens lists every token, the newest first.
func (q *Queries) Tokens(ctx context.Context) ([]Token, error) {
	return all[Token](ctx, q, `SELECT * FROM tokens ORDER BY id DESC`)
}

// TokenNamed gives the token of that name that has not been revoked.
func (q *Queries) TokenNamed(ctx context.Context, name string) (Token, error) {
	const query = `SELECT * FROM tokens WHERE name = ? AND revoked_at IS NULL`
	return one[Token](ctx, q, fmt.Sprintf("token %q", name), query, name)
}

// TokenWithDigest finds a token by the digest of its secret.
func (q *Queries) TokenWithDigest(ctx context.Context, digest string) (Token, bool, error) {
	return find[Token](ctx, q, `SELECT * FROM tokens WHERE digest = ?`, digest)
}

// InsertToken adds a token and sets its id.
func (q *Queries) InsertToken(ctx context.Context, token *Token) error {
	return insert(ctx, q, "tokens", token)
}

// UpdateToken writes the named columns of a token.
func (q *Queries) UpdateToken(ctx context.Context, token Token, columns ...string) error {
	return update(ctx, q, "tokens", token, columns...)
}

// Grantee is a user or a token: one of the ids is 0.
type Grantee struct {
	UserID  int64 `db:"user_id,null"`
	TokenID int64 `db:"token_id,null"`
}

// Grant is a role on one datastore.
type Grant struct {
	DatastoreID int64  `db:"datastore_id"`
	Datastore   string `db:"datastore"`
	Role        string `db:"role"`
}

// Grants lists what a user or a token has been granted, by the datastore's name.
func (q *Queries) Grants(ctx context.Context, to Grantee) ([]Grant, error) {
	return all[Grant](ctx, q, `SELECT g.datastore_id, d.name AS datastore, g.role
		FROM grants g JOIN datastores d ON d.id = g.datastore_id
		WHERE g.user_id = ? OR g.token_id = ? ORDER BY d.name`, to.UserID, to.TokenID)
}

// SetGrant replaces a grantee's role on a datastore. The empty role takes the grant away.
func (q *Queries) SetGrant(ctx context.Context, to Grantee, datastoreID int64, role string) error {
	const query = `DELETE FROM grants WHERE (user_id = ? OR token_id = ?) AND datastore_id = ?`
	err := q.exec(ctx, query, to.UserID, to.TokenID, datastoreID)
	if err != nil || role == "" {
		return err
	}
	return insert(ctx, q, "grants", &struct {
		Grantee
		DatastoreID int64  `db:"datastore_id"`
		Role        string `db:"role"`
	}{to, datastoreID, role})
}

// Pass is a session or a one-time link.
type Pass struct {
	Digest    string    `db:"digest"`
	Kind      string    `db:"kind"`
	UserID    int64     `db:"user_id,null"`
	ExpiresAt time.Time `db:"expires_at"`
}

// InsertPass adds a pass, and drops those that ran out before now.
func (q *Queries) InsertPass(ctx context.Context, pass Pass, now time.Time) error {
	if err := q.exec(ctx, `DELETE FROM passes WHERE expires_at <= ?`, now); err != nil {
		return err
	}
	return insert(ctx, q, "passes", &pass)
}

// LivePass finds a pass of that kind that still holds now.
func (q *Queries) LivePass(ctx context.Context, kind, digest string, now time.Time) (Pass, bool, error) {
	const query = `SELECT * FROM passes WHERE digest = ? AND kind = ? AND expires_at > ?`
	return find[Pass](ctx, q, query, digest, kind, now)
}

// DeletePass ends one pass.
func (q *Queries) DeletePass(ctx context.Context, digest string) error {
	return q.exec(ctx, `DELETE FROM passes WHERE digest = ?`, digest)
}

// DeletePassesOf ends all of a user's sessions and links.
func (q *Queries) DeletePassesOf(ctx context.Context, userID int64) error {
	return q.exec(ctx, `DELETE FROM passes WHERE user_id = ?`, userID)
}

// AuditEntry says who did what to which thing.
type AuditEntry struct {
	ID     int64     `db:"id" json:"id"`
	At     time.Time `db:"at" json:"at"`
	Actor  string    `db:"actor" json:"actor"`
	Action string    `db:"action" json:"action"`
	Object string    `db:"object" json:"object"`
	Detail string    `db:"detail" json:"detail"`
}

// InsertAuditEntry adds to the audit log.
func (q *Queries) InsertAuditEntry(ctx context.Context, entry AuditEntry) error {
	return insert(ctx, q, "audit_log", &entry)
}

// AuditLog lists the entries that hold each word of search, the newest first.
func (q *Queries) AuditLog(ctx context.Context, search string, page Page) (Listing[AuditEntry], error) {
	entries := selection{from: "audit_log"}
	entries.search(`lower(actor || ' ' || action || ' ' || object)`, search)
	return list[AuditEntry](ctx, q, entries, "id DESC", page)
}
