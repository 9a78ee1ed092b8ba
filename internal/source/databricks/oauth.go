package databricks

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	dbsql "github.com/databricks/databricks-sql-go"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// openAsServicePrincipal signs in with OAuth M2M. The driver's own always asks for the scope all-apis, which a secret
// that is limited to sql is refused.
func openAsServicePrincipal(address url.URL, settings source.Settings, env source.Env) (*sql.DB, error) {
	principal := &servicePrincipal{credentials: clientcredentials.Config{
		ClientID: settings["client_id"], ClientSecret: settings["client_secret"],
		TokenURL: address.Scheme + "://" + address.Host + "/oidc/v1/token", AuthStyle: oauth2.AuthStyleInHeader,
	}}
	session := map[string]string{}
	for name, values := range sessionSettings(address.Path) {
		session[name] = values[0]
	}
	var firstSchema string
	if schemas := sqlsource.SchemaList(settings); len(schemas) > 0 {
		firstSchema = schemas[0]
	}
	queryPath, _, _ := strings.Cut(address.Path, "?")
	connector, err := dbsql.NewConnector(
		dbsql.WithServerHostname(address.Scheme+"://"+settings["host"]),
		dbsql.WithPort(sqlsource.Int(settings["port"])),
		dbsql.WithHTTPPath(address.Path),
		dbsql.WithInitialNamespace(settings["catalog"], firstSchema),
		dbsql.WithSessionParams(session),
		dbsql.WithUserAgentEntry("Assay"),
		dbsql.WithTimeout(env.QueryTimeout+sqlsource.FarewellLimit),
		dbsql.WithCloudFetch(false),
		dbsql.WithAuthenticator(principal), dbsql.WithTransport(queriesOnly{queryPath}),
	)
	if err != nil {
		return nil, sqlsource.Unusable(err)
	}
	return sql.OpenDB(tokenFirst{connector, principal}), nil
}

// queriesOnly keeps telemetry from being sent.
// Only a connection string can turn that off, and one cannot renew a token.
type queriesOnly struct{ path string }

func (q queriesOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path == q.path {
		return http.DefaultTransport.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close() // it is dropped unread
	}
	return &http.Response{
		StatusCode: http.StatusNotFound, Header: http.Header{}, Body: http.NoBody, Request: request,
	}, nil
}

// tokenFirst reports a refused secret at once, where the driver would try again and then keep only the text.
type tokenFirst struct {
	driver.Connector
	principal *servicePrincipal
}

func (c tokenFirst) Connect(ctx context.Context) (driver.Conn, error) {
	if _, err := c.principal.currentToken(ctx); err != nil {
		return nil, err
	}
	return c.Connector.Connect(ctx)
}

// servicePrincipal keeps a token, and renews it shortly before it expires.
type servicePrincipal struct {
	credentials clientcredentials.Config

	mu    sync.Mutex
	token *oauth2.Token
}

// Authenticate implements the driver's auth.Authenticator.
func (p *servicePrincipal) Authenticate(request *http.Request) error {
	token, err := p.currentToken(request.Context())
	if err == nil {
		token.SetAuthHeader(request)
	}
	return err
}

func (p *servicePrincipal) currentToken(ctx context.Context) (*oauth2.Token, error) {
	const margin = time.Minute
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.token != nil && time.Until(p.token.Expiry) > margin {
		return p.token, nil
	}
	var err error
	for _, scope := range []string{"sql", "all-apis"} {
		p.credentials.Scopes = []string{scope}
		p.token, err = p.credentials.Token(ctx)
		refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
		if !refused {
			break
		}
		err = tokenProblem(refusal)
	}
	return p.token, err
}

func tokenProblem(refusal *oauth2.RetrieveError) error {
	status := refusal.Response.StatusCode
	switch {
	case refusal.ErrorCode == "invalid_client":
		return sqlsource.BadCredentials.Problem("the client id or its secret is wrong")
	case refusal.ErrorCode == "" || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return refusedWith(status, false)
	}
	return sqlsource.BadCredentials.Problem(cmp.Or(refusal.ErrorDescription, refusal.ErrorCode)).
		WithCure("give the service principal a secret that has the scope sql")
}
