package mask_test

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
)

func TestAFolderWithAPartOfAMaskedValueIsMasked(t *testing.T) {
	const path = "t/data/name_trunc=Zeb/region=north/a.parquet"
	digest := func(string) string { return strings.Repeat("0", 64) }
	got := mask.New(mask.Policy{Masked: []string{"name"}}).Folders([]schema.File{{Path: path}}, digest).Mask(path)
	if strings.Contains(got, "Zeb") || !strings.Contains(got, "region=north") {
		t.Errorf("got %s, want only the name masked", got)
	}
}
