package store

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// OpenFindings gives the open findings of checks, oldest first.
func (q *Queries) OpenFindings(ctx context.Context, checkIDs []int64) ([]Finding, error) {
	const query = `SELECT * FROM findings WHERE status IN (?) AND check_id IN (?) ORDER BY id`
	return allIn[Finding](ctx, q, query, checkIDs, OpenStatuses())
}

// OpenFindingsWithoutExamples is OpenFindings for a caller that shows none. Examples are most of a finding's size.
func (q *Queries) OpenFindingsWithoutExamples(ctx context.Context, checkIDs []int64) ([]Finding, error) {
	var names []string
	for _, c := range columnsOf(reflect.TypeFor[Finding]()) {
		if c.name != "examples" {
			names = append(names, c.name)
		}
	}
	query := `SELECT ` + strings.Join(names, ", ") + ` FROM findings
		WHERE status IN (?) AND check_id IN (?) ORDER BY id`
	return allIn[Finding](ctx, q, query, checkIDs, OpenStatuses())
}

// OtherFindingsByDigest gives a container's findings that have one of some digests, but for those that the caller has.
func (q *Queries) OtherFindingsByDigest(
	ctx context.Context, containerID int64, digests []string, known []Finding,
) ([]Finding, error) {
	const query = `SELECT id FROM findings WHERE container_id = ? AND digest IN (?)`
	ids, err := allIn[int64](ctx, q, query, digests, containerID)
	if err != nil {
		return nil, err
	}
	isKnown := make(map[int64]bool, len(known))
	for _, finding := range known {
		isKnown[finding.ID] = true
	}
	others := slices.DeleteFunc(distinct(ids), func(id int64) bool { return isKnown[id] })
	return allIn[Finding](ctx, q, `SELECT * FROM findings WHERE id IN (?) ORDER BY id`, others)
}

// OpenDamage gives the open findings on a container's rows and files that could not be read.
func (q *Queries) OpenDamage(ctx context.Context, containerID int64) ([]Finding, error) {
	const query = `SELECT * FROM findings WHERE check_id IS NULL AND status IN (?) AND container_id = ? ORDER BY id`
	return all[Finding](ctx, q, query, OpenStatuses(), containerID)
}

// RecordIdentities gives the field lists by which a container's findings, in any status, know their records.
func (q *Queries) RecordIdentities(ctx context.Context, containerID int64) ([][]string, error) {
	var identities [][]string
	err := each(ctx, q, func(text string) error {
		var fields []string
		if err := json.Unmarshal([]byte(text), &fields); err != nil {
			return fmt.Errorf("read a record's identity: %w", err)
		}
		identities = append(identities, fields)
		return nil
	}, `SELECT DISTINCT record_fields FROM findings
		WHERE container_id = ? AND kind = ? AND check_id IS NOT NULL ORDER BY 1`, containerID, Record)
	return identities, err
}

// CheckStates gives a container's checks by id, each with no more than its id, revision and status.
func (q *Queries) CheckStates(ctx context.Context, containerID int64) (map[int64]Check, error) {
	states := map[int64]Check{}
	err := each(ctx, q, func(check Check) error { states[check.ID] = check; return nil },
		`SELECT id, revision, status FROM checks WHERE container_id = ?`, containerID)
	return states, err
}

// ContainersByID gives those of the containers that exist, and their definitions, by id.
func (q *Queries) ContainersByID(
	ctx context.Context, ids []int64,
) (map[int64]Container, map[int64]schema.Container, error) {
	rows, err := allIn[struct {
		Container
		Definition schema.Container `db:"definition,json"`
	}](ctx, q, `SELECT c.*, d.definition FROM containers c LEFT JOIN definitions d ON d.container_id = c.id
		WHERE c.id IN (?)`, ids)
	containers, definitions := make(map[int64]Container, len(rows)), make(map[int64]schema.Container, len(rows))
	for _, row := range rows {
		containers[row.ID], definitions[row.ID] = row.Container, row.Definition
	}
	return containers, definitions, err
}

// CountChecks counts a datastore's active checks of some rule types, by container.
func (q *Queries) CountChecks(ctx context.Context, datastoreID int64, rules []string) (map[int64]int, error) {
	counts := map[int64]int{}
	err := each(ctx, q, func(containerID int64) error { counts[containerID]++; return nil },
		`SELECT container_id FROM checks WHERE datastore_id = ? AND status = ? AND rule IN (?)`,
		datastoreID, CheckActive, rules)
	return counts, err
}
