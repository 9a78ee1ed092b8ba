package source_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestForTarget(t *testing.T) {
	registry := source.Registry{{Name: "postgres", Schemes: []string{"postgres", "postgresql"}}, {Name: "files"}}
	for target, want := range map[string]string{
		"PostgreSQL://db/shop": "postgres", "data/orders.csv": "files", `C:\data`: "files", "./odd://name": "files",
	} {
		connector, err := registry.ForTarget(target)
		st.Must(t, err)
		st.Equal(t, connector.Name, want)
	}
	_, err := registry.ForTarget("postgress://ann:hunter@db")
	st.WantProblem(t, err, problem.Invalid, "ann:***@db", `did you mean "postgres"`)
	_, err = registry.ForTarget("jdbc:postgresql://db/shop")
	st.WantProblem(t, err, problem.Invalid, "postgresql://user@host")
	_, err = registry.Lookup("file")
	st.WantProblem(t, err, problem.Invalid, `did you mean "files"`)
}

func TestRedact(t *testing.T) {
	for target, want := range map[string]string{
		"postgres://ann@db:5432/shop":             "postgres://ann@db:5432/shop",
		"postgres://ann:a@b#c/d@db:5432/shop":     "postgres://ann:***@db:5432/shop",
		"postgres://db:5432/x?password=a@b&x=1":   "postgres://db:***&x=1",
		"sqlserver://db?client_secret=s&Token=t":  "sqlserver://db?client_secret=***&Token=***",
		"host=db password='a b' dbname=shop":      "host=db password=*** dbname=shop",
		"ann:hunter@tcp(db:3306)/shop":            "ann:***@tcp(db:3306)/shop",
		"postgres://ann:hunter&key=2@db:5432/one": "postgres://ann:***",
		"data/orders.csv":                         "data/orders.csv",
	} {
		st.Equal(t, source.Redact(target), want)
	}
}

func TestSecretSettings(t *testing.T) {
	connector := source.Connector{Settings: []source.Setting{{Name: "host"}, {Name: "password", Secret: true}}}
	settings := source.Settings{"host": "db", "password": "a b@"}
	public, secret := connector.Split(settings)
	st.Equal(t, public, source.Settings{"host": "db"})
	st.Equal(t, public.With(secret), settings)
	st.Equal(t, connector.Scrub("db: a b@ or a+b%40", settings), "db: *** or ***")
}
