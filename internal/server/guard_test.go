package server

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/auth"
)

func TestOnlyKnownHostNamesAreAnswered(t *testing.T) {
	c := startSite(t, Options{PublicURL: "http://assay.test:8080/", AllowedHosts: []string{"Inner.test"}}).stranger()
	for _, host := range []string{"localhost:8470", "127.0.0.1", "[::1]:8470", "assay.test", "INNER.test:443"} {
		c.with("Host", host).get("/healthz").expect(http.StatusOK)
	}
	for _, host := range []string{"other.test", "localhost.other.test", "127.0.0.1.other.test:8470"} {
		c.with("Host", host).get("/sign-in").expect(http.StatusMisdirectedRequest, "--allow-host")
	}
}

func TestAnotherSiteCannotUseASession(t *testing.T) {
	s := startSite(t, Options{})
	c, tag := s.userClient("editor", auth.Editor), url.Values{"name": {"nightly"}}
	c.with("Sec-Fetch-Site", "cross-site").post("/tags", tag).expect(http.StatusForbidden)
	c.with("Sec-Fetch-Site", "same-site").post("/tags", tag).expect(http.StatusForbidden)
	c.with("Origin", "http://other.test").post("/tags", tag).expect(http.StatusForbidden)
	c.get("/api/v1/tags").expect(http.StatusUnauthorized)
	if tags := must(s.Tags.List(s.admin)); len(tags) > 0 {
		t.Fatal("a refused request made a tag")
	}
	c.with("Origin", s.url).post("/tags", tag).expect(http.StatusSeeOther)
}

func TestSignInLeadsOnlyToOwnPagesAndIsLimited(t *testing.T) {
	s := startSite(t, Options{})
	must(s.accounts.AddUser(s.admin, auth.NewUser{Name: "viewer", Password: password}))
	for next, want := range map[string]string{
		"/checks?q=a": "/checks?q=a", "//other.test": "/", `/\other.test`: "/", "http://other.test": "/", "/\t/other.test": "/", "": "/",
	} {
		signedIn := s.stranger().post("/sign-in", url.Values{"name": {"viewer"}, "password": {password}, "next": {next}})
		if got := signedIn.expect(http.StatusSeeOther).header.Get("Location"); got != want {
			t.Errorf("next=%q leads to %q, want %q", next, got, want)
		}
		if cookie := signedIn.header.Get("Set-Cookie"); !strings.Contains(cookie, "HttpOnly; SameSite=Lax") {
			t.Errorf("the cookie is %q", cookie)
		}
	}
	guess := url.Values{"name": {"viewer"}, "password": {"a wrong guess"}}
	for range 8 {
		s.stranger().post("/sign-in", guess).expect(http.StatusUnauthorized, "is wrong")
	}
	s.stranger().post("/sign-in", guess).expect(http.StatusTooManyRequests, "try again in")
}

func TestAnOversizedRequestIsRefused(t *testing.T) {
	c := startSite(t, Options{}).tokenClient(auth.NewToken{Role: auth.Admin, Name: "ci"}).with("Expect", "100-continue")
	// By default the body follows after a second, and the closed connection may then hide the answer.
	c.Transport = &http.Transport{ExpectContinueTimeout: patience}
	c.send(http.MethodPost, "/api/v1/tags", "application/json", strings.Repeat(" ", maxBodyBytes+1)).expect(http.StatusRequestEntityTooLarge)
}

