//go:build unix

package cli

import (
	"cmp"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// takeStdio gives standard input and output to the caller alone. From then on, a driver, DuckDB or a child process
// that prints writes to standard error, and one that reads gets nothing.
func takeStdio() (in, out *os.File, _ error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	defer null.Close()
	in, inErr := redirect(unix.Stdin, int(null.Fd()), "standard input")
	out, outErr := redirect(unix.Stdout, unix.Stderr, "standard output")
	return in, out, cmp.Or(inErr, outErr)
}

// redirect points a file descriptor at another, and gives what it pointed at.
func redirect(fd, target int, name string) (*os.File, error) {
	original, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.Dup2(target, fd)
	}
	if err != nil {
		return nil, fmt.Errorf("take over %s: %w", name, err)
	}
	return os.NewFile(uintptr(original), name), nil
}
