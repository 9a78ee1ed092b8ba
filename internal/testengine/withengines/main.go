// Command withengines starts throwaway PostgreSQL, MySQL and MariaDB servers, runs its arguments as a command
// with their URLs in the environment, and stops them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/testengine"
)

func main() {
	err := run(os.Args[1:])
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && failed.ExitCode() > 0 {
		os.Exit(failed.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "withengines:", err)
		os.Exit(2)
	}
}

func run(command []string) error {
	if len(command) == 0 {
		return errors.New("usage: withengines COMMAND [ARGUMENT...]")
	}
	engines := []testengine.Engine{testengine.EnginePostgres, testengine.EngineMySQL, testengine.EngineMariaDB}
	servers := make([]*testengine.Server, len(engines))
	var starting errgroup.Group
	for i, engine := range engines {
		starting.Go(func() (err error) {
			servers[i], err = start(engine)
			return err
		})
	}
	err := starting.Wait()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, os.Environ()
	for _, server := range servers {
		if server != nil {
			defer server.Stop()
			cmd.Env = append(cmd.Env, server.Engine.Variable()+"="+server.URL)
		}
	}
	if err != nil {
		return err
	}
	return cmd.Run()
}

// start gives no server and no error for an engine whose tests may be skipped.
func start(engine testengine.Engine) (*testengine.Server, error) {
	server, err := testengine.Start(context.Background(), engine)
	switch {
	case errors.Is(err, testengine.ErrNotInstalled) && os.Getenv("CI") != "true":
		fmt.Fprintf(os.Stderr, "withengines: skipping the tests on %s: %v\n", engine, err)
		return nil, nil
	case err != nil:
		//nolint:errorlint // a server's exit code is not the command's
		return nil, fmt.Errorf("start %s: %v", engine, err)
	}
	return server, nil
}
