package auth

import (
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Role is a level of access. Each includes those before it.
type Role string

// The roles, from least to most.
const (
	None    Role = "none"    // nothing, beyond what is granted for single datastores
	Viewer  Role = "viewer"  // reads everything that is not masked
	Triager Role = "triager" // changes an anomaly's status, assignee and comments
	Editor  Role = "editor"  // runs operations; edits checks, tags, schedules and container settings; masks
	Admin   Role = "admin"   // manages datastores, users and tokens; unmasks; saves native SQL
)

// Roles lists every role, from least to most.
func Roles() []Role { return []Role{None, Viewer, Triager, Editor, Admin} }

// ParseRole returns the role of that name.
func ParseRole(name string) (Role, error) {
	if role := Role(name); slices.Contains(Roles(), role) {
		return role, nil
	}
	return None, problem.New(problem.Invalid, "there is no role %q", name).
		WithCure("use viewer, triager, editor, admin or none")
}

// AtLeast reports whether r includes other. An unknown role includes nothing.
func (r Role) AtLeast(other Role) bool {
	rank := slices.Index(Roles(), r)
	return rank >= 0 && rank >= slices.Index(Roles(), other)
}
