package store

import (
	"context"

	"github.com/assay-dq/assay/internal/base/schema"
)

// DBTModel is what a dbt project's manifest says of a container.
type DBTModel struct {
	ContainerID int64  `db:"container_id"`
	DatastoreID int64  `db:"datastore_id"`
	Project     string `db:"project"`
	// Lineage has no inputs for a source or a seed.
	Lineage schema.Lineage `db:"lineage,json"`
	// Descriptions are those that the manifest gave, by field. The container's own has the empty name.
	Descriptions map[string]string `db:"descriptions,json"`
}

// DBTModels gives those of a datastore, of every project.
func (q *Queries) DBTModels(ctx context.Context, datastoreID int64) ([]DBTModel, error) {
	const query = `SELECT * FROM dbt_models WHERE datastore_id = ? ORDER BY container_id, project`
	return all[DBTModel](ctx, q, query, datastoreID)
}

// ReplaceDBTModels makes these the only models of a project in a datastore.
func (q *Queries) ReplaceDBTModels(ctx context.Context, datastoreID int64, project string, models []DBTModel) error {
	err := q.exec(ctx, `DELETE FROM dbt_models WHERE datastore_id = ? AND project = ?`, datastoreID, project)
	if err != nil || len(models) == 0 {
		return err
	}
	return insertAll(ctx, q, "dbt_models", models)
}

// HasLineage reports whether any container of a datastore is a view, is computed or is known to dbt.
func (q *Queries) HasLineage(ctx context.Context, datastoreID int64) (bool, error) {
	return value[bool](ctx, q, `SELECT EXISTS (SELECT 1 FROM dbt_models WHERE datastore_id = ?)
		OR EXISTS (SELECT 1 FROM containers WHERE datastore_id = ? AND kind IN (?))`,
		datastoreID, datastoreID, []schema.Kind{schema.View, schema.MaterializedView, schema.Computed})
}
