package connection

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

func TestADatabaseFileAddedAsLocalFilesIsReadAsADatabase(t *testing.T) {
	opener := Opener{Sources: source.Registry{
		{Name: "files"},
		{Name: "sqlite", TakesPath: func(path string) bool { return strings.HasSuffix(path, ".db") }},
	}}
	for target, want := range map[string]string{"/data/app.db": "sqlite", "/data/orders.csv": "files"} {
		if got, err := opener.connectorOf(store.Datastore{Connector: "files", Target: target}); err != nil || got.Name != want {
			t.Errorf("%s is read by %q (%v), want %q", target, got.Name, err, want)
		}
	}
}
