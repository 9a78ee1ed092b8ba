// Package objectstore reads the files in S3, Google Cloud Storage and Azure Blob Storage through local copies.
// No connector asks a cloud's metadata address for credentials unless its auth setting is "instance".
package objectstore

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/files"
)

// The settings that all stores have, and the ways of signing in.
const (
	bucketSetting   = "bucket"
	prefixSetting   = "prefix"
	endpointSetting = "endpoint"
	authSetting     = "auth"

	credentialsAuth = "credentials"
	instanceAuth    = "instance"
	anonymousAuth   = "anonymous"
)

// attempts bounds the tries of one request that meets a rate limit or a lost connection.
const attempts = 4

// provider is what differs between stores.
type provider struct {
	source.Connector
	// place reads what a URL holds before its path into the settings.
	place func(address *url.URL, settings source.Settings)
	// identity names the settings, besides the endpoint, without which a bucket's name is not unique.
	identity []string
	open     func(ctx context.Context, settings source.Settings, env source.Env) (objectClient, error)
	// answer gives the status and the error code with which the store refused a request, or 0.
	answer func(error) (status int, code string)
	// signIn says how to give credentials, and right what they must allow.
	signIn, right string
}

// providers has the provider behind each connector, by name.
var providers = map[string]provider{}

func (p provider) connector(auth source.Setting) source.Connector {
	auth.Name, auth.Default = authSetting, credentialsAuth
	p.Settings = append([]source.Setting{
		{Name: bucketSetting, Hint: "the bucket or container", Required: true},
		{Name: prefixSetting, Hint: "a folder or one object in it"},
		{Name: endpointSetting, Hint: "the URL of a compatible server"},
		auth,
	}, p.Settings...)
	providers[p.Name] = p
	c := p.Connector
	c.Parse, c.Describe, c.Open = p.parse, p.describe, p.connect
	return c
}

func (p provider) parse(target string) (source.Settings, error) {
	// The path is taken as it stands, as the stores' own tools take it: % and # may be part of a key.
	rest, query, _ := strings.Cut(strings.TrimSpace(target), "?")
	scheme, rest, _ := strings.Cut(rest, "://")
	host, prefix, _ := strings.Cut(rest, "/")
	address, addressErr := url.Parse(scheme + "://" + host)
	parameters, queryErr := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	if addressErr != nil || queryErr != nil {
		return nil, problem.New(problem.Invalid, "%q is not a URL of %s", source.Redact(target), p.Title).
			WithCure("write it like %s, and percent-encode any secret", p.Example)
	}
	settings := source.Settings{bucketSetting: address.Host, prefixSetting: strings.Trim(prefix, "/")}
	if p.place != nil {
		p.place(address, settings)
	}
	for name := range parameters {
		settings[name] = parameters.Get(name)
	}
	settings[endpointSetting] = strings.TrimSuffix(settings[endpointSetting], "/")
	if _, err := p.complete(settings); err != nil {
		return nil, err
	}
	return source.Settings{}.With(settings), nil
}

func (p provider) complete(settings source.Settings) (source.Settings, error) {
	if text := settings[endpointSetting]; text != "" {
		endpoint, err := url.Parse(text)
		if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" ||
			endpoint.User != nil || endpoint.RawQuery != "" {
			return nil, problem.New(problem.Invalid, "the endpoint %q is not a server's URL", source.Redact(text)).
				WithCure("write it like https://store.example.com:9000")
		}
	}
	return p.Complete(settings)
}

func (p provider) describe(settings source.Settings) string {
	target, gap := strings.TrimSuffix(p.Schemes[0]+"://"+settings[bucketSetting]+"/"+settings[prefixSetting], "/"), "?"
	for _, name := range append([]string{endpointSetting}, p.identity...) {
		if settings[name] != "" {
			target, gap = target+gap+name+"="+settings[name], "&"
		}
	}
	return target
}

func (p provider) connect(ctx context.Context, settings source.Settings, env source.Env) (source.Source, error) {
	table, metadataFile, isIceberg := files.SplitMetadataPath(settings[prefixSetting])
	if isIceberg {
		settings = withPrefix(settings, table)
	}
	s, err := p.openStore(ctx, settings, env)
	switch {
	case err != nil:
		return nil, err
	case isIceberg:
		return files.NewIceberg(s, path.Base(path.Join(settings[bucketSetting], table)), metadataFile, env), nil
	}
	if err := files.RefuseTablePart(ctx, s); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return files.New(s, env), nil
}

func (p provider) openStore(ctx context.Context, settings source.Settings, env source.Env) (*store, error) {
	settings, err := p.complete(settings)
	if err != nil {
		return nil, err
	}
	s := &store{provider: p, settings: settings, changed: map[string]bool{}}
	if s.objects, err = p.open(ctx, settings, env); err == nil {
		_, _, err = s.objects.listPage(ctx, s.folder(), "", 1)
	}
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	if s.cache, err = openCache(env.CacheDir); err != nil {
		return nil, err
	}
	return s, nil
}

// patient has a transport give up on a server that sends nothing for too long, however large the object.
func patient(env source.Env) func(*http.Transport) {
	silence := time.Minute
	if env.QueryTimeout > 0 {
		silence = min(silence, env.QueryTimeout)
	}
	return func(transport *http.Transport) {
		transport.MaxIdleConnsPerHost = 16
		transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: min(silence, 10*time.Second)}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, silence}, nil
		}
	}
}

func newTransport(env source.Env) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	patient(env)(transport)
	return transport
}

type watchedConn struct {
	net.Conn
	silence time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence)) // a closed connection fails the read too
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence))
	return c.Conn.Write(p)
}
