package icebergrest

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/lake/iceberg"
)

// levelSeparator joins the levels of a namespace in the catalog's URLs.
const levelSeparator = "\x1f"

// catalog implements files.Catalog. A table's id is its path below /namespaces in the catalog's URLs.
type catalog struct {
	*client
	namespace string
	// root is the storage's place, as storagePath spells it.
	root string
}

// page is one answer to a listing of namespaces or of tables.
type page struct {
	Next        string     `json:"next-page-token"`
	Namespaces  [][]string `json:"namespaces"`
	Identifiers []struct {
		Name string `json:"name"`
	} `json:"identifiers"`
}

// list gathers all the pages of a listing.
func (c *catalog) list(ctx context.Context, resource string, query url.Values) (all page, _ error) {
	for {
		var p page
		if err := c.get(ctx, resource, query, &p); err != nil {
			return all, err
		}
		all.Namespaces = append(all.Namespaces, p.Namespaces...)
		all.Identifiers = append(all.Identifiers, p.Identifiers...)
		if p.Next == "" || p.Next == query.Get("pageToken") {
			return all, nil
		}
		query.Set("pageToken", p.Next)
	}
}

// allNamespaces lists the namespaces at every level.
func (c *catalog) allNamespaces(ctx context.Context) ([]string, error) {
	found := []string{""}
	for i := 0; i < len(found); i++ {
		query := url.Values{}
		if i > 0 {
			query.Set("parent", found[i])
		}
		children, err := c.list(ctx, "namespaces", query)
		// A catalog whose namespaces do not nest refuses to look below one.
		if err != nil && (i == 0 || !problem.Is(err, problem.NotFound) && !problem.Is(err, problem.Rejected)) {
			return nil, err
		}
		for _, levels := range children.Namespaces {
			if name := strings.Join(levels, levelSeparator); !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return found[1:], nil
}

// Tables names a table of the first chosen namespace by itself, and any other with its namespace.
func (c *catalog) Tables(ctx context.Context, chosen []string) (tables []files.CatalogTable, err error) {
	if len(chosen) == 0 && c.namespace != "" {
		chosen = []string{c.namespace}
	}
	var namespaces []string
	for _, name := range chosen {
		namespaces = append(namespaces, strings.ReplaceAll(name, ".", levelSeparator))
	}
	if len(chosen) == 0 {
		if namespaces, err = c.allNamespaces(ctx); err != nil {
			return nil, err
		}
	}
	for i, namespace := range namespaces {
		resource := url.PathEscape(namespace) + "/tables"
		qualifier := strings.ReplaceAll(namespace, levelSeparator, ".") + "."
		if i == 0 && len(chosen) > 0 {
			qualifier = ""
		}
		listed, err := c.list(ctx, "namespaces/"+resource, url.Values{})
		if err != nil {
			return nil, err
		}
		for _, table := range listed.Identifiers {
			id := resource + "/" + url.PathEscape(table.Name)
			tables = append(tables, files.CatalogTable{ID: id, Name: qualifier + table.Name})
		}
	}
	return tables, nil
}

func (c *catalog) metadata(ctx context.Context, id string) (*iceberg.Metadata, error) {
	var table struct {
		Metadata iceberg.Metadata `json:"metadata"`
	}
	return &table.Metadata, c.get(ctx, "namespaces/"+id, nil, &table)
}

func (c *catalog) Load(ctx context.Context, id string) (*iceberg.Metadata, string, error) {
	metadata, err := c.metadata(ctx, id)
	if err != nil {
		return nil, "", err
	}
	folder, isInside := strings.CutPrefix(storagePath(metadata.Location)+"/", strings.TrimSuffix(c.root, "/")+"/")
	if !isInside {
		return nil, "", problem.New(problem.Unreadable,
			"the table lies at %s, outside the datastore's storage", metadata.Location).
			WithCure("widen the setting storage, or give its namespace a datastore of its own")
	}
	return metadata, path.Clean(cmp.Or(folder, ".")), nil
}

// storagePath spells a location as a local path, or as /bucket/key. Azure's locations have the account after an @.
func storagePath(location string) string {
	full := iceberg.PathOf(location)
	if bucket, key, _ := strings.Cut(full[1:], "/"); strings.HasPrefix(location, "abfs") {
		container, _, _ := strings.Cut(bucket, "@")
		return path.Join("/", container, key)
	}
	return full
}
