package checkbook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/store"
)

// Active gives the checks that are neither drafts nor archived.
func Active(checks []store.Check) []store.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(check store.Check) bool {
		return check.Status != store.CheckActive
	})
}

// ByID indexes checks by their ids.
func ByID(checks []store.Check) map[int64]store.Check {
	byID := make(map[int64]store.Check, len(checks))
	for _, check := range checks {
		byID[check.ID] = check
	}
	return byID
}

// MakeAuthored turns an inferred check into one that a person answers for.
func MakeAuthored(check *store.Check) {
	check.Origin, check.Evidence, check.Confidence, check.Grade = store.Authored, "", 0, ""
}

// AsWritten is an authored check's rule without the values that accepting copied into it.
// It is nil for one that began as inferred.
func AsWritten(check store.Check) *rule.Spec {
	switch copied := check.Copied; {
	case copied == nil:
		return &check.Spec
	case copied.Written == nil:
		return nil
	default:
		return new(infer.Unlearn(check.Spec, copied.Learned, *copied.Written))
	}
}

// specMembers gives a spec's members as they are stored, by name.
func specMembers(spec rule.Spec) (members map[string]json.RawMessage) {
	encoded, _ := json.Marshal(spec) // a spec always marshals, to an object
	_ = json.Unmarshal(encoded, &members)
	return members
}

// DiffSpecs says how b differs from a, each as "max: 10 -> 20".
func DiffSpecs(a, b rule.Spec) (differences []string) {
	before, after := specMembers(a), specMembers(b)
	for name := range before {
		if after[name] == nil {
			differences = append(differences, fmt.Sprintf("%s: %s -> none", name, before[name]))
		}
	}
	for name, now := range after {
		if was := cmp.Or(string(before[name]), "none"); was != string(now) {
			differences = append(differences, fmt.Sprintf("%s: %s -> %s", name, was, now))
		}
	}
	// JSON escapes these for HTML, which makes a filter hard to read.
	unescape := strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
	for i, difference := range differences {
		differences[i] = unescape.Replace(difference)
	}
	slices.Sort(differences)
	return differences
}

// SameSpec reports whether two rules are stored alike.
func SameSpec(a, b rule.Spec) bool { return len(DiffSpecs(a, b)) == 0 }
