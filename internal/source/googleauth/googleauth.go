// Package googleauth finds credentials for Google Cloud. Unlike Google's own libraries, it never probes for a
// metadata server.
package googleauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// Tokens signs in as the machine's service account if asked to, else with a key from a setting, else with the
// application's default credentials in their file. Tokens are renewed under ctx.
func Tokens(ctx context.Context, givenKey string, asInstance bool, scope string) (oauth2.TokenSource, error) {
	if asInstance {
		return google.ComputeTokenSource("", scope), nil
	}
	// A key from a setting must be a service account's: other kinds can name files to read and programs to run.
	key, kind := []byte(givenKey), struct{ Type google.CredentialsType }{google.ServiceAccount}
	if len(key) == 0 {
		home, _ := os.UserHomeDir()
		configDir := cmp.Or(os.Getenv("CLOUDSDK_CONFIG"), filepath.Join(home, ".config", "gcloud"))
		login := filepath.Join(configDir, "application_default_credentials.json")
		var err error
		if key, err = os.ReadFile(cmp.Or(os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"), login)); err != nil {
			return nil, errors.New("no credentials were found")
		}
		_ = json.Unmarshal(key, &kind) // a file that is no JSON is refused below
	}
	found, err := google.CredentialsFromJSONWithType(ctx, key, kind.Type, scope)
	if err != nil {
		return nil, errors.New("the key is not a JSON key as Google gives them")
	}
	return found.TokenSource, nil
}
