package server

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/assay-dq/assay/internal/service/auth"
)

type claims = map[string]any

// provider is an OpenID Connect provider on loopback. It holds its client to the secret and to PKCE.
type provider struct {
	url string
	key *rsa.PrivateKey
	// codes maps an authorization code to its grant.
	codes sync.Map
	// userInfo is what the UserInfo endpoint answers. Without it, that fails.
	userInfo atomic.Pointer[claims]
}

type grant struct{ challenge, idToken string }

func startProvider(t *testing.T) *provider {
	p := &provider{key: must(rsa.GenerateKey(rand.Reader, 2048))}
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	mux := http.NewServeMux()
	mux.Handle("/", discovery)
	mux.HandleFunc("POST /token", p.exchange)
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /userinfo", p.tellUserInfo)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	discovery.SetIssuer(server.URL)
	p.url = server.URL
	return p
}

func (p *provider) describe(w http.ResponseWriter, _ *http.Request) {
	_ = json.NewEncoder(w).Encode(claims{
		"issuer": p.url, "authorization_endpoint": p.url + "/auth", "token_endpoint": p.url + "/token",
		"jwks_uri": p.url + "/keys", "userinfo_endpoint": p.url + "/userinfo",
	})
}

func (p *provider) tellUserInfo(w http.ResponseWriter, r *http.Request) {
	info := p.userInfo.Load()
	if info == nil || r.Header.Get("Authorization") != "Bearer access" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	_ = json.NewEncoder(w).Encode(info)
}

