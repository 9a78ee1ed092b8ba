package store

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
)

// PurgePending is the setting that marks a state whose masks have yet to be applied to views, refs and folder names.
const PurgePending = "purge_pending"

// ContainerRef says that a container's checks have read another container.
type ContainerRef struct {
	ContainerID    int64 `db:"container_id"`
	RefDatastoreID int64 `db:"ref_datastore_id"`
	RefContainerID int64 `db:"ref_container_id"`
}

// AddContainerRef records a ref, unless it is known.
func (q *Queries) AddContainerRef(ctx context.Context, ref ContainerRef) error {
	return upsert(ctx, q, "container_refs", ref, "container_id", "ref_datastore_id", "ref_container_id")
}

// RefsFrom gives what the checks of some containers have read.
func (q *Queries) RefsFrom(ctx context.Context, containerIDs ...int64) ([]ContainerRef, error) {
	return allIn[ContainerRef](ctx, q, `SELECT * FROM container_refs WHERE container_id IN (?)`, distinct(containerIDs))
}

// Refs gives every recorded ref.
func (q *Queries) Refs(ctx context.Context) ([]ContainerRef, error) {
	return all[ContainerRef](ctx, q, `SELECT * FROM container_refs`)
}

// ChecksWithRef gives the checks that read another container, and perhaps a few more.
func (q *Queries) ChecksWithRef(ctx context.Context) ([]Check, error) {
	return all[Check](ctx, q, `SELECT * FROM checks WHERE spec LIKE '%"ref"%'`)
}

// MaskedCheck is what a check was before masking archived it.
type MaskedCheck struct {
	CheckID int64  `db:"check_id"`
	Sealed  []byte `db:"sealed"`
}

// SaveMaskedCheck keeps a check's earlier state.
func (q *Queries) SaveMaskedCheck(ctx context.Context, masked MaskedCheck) error {
	return upsert(ctx, q, "masked_checks", masked, "check_id")
}

// MaskedChecks gives those of a datastore.
func (q *Queries) MaskedChecks(ctx context.Context, datastoreID int64) ([]MaskedCheck, error) {
	return all[MaskedCheck](ctx, q, `SELECT m.* FROM masked_checks m JOIN checks c ON c.id = m.check_id
		WHERE c.datastore_id = ? ORDER BY m.check_id`, datastoreID)
}

// DeleteMaskedCheck forgets a check's earlier state.
func (q *Queries) DeleteMaskedCheck(ctx context.Context, checkID int64) error {
	return q.exec(ctx, `DELETE FROM masked_checks WHERE check_id = ?`, checkID)
}

type maskedValue struct {
	ContainerID int64  `db:"container_id"`
	Digest      string `db:"digest"`
}

// AddMaskedValues keeps the digests of some of a container's masked values.
func (q *Queries) AddMaskedValues(ctx context.Context, containerID int64, digests []string) error {
	known, err := q.MaskedValuesAmong(ctx, containerID, digests)
	if err != nil {
		return err
	}
	var rows []maskedValue
	for _, digest := range digests {
		if !known[digest] {
			known[digest], rows = true, append(rows, maskedValue{containerID, digest})
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return insertAll(ctx, q, "masked_values", rows)
}

// MaskedValuesAmong says which of the digests are those of a container's masked values.
func (q *Queries) MaskedValuesAmong(ctx context.Context, containerID int64, digests []string) (map[string]bool, error) {
	const query = `SELECT digest FROM masked_values WHERE container_id = ? AND digest IN (?)`
	found, err := allIn[string](ctx, q, query, digests, containerID)
	return setOf(found), err
}

// MaskedValuesIn is MaskedValuesAmong for all of a datastore's containers.
func (q *Queries) MaskedValuesIn(ctx context.Context, datastoreID int64, digests []string) (map[string]bool, error) {
	found, err := allIn[string](ctx, q,
		`SELECT digest FROM masked_values WHERE container_id IN (SELECT c.id FROM containers c
		WHERE c.datastore_id = ? AND EXISTS (SELECT 1 FROM masked_values m WHERE m.container_id = c.id))
		AND digest IN (?)`, digests, datastoreID)
	return setOf(found), err
}

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[text] = true
	}
	return set
}

// CommentedContainers gives the ids of a datastore's containers whose anomalies or incidents have comments.
func (q *Queries) CommentedContainers(ctx context.Context, datastoreID int64) ([]int64, error) {
	return all[int64](ctx, q, `SELECT id FROM containers WHERE datastore_id = ? AND id IN (
		SELECT a.container_id FROM anomaly_events e JOIN anomalies a ON a.id = e.anomaly_id WHERE e.kind = ?
		UNION SELECT m.container_id FROM incident_events e JOIN incident_members m ON m.incident_id = e.incident_id
		WHERE e.kind = ?)`,
		datastoreID, EventComment, IncidentComment)
}

