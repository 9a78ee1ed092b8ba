package web

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/server/api"
	"github.com/assay-dq/assay/internal/service/auth"
)

// errorView is an error as a person is shown it.
type errorView struct {
	status      int
	title, text string
}

func errorViewOf(err error) errorView {
	f := errorView{status: api.StatusOf(problem.CodeOf(err)), text: capitalize(err.Error())}
	switch f.status {
	case http.StatusUnprocessableEntity:
		f.title = "That cannot be done"
	case http.StatusConflict:
		f.title = "That cannot be done now"
	case http.StatusNotFound:
		f.title = "Not found"
	case http.StatusUnauthorized:
		f.title = "Not signed in"
	case http.StatusForbidden:
		f.title = "Not allowed"
	case http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		f.title = "Not available"
	default:
		f.title = "Something went wrong"
		f.text = "Assay met an error that it did not expect. The server's log has the cause."
	}
	return f
}

// fail answers a request whose handler returned err.
func (a *app) fail(c *request, err error) {
	if c.ctx.Err() != nil {
		return
	}
	f := errorViewOf(err)
	if f.status == http.StatusInternalServerError {
		a.Log.ErrorContext(c.ctx, "page failed", "route", c.r.Pattern, "error", err)
	}
	_, signedIn := auth.From(c.ctx)
	switch {
	case c.fromHTMX():
		err = c.showProblem(f, err)
	case signedIn:
		err = c.renderStatus(f.status, errorPage(f))
	default:
		err = c.renderStatus(f.status, signedOutErrorPage(f))
	}
	if err != nil {
		a.Log.ErrorContext(c.ctx, "error page failed", "error", err)
	}
}

// showProblem gives app.js a notice to put in the form. What the person can mend there is an ordinary answer,
// so that the browser does not report it as a failed request.
func (c *request) showProblem(f errorView, err error) error {
	c.w.Header().Set("Assay-Problem", string(problem.CodeOf(err)))
	if culprit, ok := errors.AsType[inputError](err); ok {
		c.w.Header().Set("Assay-Input", culprit.input)
	} else if culprit, ok := errors.AsType[*rule.ParamError](err); ok {
		c.w.Header().Set("Assay-Input", paramInput(culprit.Param))
	}
	if f.status != http.StatusForbidden && f.status != http.StatusInternalServerError {
		f.status = http.StatusOK
	}
	if stale, ok := errors.AsType[staleError](err); ok {
		return c.renderStatus(f.status, overwriteQuestion(f.text, stale.version, c.r.URL.RequestURI()))
	}
	return c.renderStatus(f.status, notice(bad, f.text))
}

// askToSignIn sends someone who is not signed in to the sign-in page, and from there back to the page that they wanted.
// A form stays on show instead, so that nothing typed is lost.
func (c *request) askToSignIn() error {
	if c.fromHTMX() && c.r.Method == http.MethodPost {
		c.w.Header().Set("Assay-Problem", string(problem.Unauthenticated))
		return c.render(signedOutNotice())
	}
	if c.fromHTMX() {
		return c.redirect(signInURL(c.r.Header.Get("HX-Current-URL")))
	}
	if c.r.Method == http.MethodPost {
		return problem.New(problem.Unauthenticated, "you are not signed in")
	}
	return c.redirect(signInURL(c.r.URL.String()))
}

func signInURL(wanted string) string {
	next, err := url.Parse(wanted)
	if err != nil || next.RequestURI() == "/" {
		return "/sign-in"
	}
	return "/sign-in?next=" + url.QueryEscape(next.RequestURI())
}