func TestARequestInFlightOutlastsTheStop(t *testing.T) {
	s := startSite(t, Options{})
	address, body := strings.TrimPrefix(s.url, "http://"), `{"name": "nightly"}`
	connection := must(net.Dial("tcp", address))
	defer connection.Close()
	answers := bufio.NewReader(connection)
	nextStatus := func() int {
		response, err := http.ReadResponse(answers, nil)
		s.ok(err)
		defer response.Body.Close()
		return response.StatusCode
	}
	fmt.Fprintf(connection, "POST /api/v1/tags HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
		must(s.accounts.CreateToken(s.admin, auth.NewToken{Role: auth.Admin, Name: "ci"})), len(body))
	if status := nextStatus(); status != http.StatusContinue {
		t.Fatalf("the server did not wait for the body: status %d", status)
	}

	go s.stop()
	for probe, err := net.Dial("tcp", address); err == nil; probe, err = net.Dial("tcp", address) {
		probe.Close()
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Fprint(connection, body)
	if status := nextStatus(); status != http.StatusCreated {
		t.Errorf("after the stop began, the request got status %d", status)
	}
}

func TestTLSFromFiles(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // lends its certificate for loopback, and a client that trusts it
	defer donor.Close()
	pair, folder := donor.TLS.Certificates[0], t.TempDir()
	write := func(name, kind string, der []byte) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	s := startSite(t, Options{
		TLSCert: write("cert.pem", "CERTIFICATE", pair.Certificate[0]),
		TLSKey:  write("key.pem", "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))),
	})
	c := s.stranger()
	c.Transport = donor.Client().Transport
	header := c.get(s.signInLink("viewer", auth.Viewer)).expect(http.StatusSeeOther).header
	if !strings.HasPrefix(s.url, "https:") || !strings.Contains(header.Get("Set-Cookie"), "Secure") || header.Get("Strict-Transport-Security") == "" {
		t.Errorf("%s answers with %v", s.url, header)
	}
}

func TestBadOptionsAreRefusedBeforeListening(t *testing.T) {
	for want, options := range map[string]Options{
		"--tls-key":       {TLSCert: "cert.pem"},
		"cannot load":     {TLSCert: "absent.pem", TLSKey: "absent.pem"},
		"with no path":    {PublicURL: "https://assay.test/under"},
		"a scheme":        {PublicURL: "assay.test"},
		"and a client id": {OIDC: &auth.OIDC{Issuer: "http://127.0.0.1"}},
	} {
		if _, err := Listen(options, Parts{}); !problem.Is(err, problem.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want it to say %q", options, err, want)
		}
	}
}

func TestMetricsShowOnlyWhatTheTokenMayView(t *testing.T) {
	s := startSite(t, Options{})
	rows := map[string]string{"orders.csv": "id\n1\n-2\n"}
	sales := s.addFolder("sales", rows)
	s.addFolder("payroll", rows)
	s.addCheck(s.containerID(sales, "orders"), "", `{"rule": "positive", "field": "id"}`)
	s.addCheck(s.containerID(sales, "orders"), "", `{"rule": "not_null", "field": "id"}`)
	s.run(sales, operation.Settings{Profile: operation.ProfileOff})

	s.stranger().get("/metrics").expect(http.StatusUnauthorized)
	body := s.tokenClient(auth.NewToken{Name: "prometheus", Role: auth.Viewer, DatastoreID: sales.ID}).get("/metrics").expect(http.StatusOK,
		`assay_quality_score{datastore="sales"} 50`, `assay_checks{datastore="sales",outcome="fail"} 1`,
		`assay_open_anomalies{datastore="sales"} 1`, "assay_http_request_duration_seconds_count", "go_goroutines").body
	if strings.Contains(body, "payroll") {
		t.Error("the metrics name a datastore that the token may not view")
	}
}

func TestTheLogNamesWhoAskedAndHoldsNoSecret(t *testing.T) {
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	s := startSite(t, Options{Log: slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	link, c := s.signInLink("viewer", auth.Viewer), s.tokenClient(auth.NewToken{Role: auth.Admin, Name: "ci"})
	c.get(link).expect(http.StatusSeeOther)
	c.get("/api/v1/datastores").expect(http.StatusOK)
	s.stop()

	written := string(must(os.ReadFile(log.Name())))
	for text, want := range map[string]bool{
		`"path":"/api/v1/datastores","status":200`: true, `"actor":"token:ci"`: true, `"msg":"stopped"`: true,
		strings.TrimPrefix(link, auth.DirectPath): false, strings.TrimPrefix(c.header.Get("Authorization"), "Bearer "): false,
	} {
		if strings.Contains(written, text) != want {
			t.Errorf("that the log holds %s should be %v:\n%s", text, want, written)
		}
	}
}
