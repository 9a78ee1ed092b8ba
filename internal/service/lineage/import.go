package lineage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/checkfile/dbt"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/owners"
	"github.com/assay-dq/assay/internal/store"
)

// MaxManifestBytes bounds a manifest. Those of large projects hold much that is not read, such as macros.
const MaxManifestBytes = 256 << 20

// Imported tells what a manifest held for a datastore.
type Imported struct {
	Project string `json:"project"`
	// Containers counts those that the manifest knows, Links what they read, and Owners those that it gives one.
	Containers int `json:"containers"`
	Links      int `json:"links"`
	Owners     int `json:"owners"`
	// Unmatched names the manifest's tables that the datastore does not have.
	Unmatched []string `json:"unmatched"`
}

// Sentence says it in words.
func (i Imported) Sentence() string {
	const maxNamed = 5
	text := fmt.Sprintf("Imported %s of %s, with %s and %s.",
		console.Count(i.Containers, "container"), i.Project,
		console.Count(i.Links, "link"), console.Count(i.Owners, "owner"))
	if len(i.Unmatched) == 0 {
		return text
	}
	text += " Not in this datastore: " + strings.Join(i.Unmatched[:min(len(i.Unmatched), maxNamed)], ", ")
	if len(i.Unmatched) > maxNamed {
		text += fmt.Sprintf(" and %d more", len(i.Unmatched)-maxNamed)
	}
	return text + "."
}

// Import takes lineage, owners, tags and descriptions from a dbt manifest, in place of what the same project gave
// before. What a person or a checks file has set stays.
func (s *Service) Import(ctx context.Context, datastoreID int64, data []byte) (imported Imported, err error) {
	datastore, err := access.Datastore(ctx, s.Store.Queries, auth.Editor, datastoreID)
	if err != nil {
		return imported, err
	}
	manifest, err := dbt.Parse(data)
	if err != nil {
		return imported, err
	}
	err = s.Store.Write(ctx, func(q *store.Queries) error {
		im := &importer{Service: s, q: q, datastore: datastore, project: cmp.Or(manifest.Project, "dbt")}
		if imported, err = im.run(ctx, manifest); err != nil {
			return err
		}
		return auth.Audit(ctx, q, "lineage.import", datastore.Name, im.project)
	})
	return imported, err
}

// importer is the state of one import.
type importer struct {
	*Service
	q         *store.Queries
	datastore store.Datastore
	project   string
	owners    *owners.Index
	// described and tagged are what the project's last import gave, by container id and field.
	described map[int64]map[string]string
	tagged    map[int64]map[string][]string
}

// source marks the owners and tags that the project gave.
func (im *importer) source() string { return "dbt:" + im.project }

func (im *importer) run(ctx context.Context, manifest dbt.Manifest) (Imported, error) {
	entries, err := catalog.ReadEntries(ctx, im.q, im.datastore.ID)
	if err := cmp.Or(err, im.loadEarlier(ctx)); err != nil {
		return Imported{}, err
	}
	m := newMatcher(manifest, entries)
	imported := Imported{Project: im.project, Unmatched: []string{}}
	// A table can be both a model and a source. The ids of models sort first.
	nodeIDs := map[int64]string{}
	for _, id := range slices.Sorted(maps.Keys(manifest.Nodes)) {
		if node, e := manifest.Nodes[id], m.containers[id]; e != nil {
			nodeIDs[e.ID] = cmp.Or(nodeIDs[e.ID], id)
		} else if !node.Ephemeral {
			imported.Unmatched = append(imported.Unmatched, node.Schema+"."+node.Table)
		}
	}
	if len(nodeIDs) == 0 {
		return imported, errNoMatch(im.datastore.Name, imported.Unmatched)
	}
	var models []store.DBTModel
	for _, e := range entries {
		id, known := nodeIDs[e.ID]
		if _, wasKnown := im.described[e.ID]; !known && !wasKnown {
			continue
		}
		node := manifest.Nodes[id]
		descriptions, err := im.label(ctx, e, node)
		if err != nil {
			return imported, fmt.Errorf("%s: %w", e.Name, err)
		}
		if !known {
			continue
		}
		model := store.DBTModel{
			ContainerID: e.ID, DatastoreID: e.DatastoreID, Project: im.project,
			Lineage: m.lineage(id), Descriptions: descriptions,
		}
		models = append(models, model)
		imported.Containers, imported.Links = imported.Containers+1, imported.Links+len(model.Lineage.Inputs)
		if node.Owner != "" {
			imported.Owners++
		}
	}
	if err := im.q.ReplaceDBTModels(ctx, im.datastore.ID, im.project, models); err != nil {
		return imported, err
	}
	return imported, im.q.InheritOwners(ctx, im.datastore.ID)
}

