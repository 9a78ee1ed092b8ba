package postgres_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/postgres"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/testengine"
)

func TestOneDatabaseHasOneIdentity(t *testing.T) {
	for _, name := range []string{"PGPORT", "PGDATABASE", "PGSERVICE"} {
		t.Setenv(name, "")
	}
	t.Setenv("PGUSER", "ann")
	for target, want := range map[string]string{
		"postgres://ann@db/shop":                                  "postgres://ann@db:5432/shop",
		" PostgreSQL://ann:p%40ss@DB:5432/shop/?sslmode=require ": "postgres://ann@db:5432/shop",
		"postgres://db/shop?password=a+b":                         "postgres://ann@db:5432/shop",
		"postgres://bob@[::1]":                                    "postgres://bob@[::1]:5432/bob",
		"postgres://db/my%20shop?schema=a,b":                      "postgres://ann@db:5432/my%20shop?schema=a%2Cb",
		"postgres:///shop?host=/run/pg":                           "postgres://ann@/shop?host=%2Frun%2Fpg&port=5432",
	} {
		for _, spelling := range []string{target, want} {
			settings, err := postgres.Connector.Parse(spelling)
			st.Must(t, err)
			st.Equal(t, postgres.Connector.Describe(settings), want)
		}
	}
}

func TestBadTargetsNeverShowThePassword(t *testing.T) {
	for target, word := range map[string]string{
		"postgres://ann:12#hunter@db/shop":             "percent-encode",
		"postgres://ann:12/hunter@db/shop":             "percent-encode",
		"postgres://ann:12?hunter@db/shop":             "percent-encode",
		"postgres://ann:hunter%zz@db/shop":             "percent-encode",
		"postgres://ann:hunter@db:port/shop":           "not a valid URL",
		"postgres://ann:hunter@db:99999/shop":          "65535",
		"postgres://ann:hunter@db/shop?database=other": "twice",
		"postgres://ann:hunter@db/shop/orders":         "--table",
		"postgres://ann:hunter@db:1/shop?sslmod=off":   `did you mean "sslmode"`,
		"postgres://ann:hunter@db:1/shop?sslmode=off":  "disable",
		"postgres://ann:hunter@db/shop?sslmode=off":    "sslmode",
		"postgres://db/shop?password=hunter%zz":        "percent-encode",
	} {
		_, err := postgres.Connector.Parse(target)
		st.WantProblem(t, err, problem.Invalid, word)
		if strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q shows the password", err)
		}
	}
}

func TestSigningIn(t *testing.T) {
	const password = `p@$$%41#/+ x`
	db := testengine.Postgres(t)
	user, target := db.User(t, password)
	variant := func(change func(*url.URL)) string {
		address, err := url.Parse(target)
		st.Must(t, err)
		change(address)
		return address.String()
	}
	bare := variant(func(u *url.URL) { u.User = url.User(user) })
	file := func(t *testing.T, content string) string {
		path := filepath.Join(t.TempDir(), "secret")
		st.Must(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	t.Run("URL", func(t *testing.T) { open(t, target) })
	t.Run("file", func(t *testing.T) { open(t, bare+"&password_file="+file(t, password+"\r\n")) })
	t.Run("PGPASSWORD", func(t *testing.T) {
		t.Setenv("PGPASSWORD", password)
		open(t, bare)
	})
	t.Run("pgpass", func(t *testing.T) {
		t.Setenv("PGPASSFILE", file(t, fmt.Sprintf("127.0.0.1:*:%s:%s:%s\n", db.Name, user, password)))
		open(t, bare)
	})

	closedPort, err := testengine.FreePort()
	st.Must(t, err)
	for _, c := range []struct {
		change func(*url.URL)
		code   problem.Code
		word   string
	}{
		{func(u *url.URL) { u.User = url.UserPassword(user, "p@$$ed") }, problem.Unauthenticated, "PGPASSWORD"},
		{func(u *url.URL) { u.User = url.User(user) }, problem.Unauthenticated, "PGPASSWORD"},
		{func(u *url.URL) { u.Path = "/nowhere" }, problem.NotFound, `"nowhere" does not exist`},
		{func(u *url.URL) { u.Host = fmt.Sprint("127.0.0.1:", closedPort) }, problem.Unavailable, "refused"},
		{func(u *url.URL) { u.RawQuery = "password_file=/no/such/file" }, problem.Invalid, "password_file"},
	} {
		_, err := st.Connect(t.Context(), postgres.Connector, variant(func(u *url.URL) {
			if c.change(u); c.code == problem.Invalid {
				u.User = url.User(user)
			}
		}), source.Env{})
		st.WantProblem(t, err, c.code, c.word)
		if strings.Contains(err.Error(), "$$") {
			t.Errorf("%q shows the password", err)
		}
	}
}
