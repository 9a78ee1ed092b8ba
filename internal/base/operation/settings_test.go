package operation_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/operation"
)

func resolve(t *testing.T, text string) (operation.Settings, error) {
	t.Helper()
	var settings operation.Settings
	if err := json.Unmarshal([]byte(text), &settings); err != nil {
		t.Fatal(err)
	}
	return settings.Resolve()
}

func TestSettingsResolveToTheirCommandLine(t *testing.T) {
	for text, want := range map[string]string{
		`{}`: "assay scan shop",
		`{"categories": ["metadata", "data-integrity"], "examples": 10, "profile": "smart"}`:               "assay scan shop",
		`{"categories": ["metadata"], "incremental": true, "since": "7", "limit": 5, "profile": "full"}`:   "assay scan shop --category metadata",
		`{"tables": ["Line Items", "it's; $(rm)"], "examples": 0, "no_auto_resolve": true}`:                `assay scan shop --table 'Line Items' --table 'it'\''s; $(rm)' --examples 0 --no-auto-resolve`,
		`{"tags": ["a"], "checks": ["t:c"], "incremental": true, "since": "2026-01-01", "profile": "off"}`: "assay scan shop --tag a --check t:c --incremental --since 2026-01-01 --profile off",
		`{"checks_files": [{"id": "c", "path": "c.yaml"}], "vars": {"b": "2", "a": "1"}}`:                  "assay scan shop --checks c.yaml --var a=1 --var b=2",
		`{"type": "profile", "refresh_stale": true, "infer": "basic"}`:                                     "assay profile shop --smart --refresh-stale --infer basic",
		`{"type": "sync", "include": ["o*"]}`:                                                              "assay sync shop --include 'o*'",
	} {
		settings, err := resolve(t, text)
		if got := settings.CommandLine("shop"); err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", text, got, err, want)
		}
		if again, err := settings.Resolve(); err != nil || !reflect.DeepEqual(again, settings) {
			t.Errorf("%s: resolving again gives %+v and %v", text, again, err)
		}
	}
}

func TestSettingsThatContradictThemselvesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"tables": ["t"], "tags": ["g"]}`:          "exclude each other",
		`{"select": "specific"}`:                    "no table is picked",
		`{"select": "tag"}`:                         "no tag is picked",
		`{"select": "all", "tables": ["t"]}`:        "takes no list",
		`{"categories": []}`:                        "no category is picked",
		`{"categories": ["metdata"]}`:               `did you mean "metadata"`,
		`{"checks": []}`:                            "no check is picked",
		`{"since": "1"}`:                            "only for an incremental scan",
		`{"limit": -1}`:                             "record limit",
		`{"examples": -1}`:                          "--examples is -1",
		`{"profile": "off", "refresh_stale": true}`: "profiling off",
		`{"infer": "thorogh"}`:                      `did you mean "thorough"`,
		`{"include": ["[a"]}`:                       "not a valid glob",
		`{"fields": ["f"]}`:                         "only a profile",
	} {
		if _, err := resolve(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}
