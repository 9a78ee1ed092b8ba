package bigquery

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/googleauth"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/local"
)

const (
	publicEndpoint = "https://bigquery.googleapis.com"
	// The read-only scope may not start a job.
	scope  = "https://www.googleapis.com/auth/bigquery"
	signIn = "set GOOGLE_APPLICATION_CREDENTIALS or run gcloud auth application-default login, " +
		"or add ?auth=instance for the machine's service account"
)

// client calls the API. It is the source's Transport.
type client struct {
	web                     *http.Client
	pool                    *http.Transport
	endpoint                string
	project, billingProject string
	datasets                []string
	timeout                 time.Duration
	budget                  *budget
}

func newClient(settings source.Settings, env source.Env) (*client, error) {
	limit, ok := local.ParseSize(settings[maxBytesSetting])
	if !ok {
		return nil, problem.New(problem.Invalid, "%s is %q, which is not a size",
			maxBytesSetting, settings[maxBytesSetting]).
			WithCure("write it as 100GB or 2TiB")
	}
	endpoint := strings.TrimSuffix(cmp.Or(settings["endpoint"], publicEndpoint), "/")
	address, err := url.Parse(endpoint)
	if err != nil || address.Scheme != "https" && !net.ParseIP(address.Hostname()).IsLoopback() {
		return nil, problem.New(problem.Invalid, "the endpoint %q would get the access token in the clear", endpoint).
			WithCure("start it with https://")
	}
	tokens := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: settings["token"]})
	if settings["token"] == "" || settings["key"] != "" || settings["auth"] == "instance" {
		renewing := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: time.Minute})
		tokens, err = googleauth.Tokens(renewing, settings["key"], settings["auth"] == "instance", scope)
		if err != nil {
			return nil, problem.New(problem.Unauthenticated, "cannot sign in to BigQuery: %w", err).WithCure(signIn)
		}
	}
	pool := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	return &client{
		web: &http.Client{
			Transport:     &oauth2.Transport{Source: tokens, Base: pool},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		pool: pool, endpoint: endpoint, project: settings["project"],
		billingProject: cmp.Or(settings["billing_project"], settings["project"]),
		datasets:       sqlsource.SchemaList(settings), timeout: env.QueryTimeout, budget: &budget{limit: limit},
	}, nil
}

func (c *client) newConn() *conn {
	wire := &conn{client: c}
	if len(c.datasets) > 0 {
		wire.dataset = c.datasets[0]
	}
	return wire
}

// Connect proves the sign-in and the right to run queries, with a dry run that costs nothing.
func (c *client) Connect(ctx context.Context) (sqlsource.Conn, error) {
	_, err := (&conn{client: c}).dryRun(ctx, "SELECT 1")
	return c.newConn(), err
}

func (c *client) Close() error {
	c.pool.CloseIdleConnections()
	return nil
}

// pathOf spells the path of a resource of a project.
func pathOf(project string, parts ...string) string {
	path := "/bigquery/v2/projects/" + url.PathEscape(project)
	for _, part := range parts {
		path += "/" + url.PathEscape(part)
	}
	return path
}

func (c *client) get(ctx context.Context, path string, parameters url.Values, answer any) error {
	return c.call(ctx, http.MethodGet, path+"?"+parameters.Encode(), nil, answer)
}

func (c *client) call(ctx context.Context, method, path string, body []byte, answer any) error {
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(limited, method, c.endpoint+path, bytes.NewReader(body))
	if err != nil {
		return sqlsource.Unusable(err)
	}
	request.Header.Set("Content-Type", "application/json")
	var content []byte
	response, err := c.web.Do(request)
	if err == nil {
		defer response.Body.Close()
		content, err = io.ReadAll(response.Body)
	}
	refusal, isRefused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return sqlsource.TimedOut("BigQuery gave no answer in %s", c.timeout)
	case isRefused:
		reason := cmp.Or(refusal.ErrorCode, refusal.Response.Status)
		return problem.New(problem.Unauthenticated, "Google refused the credentials: %s", reason).WithCure(signIn)
	case err != nil:
		return sqlsource.ClassifyNetwork(err)
	case response.StatusCode != http.StatusOK:
		return refusalOf(response.StatusCode, content)
	}
	if err := json.Unmarshal(content, answer); err != nil {
		return problem.New(problem.Unavailable, "the answer is not that of BigQuery's API").
			WithCure("check the endpoint, and any proxy on the way")
	}
	return nil
}
