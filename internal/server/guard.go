package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/lineage"
)

// Limits on a request. The body's leaves room for a large checks file.
const (
	maxHeaderBytes = 256 << 10
	maxBodyBytes   = 8 << 20
)

// contentPolicy allows the server's own files and nothing else: no inline script or style, and no other host.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard refuses what no route should see, and sets the headers that every response carries.
func guard(address *url.URL, allowedHosts []string, next http.Handler) http.Handler {
	names := []string{"localhost", hostName(address.Host)}
	for _, host := range allowedHosts {
		names = append(names, hostName(host))
	}
	origins := http.NewCrossOriginProtection()
	_ = origins.AddTrustedOrigin(address.String()) // it is a scheme and a host, so it is valid
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header(), address.Scheme == "https")
		// A page elsewhere can point its own name at this server, but it cannot own an IP address.
		name := hostName(r.Host)
		_, notAnAddress := netip.ParseAddr(name)
		switch {
		case notAnAddress != nil && !slices.Contains(names, name):
			detail := fmt.Sprintf("this server does not answer to the name %q; "+
				"start it with --public-url or --allow-host", name)
			writeProblem(w, http.StatusMisdirectedRequest, detail)
		case origins.Check(r) != nil:
			writeProblem(w, http.StatusForbidden, "a page of another site may not send this request")
		case r.ContentLength > bodyLimit(r):
			detail := fmt.Sprintf("the request is larger than %d MiB", bodyLimit(r)>>20)
			writeProblem(w, http.StatusRequestEntityTooLarge, detail)
		default:
			r.Body = http.MaxBytesReader(w, r.Body, bodyLimit(r))
			next.ServeHTTP(w, r)
		}
	})
}

func hostName(host string) string { return strings.ToLower((&url.URL{Host: host}).Hostname()) }

func setSecurityHeaders(header http.Header, encrypted bool) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if encrypted {
		header.Set("Strict-Transport-Security", "max-age=31536000")
	}
}

// requireToken lets through only requests with a valid bearer token. A session's cookie never counts here.
func requireToken(accounts *auth.Accounts, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			challenge(w, "this needs an API token; send the header \"Authorization: Bearer TOKEN\", "+
				"and make one with `assay token create NAME`")
			return
		}
		p, err := accounts.ByToken(r.Context(), strings.TrimSpace(secret))
		switch {
		case problem.Is(err, problem.Unauthenticated):
			challenge(w, err.Error())
		case err != nil:
			writeProblem(w, http.StatusServiceUnavailable, stateUnreadable)
		default:
			next.ServeHTTP(w, r.WithContext(auth.WithPrincipal(r.Context(), p)))
		}
	})
}

// stateUnreadable is all that an unauthenticated caller is told about a failure of the state.
const stateUnreadable = "the state cannot be read"

func challenge(w http.ResponseWriter, detail string) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="assay"`)
	writeProblem(w, http.StatusUnauthorized, detail)
}

// writeProblem answers with an RFC 9457 problem, as the API does.
func writeProblem(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct { // fails only when the client has gone
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}{http.StatusText(status), status, detail})
}

// bodyLimit is the size of the largest body that a request may have.
func bodyLimit(r *http.Request) int64 {
	if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/lineage") {
		return lineage.MaxManifestBytes
	}
	return maxBodyBytes
}
