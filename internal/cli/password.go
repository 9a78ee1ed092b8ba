package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/assay-dq/assay/internal/base/problem"
)

func passwordFlags(command *cobra.Command) {
	command.Flags().String("password-file", "", "read the password from `FILE`, or from standard input with -")
	command.Flags().Bool("ask-password", false, "ask for the password")
}

// password gives the password that the flags lead to, and "" when they name none.
func (c *call) password(ctx context.Context) (string, error) {
	if path, _ := c.command.Flags().GetString("password-file"); path != "" {
		return c.readSecret(path)
	}
	if ask, _ := c.command.Flags().GetBool("ask-password"); ask {
		return c.ask(ctx, "Password")
	}
	return "", nil
}

func (c *call) readSecret(path string) (string, error) {
	const longest = 1 << 16
	reader := c.command.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", problem.New(problem.Unreadable, "cannot read the password: %w", err).WithCure("check the path")
		}
		defer file.Close()
		reader = file
	}
	content, err := io.ReadAll(io.LimitReader(reader, longest))
	if err != nil {
		return "", problem.New(problem.Unreadable, "cannot read the password: %w", err).WithCure("check the path")
	}
	secret := strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n")
	if secret == "" {
		return "", problem.New(problem.Invalid, "the password file %s is empty", path).
			WithCure("put the password in it, alone")
	}
	return secret, nil
}

func canAsk() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// ask reads a secret from the terminal without showing it. Ctrl-C leaves the terminal as it was.
func (c *call) ask(ctx context.Context, prompt string) (string, error) {
	input := int(os.Stdin.Fd())
	before, err := term.GetState(input)
	if err != nil {
		return "", problem.New(problem.Invalid, "there is no terminal to ask for a password on").
			WithCure("use --password-file")
	}
	fmt.Fprintf(c.aside, "%s: ", prompt)
	defer fmt.Fprintln(c.aside)
	var typed []byte
	read := make(chan error, 1)
	go func() {
		var err error
		typed, err = term.ReadPassword(input)
		read <- err
	}()
	select {
	case err := <-read:
		return string(typed), err
	case <-ctx.Done():
		_ = term.Restore(input, before) // nothing more can be done for a terminal that has gone
		return "", ctx.Err()
	}
}
