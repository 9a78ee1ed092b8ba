package cli

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/server/mcp"
	"github.com/assay-dq/assay/internal/service/auth"
)

// agentName is who acts in histories and in the audit log.
const agentName = "local agent"

func mcpCommand() *cobra.Command {
	command := verb("mcp", "Serve an agent over standard input and output", serveAgent, "assay mcp")
	command.Long = `Mcp serves the Model Context Protocol over standard input and output. An agent's
client starts it. The agent can read incidents and profiles, try checks and run scans.

It has your rights on this machine. To give an agent fewer, connect it to /mcp of
"assay serve" with a token.`
	return command
}

func serveAgent(ctx context.Context, c *call) error {
	if canAsk() {
		c.hint("Waiting for an agent's client on standard input; Ctrl-C stops.")
	}
	in, out, err := takeStdio()
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(c.aside, nil))
	config := mcp.Config{Workspace: c.Workspace, Version: thisBuild().Version, Log: log}
	return mcp.Stdio{Config: config, In: in, Out: out, AfterScan: c.deliverAlerts}.Serve(auth.LocalAs(ctx, agentName))
}
