package icebergrest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
)

const signIn = "set token, or client_id and client_secret with the scope that the catalog wants"

// client sends the catalog's GET requests.
type client struct {
	http *http.Client
	// base ends in a slash, and target names the catalog in messages.
	base, target, tag string
}

// connect asks the catalog for its configuration, which gives the prefix of all other paths.
func connect(ctx context.Context, s source.Settings, env source.Env) (*catalog, error) {
	address := url.URL{Scheme: "https", Host: s["host"], Path: path.Join("/", s["path"], "v1") + "/"}
	if s["sslmode"] == "disable" {
		address.Scheme = "http"
	}
	c := &client{base: address.String(), target: describe(s), tag: env.Tag}
	c.http = newHTTPClient(ctx, s, cmp.Or(s["oauth_url"], c.base+"oauth/tokens"))
	query := url.Values{}
	if s["warehouse"] != "" {
		query.Set("warehouse", s["warehouse"])
	}
	var config struct{ Defaults, Overrides struct{ Prefix string } }
	if err := c.get(ctx, "config", query, &config); err != nil {
		return nil, err
	}
	if prefix := strings.Trim(cmp.Or(config.Overrides.Prefix, config.Defaults.Prefix), "/"); prefix != "" {
		c.base += prefix + "/"
	}
	return &catalog{client: c, namespace: s["namespace"]}, nil
}

// newHTTPClient follows no redirect, since the token would go along to wherever that leads.
func newHTTPClient(ctx context.Context, s source.Settings, tokenURL string) *http.Client {
	plain := &http.Client{
		Timeout:       time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	signed := *plain
	switch {
	case s["token"] != "":
		signed.Transport = &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: s["token"]})}
	case s["client_secret"] != "":
		credentials := clientcredentials.Config{
			ClientID: s["client_id"], ClientSecret: s["client_secret"], TokenURL: tokenURL,
			Scopes: strings.Fields(cmp.Or(s["scope"], "catalog")),
		}
		// Tokens are renewed for as long as the source is open, which is longer than the call that opens it.
		renewing := context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, plain)
		signed.Transport = &oauth2.Transport{Source: credentials.TokenSource(renewing)}
	}
	return &signed
}

// get decodes the answer to a request. Its errors leave out the catalog's own words, which may repeat a secret.
func (c *client) get(ctx context.Context, resource string, query url.Values, into any) error {
	address := strings.TrimSuffix(c.base+resource+"?"+query.Encode(), "?")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return problem.New(problem.Invalid, "%s is not the URL of a catalog", c.target).
			WithCure("write it like %s", example)
	}
	request.Header.Set("User-Agent", cmp.Or(c.tag, "assay"))
	response, err := c.http.Do(request)
	if err != nil {
		return cmp.Or(ctx.Err(), c.unreachable(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return c.refusal(resource, response.StatusCode)
	}
	if err := json.NewDecoder(response.Body).Decode(into); err != nil {
		notCatalog := problem.New(problem.Unavailable, "%s does not answer as an Iceberg REST catalog does", c.target)
		return cmp.Or[error](ctx.Err(), notCatalog.WithCure("check its path"))
	}
	return nil
}

func (c *client) unreachable(err error) error {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return problem.New(problem.Unauthenticated,
			"%s refused the credentials (%d)", c.target, refused.Response.StatusCode).
			WithCure(signIn)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return problem.New(problem.Unavailable, "cannot reach %s: %s", c.target, source.Redact(err.Error())).
		WithCure("check the host and the port; for plain HTTP, add sslmode=disable")
}

func (c *client) refusal(resource string, status int) error {
	const sessionExpired = 419
	switch {
	case status == http.StatusUnauthorized, status == sessionExpired:
		return problem.New(problem.Unauthenticated, "%s refused the credentials (%d)", c.target, status).
			WithCure(signIn)
	case status == http.StatusForbidden:
		return problem.New(problem.Forbidden, "%s does not allow reading %s", c.target, resource).
			WithCure("grant the right to list and to load tables")
	case status == http.StatusNotFound:
		return problem.New(problem.NotFound, "%s has no %s", c.target, resource).
			WithCure("check the path, the warehouse and the namespace")
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return problem.New(problem.Transient, "%s is limiting requests or is unwell (%d)", c.target, status).
			WithCure("run again later")
	}
	return problem.New(problem.Rejected, "%s refused to give %s (%d)", c.target, resource, status).
		WithCure("check the URL and the warehouse")
}
