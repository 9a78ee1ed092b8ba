package sqlsource_test

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/schema"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

func TestADottedNameNeverHidesAnotherTable(t *testing.T) {
	listing, err := sqlsource.NewListing(sqlsource.Schemas{Usual: []string{"main", "a"}, Default: "main"}, nil)
	st.Must(t, err)
	for _, name := range []sqlsource.Name{{Schema: "main", Table: "a.b"}, {Schema: "a", Table: "b"}, {Schema: "main", Table: "a.c"}} {
		listing.AddTable(name, schema.Container{})
	}
	paths := map[string][]string{}
	for _, c := range listing.Containers() {
		paths[c.Name] = c.Path
	}
	st.Equal(t, paths, map[string][]string{"main.a.b": {"main", "a.b"}, "a.b": {"a", "b"}, "a.c": {"main", "a.c"}})
}
