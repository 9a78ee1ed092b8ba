// Package web is the web app: pages drawn on the server with templ, and changed in place with htmx. It decides
// nothing; the service checks every right. A handler asks for a role only to refuse a form that could not be sent.
package web

//go:generate go tool templ generate

import (
	"log/slog"
	"net/http"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/auth"
)

// Config is what the web app is made from.
type Config struct {
	Workspace *service.Workspace
	Accounts  *auth.Accounts
	// OIDC is nil without single sign-on.
	OIDC *auth.OIDC
	// URL is the server's address as people use it, without a slash at its end.
	URL string
	Log *slog.Logger
}

type app struct{ Config }

type handler func(c *request) error

// Pages gives each page's handler by its pattern. They expect the request's principal, if it has one, in its
// context; see WithSession.
func Pages(config Config) map[string]http.Handler {
	a := &app{config}
	pages := map[string]http.Handler{}
	for pattern, handle := range a.publicRoutes() {
		pages[pattern] = a.serve(handle)
	}
	sent := &sentForms{}
	for pattern, handle := range a.routes() {
		pages[pattern] = a.serve(signedIn(sent.once(handle)))
	}
	return pages
}

// New serves the Pages and the static files.
func New(config Config) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /static/{version}/{name...}", serveAsset)
	for pattern, page := range Pages(config) {
		mux.Handle(pattern, page)
	}
	notFound := func(*request) error { return problem.New(problem.NotFound, "there is no such page") }
	mux.Handle("/", (&app{config}).serve(signedIn(notFound)))
	return mux
}

// WithSession gives a request the principal of its session's cookie, if that is valid.
func WithSession(accounts *auth.Accounts, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie(sessionCookie); err == nil {
			// When the state cannot be read, the sign-in page says so.
			if p, err := accounts.BySession(r.Context(), cookie.Value); err == nil {
				r = r.WithContext(auth.WithPrincipal(r.Context(), p))
			}
		}
		next.ServeHTTP(w, r)
	})
}

func (a *app) serve(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &request{ctx: r.Context(), w: w, r: r, secure: strings.HasPrefix(a.URL, "https:")}
		if mayBreakSchedules(r) {
			c.newWarnings = service.WatchWarnings(c.ctx, a.Workspace)
		}
		err := c.parseForm()
		if err == nil {
			err = handle(c)
		}
		if err != nil {
			a.fail(c, err)
		}
	})
}

func signedIn(handle handler) handler {
	return func(c *request) error {
		if _, known := auth.From(c.ctx); !known {
			return c.askToSignIn()
		}
		return handle(c)
	}
}