func (p *provider) exchange(w http.ResponseWriter, r *http.Request) {
	stored, found := p.codes.LoadAndDelete(r.FormValue("code"))
	id, secret, _ := r.BasicAuth()
	proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	if !found || id != "assay" || secret != "client-secret" || stored.(grant).challenge != base64.RawURLEncoding.EncodeToString(proof[:]) {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(claims{"access_token": "access", "token_type": "Bearer", "id_token": stored.(grant).idToken})
}

// authorize begins a sign-in, plays the provider's page, and returns the path that the browser is sent back to.
func (p *provider) authorize(c *client, key crypto.PrivateKey, overrides claims) string {
	asked := must(url.Parse(c.get("/sign-in/oidc?next=/checks").expect(http.StatusSeeOther).header.Get("Location"))).Query()
	vouched := claims{
		"iss": p.url, "aud": "assay", "sub": "subject-1", "exp": time.Now().Add(time.Hour).Unix(), "nonce": asked.Get("nonce"),
		"email": "Analyst@example.com", "email_verified": true,
	}
	maps.Copy(vouched, overrides)
	maps.DeleteFunc(vouched, func(_ string, value any) bool { return value == nil })
	code := rand.Text()
	p.codes.Store(code, grant{asked.Get("code_challenge"), oidctest.SignIDToken(key, "key", oidc.RS256, string(must(json.Marshal(vouched))))})
	return strings.TrimPrefix(asked.Get("redirect_uri"), c.site.url) + "?" + url.Values{"code": {code}, "state": {asked.Get("state")}}.Encode()
}

func (p *provider) site(t *testing.T, role auth.Role) *site {
	return startSite(t, Options{OIDC: &auth.OIDC{Issuer: p.url, ClientID: "assay", ClientSecret: "client-secret", Role: role}})
}

func TestOIDCAdmitsOnlyKnownUsersByDefault(t *testing.T) {
	p := startProvider(t)
	s := p.site(t, "")
	c := s.stranger()
	c.get("/sign-in").expect(http.StatusOK, "single sign-on")
	c.get(p.authorize(c, p.key, nil)).expect(http.StatusUnauthorized, "has no access yet")

	must(s.accounts.AddUser(s.admin, auth.NewUser{Name: "analyst@example.com", Role: auth.Triager}))
	if next := c.get(p.authorize(c, p.key, nil)).expect(http.StatusSeeOther).header.Get("Location"); next != "/checks" {
		t.Errorf("the sign-in leads to %q", next)
	}
	c.get("/account").expect(http.StatusOK, "analyst@example.com", "Triager")

	renamed, other := s.stranger(), s.stranger()
	renamed.get(p.authorize(renamed, p.key, claims{"email": "new@example.com"})).expect(http.StatusSeeOther)
	renamed.get("/account").expect(http.StatusOK, "analyst@example.com")
	other.get(p.authorize(other, p.key, claims{"sub": "subject-2"})).expect(http.StatusUnauthorized, "another identity")

	s.ok(s.accounts.UpdateUser(s.admin, "analyst@example.com", auth.UserChange{Disabled: new(true)}))
	c.get(p.authorize(c, p.key, nil)).expect(http.StatusUnauthorized, "disabled")
}

func TestOIDCRefusesWhatItCannotTrust(t *testing.T) {
	p := startProvider(t)
	s := p.site(t, auth.Viewer)
	c := s.stranger()
	for _, wrong := range []claims{
		{"aud": "another-client"}, {"iss": p.url + "/other"}, {"nonce": "another"}, {"email_verified": false},
		{"exp": time.Now().Add(-time.Hour).Unix()},
	} {
		c.get(p.authorize(c, p.key, wrong)).expect(http.StatusUnauthorized)
	}
	c.get(p.authorize(c, must(rsa.GenerateKey(rand.Reader, 2048)), nil)).expect(http.StatusUnauthorized, "not valid")
	s.stranger().get(p.authorize(c, p.key, nil)).expect(http.StatusUnauthorized, "not begun in this browser")
	if users := must(s.accounts.Users(s.admin)); len(users) > 0 {
		t.Fatalf("a refused sign-in made the user %s", users[0].Name)
	}

	callback := p.authorize(c, p.key, nil)
	c.get(callback).expect(http.StatusSeeOther)
	c.get("/account").expect(http.StatusOK, "Viewer")
	c.get(callback).expect(http.StatusUnauthorized)
}

func TestOIDCWithAThinToken(t *testing.T) {
	p := startProvider(t)
	s := p.site(t, auth.Viewer)
	for name, c := range map[string]struct {
		token, userInfo claims
		// admitted is the user who is signed in, and refusal what is shown otherwise.
		admitted, refusal string
	}{
		"Okta":           {userInfo: claims{"email": "Okta@example.com", "email_verified": true}, admitted: "okta@example.com"},
		"no address":     {token: claims{"email": nil}, userInfo: claims{"email": "a@example.com", "email_verified": "true"}, admitted: "a@example.com"},
		"Entra":          {token: claims{"email": "entra@example.com", "xms_edov": true}, admitted: "entra@example.com"},
		"Entra, as text": {token: claims{"email": "b@example.com", "xms_edov": "1"}, admitted: "b@example.com"},

		"a bare address":       {userInfo: claims{"email": "c@example.com"}, refusal: "xms_edov"},
		"an unverified domain": {token: claims{"xms_edov": false}, refusal: "xms_edov"},
		"another subject":      {userInfo: claims{"sub": "other", "email": "d@example.com", "email_verified": true}, refusal: "someone else"},
		"UserInfo is down":     {refusal: "UserInfo endpoint failed"},
		"an explicit false": {
			token:    claims{"email_verified": false, "xms_edov": true},
			userInfo: claims{"email": "e@example.com", "email_verified": true}, refusal: "no verified e-mail",
		},
	} {
		t.Log(name)
		token, info := claims{"sub": name, "email_verified": nil}, claims{"sub": name}
		maps.Copy(token, c.token)
		maps.Copy(info, c.userInfo)
		if p.userInfo.Store(nil); c.userInfo != nil {
			p.userInfo.Store(&info)
		}
		browser := s.stranger()
		answer := browser.get(p.authorize(browser, p.key, token))
		if c.refusal != "" {
			answer.expect(http.StatusUnauthorized, c.refusal)
			continue
		}
		browser.get("/account").expect(http.StatusOK, c.admitted)
	}

	// Whoever is known by their subject does not depend on UserInfo.
	p.userInfo.Store(nil)
	known := s.stranger()
	known.get(p.authorize(known, p.key, claims{"sub": "Okta", "email_verified": nil})).expect(http.StatusSeeOther)
	known.get("/account").expect(http.StatusOK, "okta@example.com")
}
