package cli

import (
	"context"
	"errors"
	"os"

	"golang.org/x/term"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source/files"
	"github.com/assay-dq/assay/internal/sql/local"
)

// stdinTarget is the target that stands for standard input.
const stdinTarget = "-"

// spoolStdin saves standard input in a private folder, which goes when remove is called or the process dies.
func spoolStdin(ctx context.Context, c *call, name string) (path string, remove func(), _ error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return "", nil, problem.New(problem.Invalid, "the target - is standard input, which is a terminal").
			WithCure("pipe the data in, or name a file")
	}
	scratch, err := local.NewScratch("")
	if err != nil {
		return "", nil, err
	}
	scratch.RemoveAfterCrash()
	if path, err = files.Spool(ctx, c.command.InOrStdin(), scratch.Dir, name); err != nil {
		return "", nil, errors.Join(err, scratch.Remove())
	}
	return path, func() { _ = scratch.Remove() }, nil // what is left goes at the next start
}
