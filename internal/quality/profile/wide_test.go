package profile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestAWideContainerTakesFewReads(t *testing.T) {
	const fields = 250
	for _, rows := range []int{2000, 9000} {
		var text strings.Builder
		for column := range fields {
			fmt.Fprintf(&text, "c%d,", column)
		}
		text.WriteString("id\n")
		for row := range rows {
			for column := range fields {
				fmt.Fprintf(&text, "%d,", row%(1000+column))
			}
			fmt.Fprintln(&text, row)
		}
		dir := t.TempDir()
		sourcetest.Must(t, os.WriteFile(filepath.Join(dir, "t.csv"), []byte(text.String()), 0o600))
		d := profiletest.Open(t, files.Connector, dir)
		p := d.Profile("t").Profile
		sourcetest.Equal(t, field(t, p, "id").Distinct, int64(rows))
		first := field(t, p, "c0")
		exact := !first.IsApproximate(profile.Distinct)
		if d.Queries > 5 || exact != (rows == 2000) || exact && first.Distinct != 1000 || first.Distinct < 800 || first.Distinct > 1400 {
			t.Errorf("%d rows took %d queries, and c0 has %d distinct values (exact: %v)", rows, d.Queries, first.Distinct, exact)
		}
	}
}
