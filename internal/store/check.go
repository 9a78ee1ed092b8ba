package store

import (
	"context"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
)

// CheckStatus says whether a check is scanned: only an active one is.
type CheckStatus string

// The statuses of a check.
const (
	CheckDraft    CheckStatus = "draft"
	CheckActive   CheckStatus = "active"
	CheckArchived CheckStatus = "archived"
)

// Origin says who made a check.
type Origin string

// The origins of a check.
const (
	Authored Origin = "authored"
	Inferred Origin = "inferred"
)

// Grade says what inference made of the rows that broke a rule when it was inferred. It is empty for most checks.
type Grade string

// Suspect is the grade of a check whose failing rows are only unusual.
const Suspect Grade = "suspect"

// Check is a rule on a container.
type Check struct {
	ID          int64 `db:"id" json:"id"`
	DatastoreID int64 `db:"datastore_id" json:"datastore_id"`
	ContainerID int64 `db:"container_id" json:"container_id"`
	// Name is unique in the container. GivenName is the one that a person wrote, if any.
	Name      string `db:"name" json:"name"`
	GivenName string `db:"given_name" json:"-"`
	// Judged and Rule are made from the rest when it is saved, for listings.
	Judged      string    `db:"judged" json:"-"`
	Description string    `db:"description" json:"description"`
	Rule        string    `db:"rule" json:"rule"`
	Spec        rule.Spec `db:"spec,json" json:"spec"`
	// Revision rises whenever Spec changes. What was learned under another revision does not hold for this one.
	Revision int64  `db:"revision" json:"revision"`
	Origin   Origin `db:"origin" json:"origin"`
	// Copied is set on an authored check whose rule may hold values that Assay took from the source.
	Copied *Copied `db:"copied,json" json:"-"`
	// Evidence says why an inferred check holds, and Confidence, from 0 to 1, how surely.
	Evidence   string      `db:"evidence" json:"evidence,omitempty"`
	Confidence float64     `db:"confidence" json:"confidence,omitempty"`
	Grade      Grade       `db:"grade" json:"grade,omitempty"`
	Status     CheckStatus `db:"status" json:"status"`
	// Invalid means that it was archived as wrong, and is not to be inferred again.
	Invalid bool `db:"invalid" json:"invalid,omitempty"`
	// Owner is the id of the checks file that owns it, Template the file's template that made it, and Place its line.
	Owner    string             `db:"owner" json:"owner,omitempty"`
	Template string             `db:"template" json:"template,omitempty"`
	Place    checkfile.Position `db:"place,json" json:"place,omitzero"`
	// Outcome and Message are those of its last verdict. They are empty until it is scanned.
	Outcome scan.Outcome `db:"outcome" json:"outcome,omitempty"`
	Message string       `db:"message" json:"message,omitempty"`
	// LastSeverity is set where its last verdict broke only its warn level.
	LastSeverity rule.Severity `db:"last_severity" json:"last_severity,omitempty"`
	CreatedAt    time.Time     `db:"created_at" json:"created_at"`
	UpdatedAt    time.Time     `db:"updated_at" json:"updated_at"`
	ScannedAt    time.Time     `db:"scanned_at" json:"scanned_at,omitzero"`
}

// IsSuspect reports whether the check only points at unusual rows, and so sends no alert.
func (c Check) IsSuspect() bool { return c.Grade == Suspect && c.Spec.Severity == rule.Warn }

// Copied tells Assay's part of an authored rule from the person's.
type Copied struct {
	// Learned is the rule as Assay last inferred or retuned it.
	Learned rule.Spec `json:"learned"`
	// Written is the person's rule before it was retuned, and nil for one that began as inferred.
	Written *rule.Spec `json:"written,omitempty"`
}

// SaveCheck adds a check of the named container, setting its id, or replaces the one that has its id.
func (q *Queries) SaveCheck(ctx context.Context, c *Check, container string) error {
	judged := c.Spec.Judged()
	c.Rule, c.Judged = c.Spec.Rule, "\n"+strings.Join(judged, "\n")+"\n"
	var err error
	if c.ID == 0 {
		err = insert(ctx, q, "checks", c)
	} else if err = update(ctx, q, "checks", *c); err == nil {
		err = q.exec(ctx, `DELETE FROM check_words WHERE check_id = ?`, c.ID)
	}
	if err != nil {
		return err
	}
	for _, word := range indexWords(strings.Join(append(judged, c.Name, c.Rule, container), " ")) {
		if err := q.exec(ctx, `INSERT INTO check_words (check_id, word) VALUES (?, ?)`, c.ID, word); err != nil {
			return err
		}
	}
	return nil
}

// RecordOutcome keeps a check's last verdict. A skipped check keeps an earlier pass or failure.
func (q *Queries) RecordOutcome(
	ctx context.Context, checkID int64, outcome scan.Outcome, message string, at time.Time,
) error {
	if outcome == scan.Skipped {
		return q.recordSkip(ctx, checkID, message, at)
	}
	const query = `UPDATE checks SET scanned_at = ?, message = ?, outcome = ? WHERE id = ?`
	return q.exec(ctx, query, at, message, outcome, checkID)
}

