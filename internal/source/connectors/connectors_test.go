package connectors_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/conformance/verifytest"
	"github.com/assay-dq/assay/internal/source/connectors"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestEachExampleLeadsToItsConnector(t *testing.T) {
	for _, connector := range connectors.All() {
		found, err := connectors.All().ForTarget(connector.Example)
		st.Must(t, err)
		st.Equal(t, found.Name, connector.Name)
	}
}

func TestAnIdentityHoldsNoSecret(t *testing.T) {
	for _, connector := range connectors.All() {
		if connector.Name == "files" {
			continue // its example is a path that need not exist
		}
		settings, err := connector.Parse(connector.Example)
		st.Must(t, err)
		identity := connector.Describe(settings)
		for _, setting := range connector.Settings {
			soundsSecret := slices.ContainsFunc([]string{"password", "secret", "token", "_key"}, func(word string) bool {
				return strings.HasSuffix(setting.Name, word)
			})
			if soundsSecret && !setting.Secret {
				t.Errorf("%s: %s is not marked secret", connector.Name, setting.Name)
			}
			if setting.Secret {
				settings[setting.Name] = "hunter"
			}
		}
		st.Equal(t, connector.Describe(settings), identity)
	}
}

func TestYourOwnServerConforms(t *testing.T) {
	target := os.Getenv("ASSAY_TEST_VERIFY_URL")
	if target == "" {
		t.Skip("ASSAY_TEST_VERIFY_URL names no server")
	}
	connector, err := connectors.All().ForTarget(target)
	st.Must(t, err)
	verifytest.Conforms(t, connector, target)
}
