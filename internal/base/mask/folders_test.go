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
	got := mask.New(mask.Policy{Masked: []string{"name"}}).Folders([]schema.File{{Path: path}}, nil, digest).Mask(path)
	if strings.Contains(got, "Zeb") || !strings.Contains(got, "region=north") {
		t.Errorf("got %s, want only the name masked", got)
	}
}

func TestAFolderIsMaskedWithTheFieldThatItsKeyStandsFor(t *testing.T) {
	const path = "t/patient=Zeb/area=north/dropped=Quinn/card=4111+1111+1111+1111/a.parquet"
	fields := map[string][]string{"patient": {"who.name"}, "area": {"region"}, "dropped": nil}
	digest := func(string) string { return strings.Repeat("0", 64) }
	for masked, want := range map[string]string{
		"who":    "t/patient=Aaa/area=north/dropped=Aaaaa/card=9999+9999+9999+9999/a.parquet",
		"region": "t/patient=Zeb/area=aaaaa/dropped=Aaaaa/card=9999+9999+9999+9999/a.parquet",
		"":       "t/patient=Zeb/area=north/dropped=Quinn/card=9999+9999+9999+9999/a.parquet",
	} {
		folders := mask.New(mask.Policy{Masked: strings.Fields(masked)}).Folders([]schema.File{{Path: path}}, fields, digest)
		if got := strings.ReplaceAll(folders.Mask(path), "~bbbbbbbbbb", ""); got != want {
			t.Errorf("with %q masked: got %s, want %s", masked, got, want)
		}
	}
}