// recordSkip keeps a check's last pass or failure. After an error, as in an outage, that is the one from before it.
func (q *Queries) recordSkip(ctx context.Context, checkID int64, message string, at time.Time) error {
	return q.exec(ctx, `UPDATE checks SET scanned_at = ?,
		message = CASE WHEN outcome IN ('pass', 'fail') THEN message ELSE ? END,
		outcome = coalesce(CASE WHEN outcome IN ('pass', 'fail') THEN outcome WHEN outcome = 'error' THEN (
			SELECT CASE WHEN r.outcome IN ('pass', 'fail') THEN r.outcome ELSE r.previous END FROM check_results r
			WHERE r.check_id = checks.id AND r.revision = checks.revision
			AND (r.outcome IN ('pass', 'fail') OR r.previous IN ('pass', 'fail')) ORDER BY r.id DESC LIMIT 1
		) END, ?) WHERE id = ?`, at, message, scan.Skipped, checkID)
}

// Check finds a check by id.
func (q *Queries) Check(ctx context.Context, id int64) (Check, error) {
	return byID[Check](ctx, q, "checks", "check", id)
}

// ChecksByID gives those of the checks that exist.
func (q *Queries) ChecksByID(ctx context.Context, ids []int64) ([]Check, error) {
	return allIn[Check](ctx, q, `SELECT * FROM checks WHERE id IN (?) ORDER BY id`, distinct(ids))
}

// ChecksOn gives all checks of containers, whatever their status. Those of one container are oldest first.
func (q *Queries) ChecksOn(ctx context.Context, containerIDs ...int64) ([]Check, error) {
	return allIn[Check](ctx, q, `SELECT * FROM checks WHERE container_id IN (?) ORDER BY id`, containerIDs)
}

// ChecksOf gives all checks of a datastore, whatever their status, oldest first.
func (q *Queries) ChecksOf(ctx context.Context, datastoreID int64) ([]Check, error) {
	return all[Check](ctx, q, `SELECT * FROM checks WHERE datastore_id = ? ORDER BY id`, datastoreID)
}

// ChecksOwnedBy gives the checks that a checks file owns in a datastore, but for archived ones.
func (q *Queries) ChecksOwnedBy(ctx context.Context, datastoreID int64, owner string) ([]Check, error) {
	const query = `SELECT * FROM checks WHERE datastore_id = ? AND owner = ? AND status <> ?`
	return all[Check](ctx, q, query, datastoreID, owner, CheckArchived)
}

// ChecksByRule gives the workspace's checks of some rule types, whatever their status.
func (q *Queries) ChecksByRule(ctx context.Context, rules ...string) ([]Check, error) {
	return all[Check](ctx, q, `SELECT * FROM checks WHERE rule IN (?)`, rules)
}

// TemplateSet is the templates that one checks file gave a datastore.
type TemplateSet struct {
	DatastoreID int64                `db:"datastore_id"`
	Owner       string               `db:"owner"`
	Templates   []checkfile.Template `db:"templates,json"`
}

// SaveTemplates replaces a file's templates.
func (q *Queries) SaveTemplates(ctx context.Context, set TemplateSet) error {
	if len(set.Templates) == 0 {
		return q.exec(ctx, `DELETE FROM templates WHERE datastore_id = ? AND owner = ?`, set.DatastoreID, set.Owner)
	}
	return upsert(ctx, q, "templates", set, "datastore_id", "owner")
}

// TemplatesOf gives a datastore's templates.
func (q *Queries) TemplatesOf(ctx context.Context, datastoreID int64) ([]TemplateSet, error) {
	return all[TemplateSet](ctx, q, `SELECT * FROM templates WHERE datastore_id = ? ORDER BY owner`, datastoreID)
}

// RewriteRefs passes the specs that may name another datastore, of all checks and templates, to change, which edits
// a spec's Ref in place and reports whether it did.
func (q *Queries) RewriteRefs(ctx context.Context, change func(rule.Spec) (bool, error)) error {
	checks, err := all[Check](ctx, q, `SELECT * FROM checks WHERE spec LIKE '%"datastore"%'`)
	if err != nil {
		return err
	}
	for _, check := range checks {
		changed, err := change(check.Spec)
		if changed {
			err = update(ctx, q, "checks", check, "spec")
		}
		if err != nil {
			return err
		}
	}
	sets, err := all[TemplateSet](ctx, q, `SELECT * FROM templates WHERE templates LIKE '%"datastore"%'`)
	if err != nil {
		return err
	}
	for _, set := range sets {
		for _, template := range set.Templates {
			for _, check := range template.Checks {
				if _, err := change(check.Spec); err != nil {
					return err
				}
			}
		}
		if err := q.SaveTemplates(ctx, set); err != nil {
			return err
		}
	}
	return nil
}
