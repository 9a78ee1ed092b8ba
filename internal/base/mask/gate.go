// Package mask is the one gate between what a source returns and everything that is stored or shown.
package mask

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Policy says which fields of a container are masked.
type Policy struct {
	// All masks every field, as for a sensitive datastore or container.
	All    bool
	Masked []string
	// Unmasked fields are shown even where they hold personal data. All and Masked win over it.
	Unmasked []string
	// Indirect means that the container may be computed from another's masked fields, which its errors can quote.
	Indirect bool
}

// Gate masks the values of one container. A nil Gate masks no whole field, but like any other it hides e-mail
// addresses, card numbers and SSNs wherever they occur.
type Gate struct {
	policy   Policy
	recorder *Recorder
}

// New makes the gate of a policy.
func New(policy Policy) *Gate { return &Gate{policy: policy} }

// Recording returns a gate that tells the recorder each value of a masked field that passes it.
func (g *Gate) Recording(recorder *Recorder) *Gate { return &Gate{g.rules(), recorder} }

func (g *Gate) withPolicy(policy Policy) *Gate {
	if g == nil {
		return New(policy)
	}
	return &Gate{policy, g.recorder}
}

func (g *Gate) rules() Policy {
	if g == nil {
		return Policy{}
	}
	return g.policy
}

// String spells the gate's policy: two gates that spell alike mask alike.
func (g *Gate) String() string {
	policy := g.rules()
	policy.Masked = slices.Sorted(slices.Values(policy.Masked))
	policy.Unmasked = slices.Sorted(slices.Values(policy.Unmasked))
	return fmt.Sprintf("%#v", policy)
}

// With returns a gate that also masks fields found to hold personal data, unless a person has unmasked them.
func (g *Gate) With(personal ...string) *Gate {
	policy := g.rules()
	policy.Masked = append(slices.Clone(policy.Masked), slices.DeleteFunc(slices.Clone(personal), g.unmasked)...)
	return g.withPolicy(policy)
}

// Indirect returns a gate whose policy is Indirect.
func (g *Gate) Indirect() *Gate {
	policy := g.rules()
	policy.Indirect = true
	return g.withPolicy(policy)
}

// Masked reports whether a field's values are shown only as shapes. A nested member is masked with the field that
// holds it, and that field with any of its members.
func (g *Gate) Masked(field string) bool {
	policy, field := g.rules(), strings.ToLower(field)
	return policy.All || slices.ContainsFunc(policy.Masked, func(masked string) bool {
		masked = strings.ToLower(masked)
		return holds(masked, field) || holds(field, masked)
	})
}

// MasksAny reports whether any field is masked.
func (g *Gate) MasksAny() bool { return g.rules().All || len(g.rules().Masked) > 0 }

func (g *Gate) unmasked(field string) bool {
	return slices.ContainsFunc(g.rules().Unmasked, func(unmasked string) bool { return holds(unmasked, field) })
}

// holds reports whether inner is outer or one of its members.
func holds(outer, inner string) bool {
	rest, ok := strings.CutPrefix(inner, outer)
	return ok && (rest == "" || rest[0] == '.')
}

// Value is a field's value as it may be stored and shown. What is hidden comes back as text; NULL stays NULL.
func (g *Gate) Value(field string, v schema.Value) schema.Value {
	return g.Derived([]string{field}, v)
}

// Derived is Value for something computed from fields, such as a maximum or a sum. Counts need no masking.
func (g *Gate) Derived(fields []string, v schema.Value) schema.Value {
	switch {
	case v.IsNull():
		return v
	case g.rules().All || slices.ContainsFunc(fields, g.Masked):
		if v.Type != schema.Boolean {
			g.recorder.add(v.Text)
		}
		return shapeOf(v)
	case len(fields) > 0 && !slices.ContainsFunc(fields, func(field string) bool { return !g.unmasked(field) }):
		return v
	case slices.ContainsFunc(fields, func(field string) bool { return Recognise(field, v) != "" }):
		return shapeOf(v)
	}
	return scrubValue(v)
}

// Hides reports whether any part of a field's value would be masked.
func (g *Gate) Hides(field string, v schema.Value) bool {
	return g.Masked(field) || g.Value(field, v) != v
}

// Row returns a masked copy of a row.
func (g *Gate) Row(row schema.Row) schema.Row {
	masked := slices.Clone(row)
	for i, cell := range masked {
		masked[i].Value = g.Value(cell.Field, cell.Value)
	}
	return masked
}
