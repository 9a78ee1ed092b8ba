package trino_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/trino"
	"github.com/assay-dq/assay/internal/testengine"
)

func annsToken(lasts time.Duration) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"HS256"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":"ann","exp":%d}`, time.Now().Add(lasts).Unix()))
	mac := hmac.New(sha256.New, []byte(testengine.TrinoTokenKey))
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

func TestSigningIn(t *testing.T) {
	guard := testengine.GuardedTrino(t)
	db, _ := newSchema(t, "memory", "CREATE TABLE open AS SELECT 1 AS n", "CREATE TABLE closed AS SELECT 1 AS n")
	var name string
	st.Must(t, db.QueryRow("SELECT current_schema").Scan(&name))
	plain, err := url.Parse(testengine.Trino(t))
	st.Must(t, err)
	target := strings.NewReplacer(
		"PASSWORD", url.User(testengine.TrinoPassword).String(), "TOKEN", annsToken(time.Hour), "EXPIRED", annsToken(-time.Hour),
		"TLS", guard.Address, "PLAIN", plain.Host, "PEM", guard.Certificate, "SCHEMA", name).Replace

	for _, way := range []string{
		"ann:PASSWORD@TLS/memory/SCHEMA?sslrootcert=PEM",
		"TLS/memory/SCHEMA?sslrootcert=PEM&token=TOKEN",
		"TLS/memory/SCHEMA?sslrootcert=PEM&sslcert=PEM&sslkey=PEM",
	} {
		s := st.Open(t, trino.Connector, "trino://"+target(way), source.Env{})
		listed := st.List(t, s)
		st.ReadContainer(t, s, listed["open"]).Want(t, "ann", st.Native("current_user"))
		_, err := st.ReadContainer(t, s, listed["closed"]).Select(t.Context(), st.Count())
		st.WantProblem(t, err, problem.Forbidden, "Cannot select from table", "closed")
	}

	for way, want := range map[string]struct {
		code  problem.Code
		words string
	}{
		"ann:hunter2@TLS/memory?sslrootcert=PEM":     {problem.Unauthenticated, "Invalid credentials"},
		"ann@TLS/memory?sslrootcert=PEM":             {problem.Unauthenticated, "sign-in was refused"},
		"TLS/memory?sslrootcert=PEM&token=EXPIRED":   {problem.Unauthenticated, "expired"},
		"bob@TLS/memory?sslrootcert=PEM&token=TOKEN": {problem.Forbidden, "leave the user out"},
		"bob:PASSWORD@TLS/iceberg?sslrootcert=PEM":   {problem.Forbidden, "catalog iceberg"},
		"ann:PASSWORD@TLS/memory":                    {problem.Unavailable, "not trusted"},
		"ann@TLS/memory":                             {problem.Unavailable, "sslmode=verify-full"},
		"ann:PASSWORD@PLAIN/memory":                  {problem.Unavailable, "does not speak TLS"},
	} {
		t.Run(way, func(t *testing.T) {
			_, err := st.Connect(t.Context(), trino.Connector, "trino://"+target(way), source.Env{})
			st.WantProblem(t, err, want.code, want.words)
			if text := err.Error(); strings.Contains(text, "hunter2") || strings.Contains(text, "eyJ") || strings.Contains(text, "for tests") {
				t.Errorf("%q holds a secret", text)
			}
		})
	}
}
