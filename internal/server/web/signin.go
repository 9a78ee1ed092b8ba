package web

import (
	"net/http"
	"net/url"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
)

// oidcCallbackPath is where an identity provider sends the browser back to.
const oidcCallbackPath = "/sign-in/oidc/callback"

type signInView struct {
	name, next, problem string
	oidc, needsSetup    bool
}

func (a *app) signInForm(c *request) error { return a.showSignIn(c, http.StatusOK, "") }

func (a *app) showSignIn(c *request, status int, problem string) error {
	needsSetup, err := a.Accounts.NeedsSetup(c.ctx)
	if err != nil {
		return err
	}
	return c.renderStatus(status, signInPage(signInView{
		name: c.text("name"), next: localAddress(c.text("next")), problem: problem,
		oidc: a.OIDC != nil, needsSetup: needsSetup,
	}))
}

func (a *app) signIn(c *request) error {
	session, err := a.Accounts.SignIn(c.ctx, c.text("name"), c.raw("password"), c.clientAddress())
	switch {
	case problem.Is(err, problem.Transient):
		return a.showSignIn(c, http.StatusTooManyRequests, capitalize(err.Error()))
	case problem.Is(err, problem.Unauthenticated):
		return a.showSignIn(c, http.StatusUnauthorized, capitalize(err.Error()))
	case err != nil:
		return err
	}
	return c.startSession(session, c.text("next"))
}

func (c *request) setSessionCookie(session auth.Session) {
	c.setCookie(sessionCookie, session.Secret, int(time.Until(session.ExpiresAt).Seconds()))
}

func (c *request) startSession(session auth.Session, next string) error {
	c.setSessionCookie(session)
	return c.redirect(localAddress(next))
}

func (a *app) signOut(c *request) error {
	if err := a.Accounts.SignOut(c.ctx, c.cookie(sessionCookie)); err != nil {
		return err
	}
	c.setCookie(sessionCookie, "", -1)
	return c.redirect("/sign-in")
}

// welcomeForm leaves the link unspent, since mail filters fetch links before people do.
func (a *app) welcomeForm(c *request) error {
	user, err := a.Accounts.LinkUser(c.ctx, c.text("token"))
	if _, signedIn := auth.From(c.ctx); err != nil && signedIn {
		return c.redirect("/") // the link was opened a second time
	}
	if err != nil {
		return err
	}
	return c.render(welcomePage(c.text("token"), user))
}

func (a *app) signInByLink(c *request) error {
	password, err := c.newPassword()
	if err != nil {
		return err
	}
	session, err := a.Accounts.SignInByLink(c.ctx, c.text("token"), password)
	if err != nil {
		return err
	}
	return c.startSession(session, "/")
}

func (a *app) signInDirectly(c *request) error {
	if c.r.Method == http.MethodHead { // a link checker must not use it up
		return nil
	}
	session, err := a.Accounts.SignInDirectly(c.ctx, c.text("token"))
	if _, signedIn := auth.From(c.ctx); err != nil && signedIn {
		return c.redirect("/") // the link was opened a second time
	}
	if err != nil {
		return err
	}
	return c.startSession(session, "/")
}

func (a *app) setupForm(c *request) error {
	if err := a.Accounts.CheckSetupLink(c.ctx, c.text("token")); err != nil {
		return err
	}
	return c.render(setupPage(c.text("token")))
}

func (a *app) setUp(c *request) error {
	password, err := c.newPassword()
	if err != nil {
		return err
	}
	session, err := a.Accounts.SetUp(c.ctx, c.text("token"), c.text("name"), password)
	if err != nil {
		return err
	}
	return c.startSession(session, "/")
}

func (c *request) newPassword() (string, error) {
	if c.raw("password") != c.raw("again") {
		return "", invalidInput("again", "the two passwords differ")
	}
	return c.raw("password"), nil
}

func errNoOIDC() error { return problem.New(problem.NotFound, "single sign-on is not set up") }

func (a *app) beginOIDC(c *request) error {
	if a.OIDC == nil {
		return errNoOIDC()
	}
	address, secret, err := a.OIDC.Begin(c.ctx, a.URL+oidcCallbackPath)
	if err != nil {
		return err
	}
	const tenMinutes = 600
	c.setCookie(oidcCookie, url.Values{"secret": {secret}, "next": {c.text("next")}}.Encode(), tenMinutes)
	return c.redirect(address)
}

func (a *app) finishOIDC(c *request) error {
	if a.OIDC == nil {
		return errNoOIDC()
	}
	begun, _ := url.ParseQuery(c.cookie(oidcCookie)) // a damaged cookie holds no secret, and is refused
	c.setCookie(oidcCookie, "", -1)
	session, err := a.Accounts.SignInByOIDC(c.ctx, *a.OIDC, a.URL+oidcCallbackPath, begun.Get("secret"), c.r.Form)
	if err != nil {
		return err
	}
	return c.startSession(session, begun.Get("next"))
}

func (a *app) showAccount(c *request) error {
	user, err := a.Accounts.User(c.ctx, auth.Actor(c.ctx))
	if err != nil {
		return err
	}
	return c.render(accountPage(user))
}

func (a *app) changePassword(c *request) error {
	password, err := c.newPassword()
	if err != nil {
		return err
	}
	session, err := a.Accounts.ChangePassword(c.ctx, c.raw("current"), password, c.clientAddress())
	if err != nil {
		return err
	}
	c.setSessionCookie(session)
	return c.redirectWithFlash("/account", "Password changed. Your other sessions have ended.")
}
