package auth

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/store"
)

// OIDC is an OpenID Connect provider and Assay's registration with it. The provider is asked only while
// someone signs in, so the server starts and passwords work when it is down.
type OIDC struct {
	Issuer       string
	ClientID     string
	ClientSecret string
	// Role is given to whoever signs in without being a user yet. When it is empty, they are refused.
	Role Role
}

// Validate says what is missing from the settings.
func (o OIDC) Validate() error {
	if o.Issuer == "" || o.ClientID == "" {
		return problem.New(problem.Invalid, "OpenID Connect needs both an issuer and a client id")
	}
	if o.Role == "" {
		return nil
	}
	_, err := ParseRole(string(o.Role))
	return err
}

func (o OIDC) discover(ctx context.Context, callback string) (context.Context, *oidc.Provider, *oauth2.Config, error) {
	ctx = oidc.ClientContext(ctx, &http.Client{Timeout: 15 * time.Second})
	provider, err := oidc.NewProvider(ctx, o.Issuer)
	if err != nil {
		return nil, nil, nil, problem.New(problem.Unavailable,
			"cannot reach the identity provider %s: %w", o.Issuer, err)
	}
	return ctx, provider, &oauth2.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: callback,
		Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

// Begin returns where to send the browser, and a secret that only that browser may hold until it comes back to
// callback. The secret is the PKCE verifier; the state and the nonce are derived from it.
func (o OIDC) Begin(ctx context.Context, callback string) (address, secret string, err error) {
	_, _, client, err := o.discover(ctx, callback)
	if err != nil {
		return "", "", err
	}
	secret = oauth2.GenerateVerifier()
	state, nonce := digest("state"+secret), oidc.Nonce(digest("nonce"+secret))
	return client.AuthCodeURL(state, nonce, oauth2.S256ChallengeOption(secret)), secret, nil
}

// identity is what a provider vouches for.
type identity struct {
	subject string
	// email is empty unless the provider has verified it, and emailErr then says why. Only a first sign-in needs it.
	email    string
	emailErr error
}

// emailClaims are what an ID token says of the address. Some providers send a boolean as a string or a number.
type emailClaims struct {
	Email    string `json:"email"`
	Verified any    `json:"email_verified"`
	// DomainVerified is Microsoft Entra's claim that the owner of the address's domain is verified.
	DomainVerified any `json:"xms_edov"`
}

func isTrue(claim any) bool {
	value, _ := strconv.ParseBool(fmt.Sprint(claim)) // anything else is false
	return value
}

// verifiedEmail asks UserInfo where the ID token does not say whether the address is verified, as Okta's does not.
func verifiedEmail(
	ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, subject string, claims emailClaims,
) (string, error) {
	const missing = "the identity provider gave no verified e-mail address"
	const cure = "have it send the claims email and email_verified; " +
		"on Microsoft Entra, add the optional claims email and xms_edov to the ID token"
	email, verdict := claims.Email, claims.Verified
	if verdict == nil {
		verdict = claims.DomainVerified
	}
	verified := isTrue(verdict)
	if (verdict == nil || verified && email == "") && provider.UserInfoEndpoint() != "" {
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		switch {
		case err != nil: // its text is the provider's whole answer, which may repeat the token
			return "", problem.New(problem.Unauthenticated, missing+", and its UserInfo endpoint failed").
				WithCure("try again, or " + cure)
		case info.Subject != subject:
			return "", problem.New(problem.Unauthenticated, missing+", and its UserInfo is about someone else").
				WithCure(cure)
		}
		email, verified = info.Email, info.EmailVerified
	}
	if !verified || userName(email) == "" {
		return "", problem.New(problem.Unauthenticated, missing).WithCure(cure)
	}
	return userName(email), nil
}

func (o OIDC) identify(ctx context.Context, callback, secret string, reply url.Values) (identity, error) {
	refuse := func(format string, args ...any) (identity, error) {
		return identity{}, problem.New(problem.Unauthenticated, format, args...).WithCure("try to sign in again")
	}
	if secret == "" || subtle.ConstantTimeCompare([]byte(reply.Get("state")), []byte(digest("state"+secret))) != 1 {
		return refuse("this sign-in was not begun in this browser, or took too long")
	}
	if cause := reply.Get("error"); cause != "" {
		return refuse("the identity provider answered %q", cause)
	}
	ctx, provider, client, err := o.discover(ctx, callback)
	if err != nil {
		return identity{}, err
	}
	tokens, err := client.Exchange(ctx, reply.Get("code"), oauth2.VerifierOption(secret))
	if err != nil {
		return refuse("the identity provider refused the sign-in: %w", err)
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.VerifierContext(ctx, &oidc.Config{ClientID: o.ClientID}).Verify(ctx, signed)
	if err != nil {
		return refuse("the identity provider's token is not valid: %w", err)
	}
	var claims emailClaims
	if err := token.Claims(&claims); err != nil || token.Nonce != digest("nonce"+secret) {
		return refuse("the identity provider's token is not for this sign-in")
	}
	who := identity{subject: token.Issuer + " " + token.Subject}
	who.email, who.emailErr = verifiedEmail(ctx, provider, tokens, token.Subject, claims)
	return who, nil
}

// SignInByOIDC starts a session from the provider's reply to the sign-in that Begin gave secret for.
func (a *Accounts) SignInByOIDC(
	ctx context.Context, o OIDC, callback, secret string, reply url.Values,
) (Session, error) {
	who, err := o.identify(ctx, callback, secret, reply)
	if err != nil {
		return Session{}, err
	}
	return a.startSession(ctx, "OpenID Connect", func(q *store.Queries) (store.User, error) {
		user, known, err := q.UserWithSubject(ctx, who.subject)
		if err != nil || known {
			return user, err
		}
		return a.admit(ctx, q, who, o.Role)
	})
}

// admit ties a first sign-in to the user who is named by its e-mail address, or adds that user.
func (a *Accounts) admit(ctx context.Context, q *store.Queries, who identity, role Role) (store.User, error) {
	if who.emailErr != nil {
		return store.User{}, who.emailErr
	}
	user, err := q.UserNamed(ctx, who.email)
	switch {
	case err == nil && user.Subject != "":
		return user, problem.New(problem.Unauthenticated, "the user %q belongs to another identity", who.email).
			WithCure("ask an admin")
	case !problem.Is(err, problem.NotFound):
		user.Subject = who.subject
		return user, err
	case role == "":
		return user, problem.New(problem.Unauthenticated, "%s has no access yet", who.email).
			WithCure("ask an admin to add a user of that name")
	}
	if user, err = a.userRow(NewUser{Name: who.email, Role: role}); err != nil {
		return user, err
	}
	user.Subject = who.subject
	err = insertUser(ctx, q, &user, user.Name)
	return user, err
}