// MayInheritMasks reports whether a field of a datastore has inherited a mask, or could: something is masked, and
// there is a view, a computed container or a table with ancestors.
func (q *Queries) MayInheritMasks(ctx context.Context, datastoreID int64) (bool, error) {
	heir, err := value[int64](ctx, q, `SELECT c.id FROM fields f JOIN containers c ON c.id = f.container_id
		WHERE c.datastore_id = ? AND f.inherited <> '' LIMIT 1`, datastoreID)
	if err != nil || heir != 0 {
		return true, err
	}
	masking, err := q.MaskingContainers(ctx, datastoreID, 1)
	if err != nil || len(masking) == 0 {
		return false, err
	}
	derived, err := value[int64](ctx, q,
		`SELECT c.id FROM containers c WHERE c.datastore_id = ? AND (c.kind IN (?) OR c.kind = ?
		AND EXISTS (SELECT 1 FROM definitions d WHERE d.container_id = c.id AND d.definition LIKE '%"ancestors":%'))
		LIMIT 1`,
		datastoreID, []schema.Kind{schema.View, schema.MaterializedView, schema.Computed}, schema.Table)
	return derived != 0, err
}

// PathMask replaces the values in the names of a container's key=value folders, wherever a text has them.
type PathMask interface {
	Mask(text string) string
	// Unmask undoes Mask for the folders that still exist.
	Unmask(text string, isJSON bool) string
}

type pathMaskKey struct{}

// WithPathMask makes the queries under ctx mask the text that they write, and unmask what they read. A scan thus
// knows its files by their real paths, and the state never holds those.
func WithPathMask(ctx context.Context, paths PathMask) context.Context {
	return context.WithValue(ctx, pathMaskKey{}, paths)
}

func pathMaskOf(ctx context.Context) PathMask {
	paths, _ := ctx.Value(pathMaskKey{}).(PathMask)
	return paths
}

// maskPaths masks the texts among a statement's bound arguments, in place.
func maskPaths(ctx context.Context, args []any) []any {
	if paths := pathMaskOf(ctx); paths != nil {
		for i, arg := range args {
			if text, isText := arg.(string); isText {
				args[i] = paths.Mask(text)
			}
		}
	}
	return args
}

// MaskStoredPaths masks the paths in all that scans have stored of a container.
func (q *Queries) MaskStoredPaths(ctx context.Context, containerID int64, paths PathMask) error {
	const own, ofChecks = `container_id = ?`, `check_id IN (SELECT id FROM checks WHERE container_id = ?)`
	for _, place := range []struct {
		table, scope string
		columns      []string
	}{
		{"containers", `id = ?`, []string{"cause"}},
		{"checks", own, []string{"message"}},
		{"anomalies", own, []string{"message"}},
		{"anomaly_events", `anomaly_id IN (SELECT id FROM anomalies WHERE container_id = ?)`, []string{"text"}},
		{"findings", own, []string{"digest", "message", "examples", "file", "query", "locus"}},
		{"check_results", ofChecks, []string{"verdict"}},
		{"measurements", ofChecks, []string{"file"}},
		{"loads", ofChecks, []string{"name", "summary"}},
		{"load_histories", ofChecks, []string{"history"}},
		{"profiles", own, []string{"profile"}},
		{"units", own, []string{"error", "summary"}},
		{"operations", `id IN (SELECT operation_id FROM units WHERE container_id = ?)`, []string{"notes"}},
		{"operation_log", `operation_id IN (SELECT operation_id FROM units WHERE container_id = ?)`,
			[]string{"message"}},
	} {
		for _, column := range place.columns {
			if err := q.maskColumn(ctx, place.table, column, place.scope, containerID, paths); err != nil {
				return err
			}
		}
	}
	maskLine := func(_ Unit, line string) (string, error) { return paths.Mask(line), nil }
	return q.rewritePacked(ctx, maskLine, `SELECT * FROM result_sets WHERE container_id = ?`, containerID)
}

func (q *Queries) maskColumn(
	ctx context.Context, table, column, scope string, containerID int64, paths PathMask,
) error {
	type cell struct {
		Key  int64  `db:"row_key"`
		Text string `db:"text"`
	}
	key := "id"
	if table == "loads" || table == "load_histories" { // these have no id
		key = "check_id"
	}
	query := fmt.Sprintf(`SELECT %s AS row_key, %s AS text FROM %s WHERE %s AND %[2]s LIKE '%%=%%/%%'`,
		key, column, table, scope)
	cells, err := all[cell](ctx, q, query, containerID)
	if err != nil {
		return err
	}
	statement := fmt.Sprintf(`UPDATE %s SET %s = ? WHERE %s = ? AND %[2]s = ?`, table, column, key)
	for _, c := range cells {
		if masked := paths.Mask(c.Text); masked != c.Text {
			q.Rebuild()
			if err := q.exec(ctx, statement, masked, c.Key, c.Text); err != nil {
				return err
			}
		}
	}
	return nil
}
