// Package headstart has the embedded engine start while the rest of the program is still being initialised, when
// the command is about to read local files. It is a package of its own because Go then initialises it early.
package headstart

import (
	"os"
	"slices"

	"github.com/assay-dq/assay/internal/sql/local"
)

// ballast is never touched, so it takes no memory. It spares a short run the collections of a tiny heap.
var ballast []byte //nolint:unused // only its size matters

func init() {
	if len(os.Args) < 3 || !slices.Contains([]string{"scan", "profile", "sync"}, os.Args[1]) {
		return
	}
	if _, err := os.Stat(os.Args[2]); err == nil {
		ballast = make([]byte, 12<<20)
		local.WarmUp()
	}
}
