package datastores

import (
	"context"
	"maps"
	"net"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/service/access"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Target is a datastore as a person writes it: its name, a file, a folder or a URL.
type Target struct {
	Text string
	// Password, if given, replaces the one in the URL and the stored one.
	Password string
	// Schemas are those that the run is narrowed to. A new datastore must hold a container in them.
	Schemas []string
}

// Resolve finds a datastore, or registers it once it has been reached and holds a container. New
// credentials and settings for a known one are kept once they have worked.
func (s *Service) Resolve(ctx context.Context, target Target) (Datastore, error) {
	d, settings, err := s.identify(ctx, target.Text)
	if err != nil {
		return Datastore{}, err
	}
	connector, err := s.Opener.Sources.Lookup(d.Connector)
	if err != nil {
		return Datastore{}, err
	}
	if connector.IsSecret("password") {
		settings = settings.With(source.Settings{"password": target.Password})
	}
	if d.ID == 0 {
		return s.register(ctx, NewDatastore{Connector: d.Connector, Settings: settings}, target.Schemas, true)
	}
	stored, err := s.Opener.Secrets(ctx, d)
	if err != nil {
		return Datastore{}, err
	}
	settings = stored.With(settings)
	if maps.Equal(settings, stored.With(d.Connection)) {
		return s.Get(ctx, d.ID)
	}
	change := source.Settings{}
	for name := range d.Connection { // what this URL leaves out is cleared
		change[name] = ""
	}
	maps.Copy(change, settings)
	return s.Update(ctx, d.ID, DatastoreChange{Settings: change})
}

// Find finds a registered datastore by its name, path or URL, without reaching it.
func (s *Service) Find(ctx context.Context, target string) (Datastore, error) {
	d, _, err := s.identify(ctx, target)
	if err != nil {
		return Datastore{}, err
	}
	if d.ID == 0 {
		return Datastore{}, problem.New(problem.NotFound, "%s is not a datastore yet", d.Target).
			WithCure("register it with `assay sync`, `assay scan` or `assay datastore add`")
	}
	return s.Get(ctx, d.ID)
}

// identify gives the datastore that a target means, which has no id if it is new, and the settings that the
// target stands for.
func (s *Service) identify(ctx context.Context, target string) (store.Datastore, source.Settings, error) {
	scope, err := access.Scope(ctx)
	if err != nil {
		return store.Datastore{}, nil, err
	}
	if strings.TrimSpace(target) == "" {
		return store.Datastore{}, nil, problem.New(problem.Invalid, "the target is empty").
			WithCure("give a datastore's name, a file, a folder or a URL")
	}
	known, err := s.Store.Datastores(ctx, scope, "", store.Page{})
	if err != nil {
		return store.Datastore{}, nil, err
	}
	names, isPath := connection.DatastoreNames(known.Items), false
	if auth.Can(ctx, auth.Admin, auth.Workspace) { // nobody else may learn which paths exist
		_, err := os.Stat(target)
		isPath = err == nil
	}
	// Folders are often named alike, so one that is here wins over a datastore named after another.
	if i := schema.Match(target, names); i >= 0 && (!isPath || source.SchemeOf(known.Items[i].Target) != "") {
		return known.Items[i], known.Items[i].Connection, nil
	}
	looksLikeName := !isPath && !strings.ContainsAny(target, `/\=`)
	unknown := problem.New(problem.NotFound, "there is no datastore, file or folder %q", source.Redact(target)).
		WithCure("check the path, or see the datastores with `assay datastore list`")
	if nearest := problem.Nearest(target, names); nearest != "" {
		unknown = unknown.WithCure("did you mean the datastore %q?", nearest)
	}
	if !auth.Can(ctx, auth.Admin, auth.Workspace) {
		return store.Datastore{}, nil, unknown
	}
	if i := indexOfPath(known.Items, target); i >= 0 && !isPath { // it is gone, which its scan must record
		return known.Items[i], known.Items[i].Connection, nil
	}
	if looksLikeName {
		return store.Datastore{}, nil, unknown
	}
	connector, settings, err := s.Opener.ParseTarget(target)
	if err != nil {
		return store.Datastore{}, nil, err
	}
	d := store.Datastore{Connector: connector.Name, Target: connector.Describe(settings)}
	hasTarget := func(other store.Datastore) bool { return other.Target == d.Target }
	if i := slices.IndexFunc(known.Items, hasTarget); i >= 0 {
		d = known.Items[i]
	}
	return d, settings, nil
}

// indexOfPath finds the datastore that was registered at a path, which need not exist any more.
func indexOfPath(known []store.Datastore, target string) int {
	full, err := filepath.Abs(target)
	if err != nil {
		return -1
	}
	if parent, err := filepath.EvalSymlinks(filepath.Dir(full)); err == nil {
		full = filepath.Join(parent, filepath.Base(full))
	}
	return slices.IndexFunc(known, func(d store.Datastore) bool { return d.Target == full })
}

// nameAfter makes a name from the last part of a target, or from its scheme where that part is an IP address.
func nameAfter(target string, taken []string) string {
	scheme := source.SchemeOf(target)
	if scheme != "" {
		target, _, _ = strings.Cut(target, "?")
	}
	last := path.Base(filepath.ToSlash(target))
	last = last[strings.LastIndex(last, "@")+1:]
	if scheme != "" && net.ParseIP((&url.URL{Host: last}).Hostname()) != nil {
		last = scheme
	}
	words := strings.FieldsFunc(last, func(r rune) bool { return strings.ContainsRune(`.:/\=`, r) })
	name := "data"
	if len(words) > 0 && validate.Name("datastore", words[0]) == nil {
		name = words[0]
	}
	return lists.UniqueName(name, "-", func(name string) bool { return lists.ContainsFold(taken, name) })
}
