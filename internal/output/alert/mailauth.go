package alert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/smtp"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/assay-dq/assay/internal/base/problem"
)

const oauthCure = "for OAuth, add ?client_id=ID to the URL with tenant=ID for Microsoft " +
	"or else token_url and scope, and give the client secret"

// oauthClient reads the client credentials that a mail server's URL asks for. It is nil where a password is used.
func (d Destination) oauthClient(server *url.URL) (*clientcredentials.Config, error) {
	query := server.Query()
	id, tenant := query.Get("client_id"), query.Get("tenant")
	tokenURL, scope := query.Get("token_url"), query.Get("scope")
	if id+tenant+tokenURL+scope == "" {
		return nil, nil
	}
	if tenant != "" {
		tokenURL = cmp.Or(tokenURL, "https://login.microsoftonline.com/"+url.PathEscape(tenant)+"/oauth2/v2.0/token")
		scope = cmp.Or(scope, "https://outlook.office365.com/.default")
	}
	endpoint, err := url.Parse(tokenURL)
	switch {
	case id == "" || tokenURL == "" || server.User.Username() == "":
		return nil, problem.New(problem.Invalid,
			"OAuth needs the mailbox as the user, a client_id, and a tenant or a token_url").
			WithCure(oauthCure)
	case err != nil || endpoint.Scheme != "https" && (endpoint.Scheme != "http" || !isLoopback(endpoint.Hostname())):
		return nil, problem.New(problem.Invalid, "the token_url does not start with https://").
			WithCure("give the whole address of the token endpoint")
	}
	return &clientcredentials.Config{
		ClientID: id, ClientSecret: d.password(server), TokenURL: tokenURL, Scopes: strings.Fields(scope),
	}, nil
}

// signIn picks a mechanism that the server offers. A password or a token leaves this machine only encrypted.
func (d Destination) signIn(ctx context.Context, client *smtp.Client, server *url.URL) error {
	host, user := server.Hostname(), server.User.Username()
	if user == "" {
		return nil
	}
	if _, encrypted := client.TLSConnectionState(); !encrypted && !isLoopback(host) {
		return problem.New(problem.Rejected, "the mail server offers no encryption, so the password was not sent").
			WithCure("use smtps://, or a port with STARTTLS")
	}
	credentials, err := d.oauthClient(server)
	if err != nil {
		return err
	}
	_, listed := client.Extension("AUTH")
	offered := strings.Fields(strings.ToUpper(listed))
	switch {
	case len(offered) == 0:
		return problem.New(problem.Rejected, "the mail server offers no way to sign in").
			WithCure("leave out the user and the password, or use its port for submission")
	case credentials != nil && slices.Contains(offered, "XOAUTH2"):
		token, err := fetchToken(ctx, credentials)
		if err != nil {
			return err
		}
		return client.Auth(xoauth2{user, token})
	case credentials != nil:
		return problem.New(problem.Rejected, "the mail server offers no XOAUTH2, only %s", listed).
			WithCure("take the OAuth parameters out of the URL, and give a password")
	case slices.Contains(offered, "PLAIN"):
		return client.Auth(smtp.PlainAuth("", user, d.password(server), host))
	case slices.Contains(offered, "LOGIN"):
		return client.Auth(&loginAuth{[]string{user, d.password(server)}})
	}
	return problem.New(problem.Rejected,
		"the mail server takes no password by PLAIN or LOGIN, and offers only %s", listed).
		WithCure(oauthCure)
}

// fetchToken leaves the endpoint's own words out of its error, but for their code, since they may repeat the secret.
func fetchToken(ctx context.Context, credentials *clientcredentials.Config) (string, error) {
	// A redirect would take the secret somewhere else.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := credentials.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if err == nil {
		return token.AccessToken, nil
	}
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return "", fmt.Errorf("cannot get an OAuth token: %w", err)
	}
	status := refusal.Response.StatusCode
	answer := strings.TrimSpace(fmt.Sprint(status, " ", refusal.ErrorCode))
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
		return "", fmt.Errorf("the OAuth token endpoint answered %s", answer)
	}
	return "", problem.New(problem.Rejected, "the OAuth token endpoint answered %s", answer).
		WithCure("check the tenant and the client_id, and that the client secret has not expired")
}

// xoauth2 is the XOAUTH2 mechanism.
type xoauth2 struct{ user, token string }

func (a xoauth2) Start(*smtp.ServerInfo) (string, []byte, error) {
	return "XOAUTH2", []byte("user=" + a.user + "\x01auth=Bearer " + a.token + "\x01\x01"), nil
}

// Next answers a challenge, which only describes a failure, with the empty line that brings the final refusal.
func (xoauth2) Next(_ []byte, more bool) ([]byte, error) {
	if more {
		return []byte{}, nil
	}
	return nil, nil
}

// loginAuth is the LOGIN mechanism, for servers such as Exchange that lack PLAIN.
type loginAuth struct{ answers []string }

func (*loginAuth) Start(*smtp.ServerInfo) (string, []byte, error) { return "LOGIN", nil, nil }

func (a *loginAuth) Next(_ []byte, more bool) ([]byte, error) {
	if !more {
		return nil, nil
	}
	if len(a.answers) == 0 {
		return nil, errors.New("the mail server asks for more than a user and a password")
	}
	answer := a.answers[0]
	a.answers = a.answers[1:]
	return []byte(answer), nil
}
