//go:build unix

package cli_test

import (
	"os"
	"strings"
	"testing"
)

// TestPipelines types the recipes of the page that stand on their own.
func TestPipelines(t *testing.T) {
	page, err := os.ReadFile("../../docs/pipelines.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, heading := range []string{"A loader with a quarantine", "A diff on a pull request"} {
		t.Run(heading, func(t *testing.T) {
			t.Parallel()
			_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
			section, _, _ = strings.Cut(section, "\n## ")
			startShell(t).follow(section, func(string) {})
		})
	}
}
