//go:build !unix

package cli

import "os"

// takeStdio gives standard input and output to the caller. From then on, a driver that prints writes to standard error.
func takeStdio() (in, out *os.File, _ error) {
	out, os.Stdout = os.Stdout, os.Stderr
	return os.Stdin, out, nil
}