func errNoMatch(datastore string, tables []string) error {
	if len(tables) == 0 {
		return problem.New(problem.Invalid, "the manifest has no models and no sources")
	}
	examples := strings.Join(tables[:min(len(tables), 3)], ", ")
	return problem.New(problem.Invalid, "%s has none of the manifest's tables, such as %s", datastore, examples).
		WithCure("compile the project for the target that builds this database, " +
			"or sync the datastore with those schemas")
}

func (im *importer) loadEarlier(ctx context.Context) (err error) {
	if im.owners, err = owners.Load(ctx, im.q, im.datastore.ID); err != nil {
		return err
	}
	models, err := im.q.DBTModels(ctx, im.datastore.ID)
	if err != nil {
		return err
	}
	im.described, im.tagged = map[int64]map[string]string{}, map[int64]map[string][]string{}
	for _, model := range models {
		if model.Project == im.project {
			im.described[model.ContainerID] = model.Descriptions
		}
	}
	taggings, err := im.q.TaggingsOwnedBy(ctx, im.datastore.ID, im.source())
	for _, t := range taggings {
		if im.tagged[t.ContainerID] == nil {
			im.tagged[t.ContainerID] = map[string][]string{}
		}
		im.tagged[t.ContainerID][t.Field] = append(im.tagged[t.ContainerID][t.Field], t.Name)
	}
	return err
}

// label gives a container and its fields a node's owner, tags and descriptions, and returns those descriptions.
func (im *importer) label(ctx context.Context, e *catalog.Entry, node dbt.Node) (map[string]string, error) {
	if had := im.owners.Own(e.ID, 0); had.Name == "" || had.Source == im.source() {
		if _, err := im.owners.Claim(ctx, im.q, e.ID, 0, node.Owner, im.source()); err != nil {
			return nil, err
		}
	}
	descriptions, tags := map[string]string{"": node.Description}, map[string][]string{"": node.Tags}
	for _, column := range node.Columns {
		if field, exists := e.Definition.Field(column.Name); exists {
			descriptions[field.Name], tags[field.Name] = column.Description, column.Tags
		}
	}
	fields := slices.Concat(slices.Collect(maps.Keys(descriptions)), slices.Collect(maps.Keys(im.described[e.ID])))
	slices.Sort(fields)
	for _, field := range slices.Compact(fields) {
		if err := im.describe(ctx, e.Container, field, descriptions[field]); err != nil {
			return nil, err
		}
		target := labels.OnField(e.Container, field)
		target.Owner = im.source()
		if _, err := im.Tags.Set(ctx, im.q, target, im.tagged[e.ID][field], tags[field]); err != nil {
			return nil, err
		}
	}
	return descriptions, nil
}

// describe sets the description of a field, or of the container for the empty name, unless someone else wrote one.
func (im *importer) describe(ctx context.Context, c store.Container, field, text string) error {
	if validate.Text("description", text) != nil { // dbt's doc blocks have no limit
		text = ""
	}
	mayReplace := func(current string) bool {
		return current != text && (current == "" || current == im.described[c.ID][field])
	}
	if field == "" {
		if !mayReplace(c.Description) {
			return nil
		}
		c.Description = text
		return im.q.UpdateContainerSettings(ctx, c)
	}
	note, err := im.q.FieldNote(ctx, c.ID, field)
	if err != nil || !mayReplace(note.Description) {
		return err
	}
	note.Description = text
	return im.q.SaveFieldNote(ctx, note)
}
