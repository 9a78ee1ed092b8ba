package testengine

import (
	"flag"
	"strconv"
	"testing"
)

func TestShortSkipsEveryServerEvenInCI(t *testing.T) {
	setShort := func(short bool) {
		if err := flag.Set("test.short", strconv.FormatBool(short)); err != nil {
			t.Fatal(err)
		}
	}
	defer setShort(testing.Short())
	setShort(true)
	t.Setenv("CI", "true")
	t.Setenv(EnginePostgres.Variable(), "postgres://never-reached.invalid")
	for name, need := range map[string]func(testing.TB){
		"a server from the environment": func(t testing.TB) { startOnce(EnginePostgres)(t) },
		"a private server":              func(t testing.TB) { PrivatePostgres(t) },
		"an object store":               func(t testing.TB) { SeaweedFS(t) },
		"the browser":                   func(t testing.TB) { RequireProgram(t, browser) },
		"a tool that is not installed":  func(t testing.TB) { Require(t, "a tool", ErrNotInstalled) },
	} {
		t.Run(name, func(t *testing.T) {
			need(t)
			t.Error("it was not skipped")
		})
	}
}
