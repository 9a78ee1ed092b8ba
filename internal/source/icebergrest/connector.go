// Package icebergrest reads the tables of an Iceberg REST catalog. The catalog says which version of each table is
// current, and the files source reads that from the store or the folder where it lies.
package icebergrest

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/objectstore"
)

const example = "iceberg://catalog.example.com/api/catalog?warehouse=lake&namespace=shop"

// Connector reads an Iceberg REST catalog.
var Connector = source.Connector{
	Name: "iceberg", Title: "Iceberg REST catalog", Schemes: []string{"iceberg"}, Example: example,
	Settings: settings, Parse: parse, Describe: describe, Open: open,
}

var settings = []source.Setting{
	{Name: "host", Hint: "with its port, if that is not the usual one", Required: true},
	{Name: "path", Hint: "the part of the catalog's URL before /v1"},
	{Name: "warehouse", Hint: "where the catalog serves several"},
	{Name: "namespace", Hint: "all of them when it is left empty"},
	{Name: "token", Hint: "a bearer token", Secret: true},
	{Name: "client_id", Hint: "for OAuth, in place of a token"},
	{Name: "client_secret", Hint: "for OAuth", Secret: true},
	{Name: "scope", Hint: "for OAuth", Default: "catalog"},
	{Name: "oauth_url", Hint: "where OAuth tokens are issued, if not by the catalog"},
	{Name: "storage", Hint: "a folder, or a store's URL with its settings, that holds the tables; else their bucket"},
	{Name: "access_key_id", Hint: "for tables in S3; or AWS_ACCESS_KEY_ID"},
	{Name: "secret_access_key", Hint: "for tables in S3; or AWS_SECRET_ACCESS_KEY", Secret: true},
	{Name: "key", Hint: "for tables in Azure or Google Cloud Storage", Secret: true},
	{Name: "sas", Hint: "for tables in Azure", Secret: true},
	{Name: "sslmode", Hint: "disable speaks plain HTTP", Default: "verify-full",
		Choices: []string{"verify-full", "disable"}},
}

func parse(target string) (source.Settings, error) {
	address, err := url.Parse(strings.TrimSpace(target))
	if err != nil || address.Host == "" {
		return nil, problem.New(problem.Invalid, "%q is not the URL of a catalog", source.Redact(target)).
			WithCure("write it like %s, and percent-encode any secret", example)
	}
	parsed := source.Settings{
		"host":      strings.ToLower(address.Host),
		"path":      strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/v1"),
		"client_id": address.User.Username(),
	}
	parsed["client_secret"], _ = address.User.Password()
	for name, values := range address.Query() {
		parsed[name] = values[0]
	}
	if _, err := (source.Connector{Name: "iceberg", Settings: settings}).Complete(parsed); err != nil {
		return nil, err
	}
	return source.Settings{}.With(parsed), checkStorage(parsed["storage"])
}

// checkStorage keeps secrets out of a setting that is shown and stored in the clear.
func checkStorage(target string) error {
	if source.Redact(target) == target {
		return nil
	}
	return problem.New(problem.Invalid, "the setting storage holds a secret").
		WithCure("give that as secret_access_key, key or sas")
}

func describe(s source.Settings) string {
	identity := url.Values{}
	for _, name := range []string{"warehouse", "namespace"} {
		if s[name] != "" {
			identity.Set(name, s[name])
		}
	}
	return (&url.URL{Scheme: "iceberg", Host: s["host"], Path: s["path"], RawQuery: identity.Encode()}).String()
}

func open(ctx context.Context, s source.Settings, env source.Env) (source.Source, error) {
	if err := checkStorage(s["storage"]); err != nil {
		return nil, err
	}
	c, err := connect(ctx, s, env)
	if err != nil {
		return nil, err
	}
	target := s["storage"]
	if target == "" {
		if target, err = c.findBucket(ctx); err != nil {
			return nil, err
		}
	}
	var storage files.Storage
	if scheme := source.SchemeOf(target); scheme != "" && scheme != "file" {
		credentials := source.Settings{
			"access_key_id": s["access_key_id"], "secret_access_key": s["secret_access_key"],
			"key": s["key"], "sas": s["sas"],
		}
		storage, c.root, err = objectstore.OpenStorage(ctx, target, credentials, env)
	} else if c.root, err = filepath.Abs(strings.TrimPrefix(target, "file://")); err == nil {
		storage, err = files.OpenFolder(c.root)
	}
	if err != nil {
		return nil, err
	}
	return files.NewCataloged(storage, c, env), nil
}

// findBucket gives the bucket of the first table. A catalog's word is not enough to read this machine's disk.
func (c *catalog) findBucket(ctx context.Context) (string, error) {
	tables, err := c.Tables(ctx, nil)
	if err != nil {
		return "", err
	}
	var cause error = problem.New(problem.NotFound, "%s holds no table", c.target).
		WithCure("check the warehouse and the namespace")
	for _, table := range tables {
		metadata, err := c.metadata(ctx, table.ID)
		if cause = cmp.Or(err, cause); err != nil {
			continue
		}
		scheme, rest, _ := strings.Cut(metadata.Location, "://")
		bucket, _, _ := strings.Cut(rest, "/")
		if bucket == "" || scheme == "file" || strings.Contains(bucket, "?") {
			return "", problem.New(problem.Invalid,
				"the catalog's tables lie in a folder, such as %s", metadata.Location).
				WithCure("name the folder that holds them all, with the setting storage")
		}
		return scheme + "://" + bucket, nil
	}
	return "", cause
}
