package server

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/server/jobs"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/postgres"
	"github.com/assay-dq/assay/internal/store"
	"github.com/assay-dq/assay/internal/testengine"
)

func TestMain(m *testing.M) {
	testengine.DisableKeepAlives()
	m.Run()
}

const password = "correct horse battery"

// site is a running server on a fresh state.
type site struct {
	*service.Workspace
	t        *testing.T
	url      string
	accounts *auth.Accounts
	admin    context.Context
	// stop ends the server, and waits for it.
	stop func()
}

func startSite(t *testing.T, options Options) *site {
	t.Helper()
	return startSiteWith(t, options, source.Registry{postgres.Connector, files.Connector})
}

func startSiteWith(t *testing.T, options Options, sources source.Registry) *site {
	t.Helper()
	svc := must(service.Open(t.Context(), service.Config{Home: t.TempDir(), Sources: sources}))
	s := &site{Workspace: svc, t: t, accounts: auth.NewAccounts(svc.Store()), admin: auth.Local(t.Context())}
	options.Listen = "127.0.0.1:0"
	server := must(Listen(options, Parts{Workspace: svc, Accounts: s.accounts, Jobs: jobs.Runner{Workspace: svc, Log: options.Log}.Run}))
	s.url = strings.Split(server.URL(), ":")[0] + "://" + server.listener.Addr().String()

	// The test's context ends before its cleanups. The server must outlast the browser, whose page may still poll.
	running, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Serve(running); err != nil {
			t.Errorf("the server failed: %v", err)
		}
	}()
	s.stop = func() { cancel(); <-stopped }
	t.Cleanup(func() { s.stop(); _ = svc.Close() })
	return s
}

// must is for setting a test up; a failure there is no finding about the server.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *site) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// addFolder registers a folder that holds these files, and syncs it.
func (s *site) addFolder(name string, contents map[string]string) datastores.Datastore {
	folder := s.t.TempDir()
	for file, content := range contents {
		s.ok(os.WriteFile(filepath.Join(folder, file), []byte(content), 0o600))
	}
	return s.addDatastore(name, folder)
}

func (s *site) addDatastore(name, target string) datastores.Datastore {
	datastore := must(s.Datastores.Add(s.admin, datastores.NewDatastore{Name: name, Target: target}))
	s.run(datastore, operation.Settings{Type: operation.Sync})
	return datastore
}

// run carries out an operation, and returns its id.
func (s *site) run(datastore datastores.Datastore, settings operation.Settings) int64 {
	return must(s.Operations.Run(s.admin, datastore.ID, runner.RunRequest{Settings: settings})).Operation.ID
}

func (s *site) containerID(datastore datastores.Datastore, name string) int64 {
	return must(s.Containers.Find(s.admin, datastore.ID, name)).ID
}

func (s *site) addCheck(containerID int64, name, spec string) checks.Check {
	return must(s.Checks.Create(s.admin, checks.NewCheck{ContainerID: containerID, Name: name, Spec: must(rule.Decode([]byte(spec)))}))
}

func (s *site) openAnomalies() []anomalies.Anomaly {
	return must(s.Anomalies.List(s.admin, store.AnomalyFilter{}, store.Page{})).Items
}

// signInLink adds a user, and returns the path that signs them in.
func (s *site) signInLink(name string, role auth.Role) string {
	must(s.accounts.AddUser(s.admin, auth.NewUser{Name: name, Role: role}))
	return must(s.accounts.DirectLink(s.admin, name))
}

// client keeps cookies, and follows no redirect.
type client struct {
	*http.Client
	site   *site
	header http.Header
}

func (s *site) stranger() *client {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{&http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: stay}, s, http.Header{}}
}

func (s *site) userClient(name string, role auth.Role) *client {
	c := s.stranger()
	c.get(s.signInLink(name, role)).expect(http.StatusSeeOther)
	return c
}

func (s *site) tokenClient(token auth.NewToken) *client {
	return s.stranger().with("Authorization", "Bearer "+must(s.accounts.CreateToken(s.admin, token)))
}

// with returns the same client, sending one more header.
func (c client) with(name, value string) *client {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return &c
}

type reply struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

func (c *client) send(method, path, contentType, body string) reply {
	c.site.t.Helper()
	request := must(http.NewRequestWithContext(c.site.t.Context(), method, c.site.url+path, strings.NewReader(body)))
	request.Header, request.Host = c.header.Clone(), c.header.Get("Host")
	request.Header.Set("Content-Type", contentType)
	response, err := c.Do(request)
	c.site.ok(err)
	defer response.Body.Close()
	return reply{c.site.t, method + " " + path, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

const formType = "application/x-www-form-urlencoded"

func (c *client) get(path string) reply { return c.send(http.MethodGet, path, "", "") }

func (c *client) post(path string, form url.Values) reply {
	return c.send(http.MethodPost, path, formType, form.Encode())
}

// expect checks the status, and that the body holds each of the texts.
func (r reply) expect(status int, texts ...string) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Errorf("%s: got status %d, want %d: %.300s", r.request, r.status, status, r.body[max(0, strings.Index(r.body, "<h1")):])
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			r.t.Errorf("%s: the answer lacks %q", r.request, text)
		}
	}
	return r
}
