// Package odbc is a transport over the machine's ODBC driver manager. It is built only with the tag odbc, since
// it links against that library.
package odbc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
)

// Config says how to connect.
type Config struct {
	// Attributes make up the connection string. Empty ones are left out.
	Attributes map[string]string
	// Tag starts each query as a comment.
	Tag string
	// Setup runs once on each connection.
	Setup []string
	// Field describes a result's column from the SQL name of its type, such as DECIMAL(10,2).
	Field func(name, native string, nullable bool) schema.Field
}

// Error is a driver's first diagnostic record.
type Error struct {
	State   string // the SQLSTATE
	Native  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// ConnectionString puts braces around a value that could end early.
func (c Config) ConnectionString() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(c.Attributes)) {
		value := c.Attributes[name]
		if strings.ContainsAny(value, ";{}= ") {
			value = "{" + strings.ReplaceAll(value, "}", "}}") + "}"
		}
		if value != "" {
			fmt.Fprintf(&text, "%s=%s;", name, value)
		}
	}
	return text.String()
}
