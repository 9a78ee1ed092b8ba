package cli

import (
	"cmp"
	"context"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/app"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/server"
	"github.com/assay-dq/assay/internal/service/auth"
)

// serving holds the flags of `assay serve`.
type serving struct {
	options   server.Options
	oidc      auth.OIDC
	logFormat report.Format
	workers   int
}

func serveCommand() *cobra.Command {
	s := &serving{options: server.Options{Version: thisBuild().Version}, logFormat: report.Text}
	command := stateless("serve", "Serve the web app and the API, and run schedules", s.run,
		"assay serve",
		"assay serve --listen :8470 --tls-cert cert.pem --tls-key key.pem --public-url https://assay.example.com:8470",
	)
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.options.Listen, "listen", server.DefaultListen, "the `ADDRESS` to listen on")
	flags.StringVar(&s.options.TLSCert, "tls-cert", "", "the PEM `FILE` of the certificate")
	flags.StringVar(&s.options.TLSKey, "tls-key", "", "the PEM `FILE` of its key")
	flags.StringVar(&s.options.PublicURL, "public-url", "", "the `URL` that people use, as behind a proxy")
	textsFlag(command, &s.options.AllowedHosts, "allow-host", "HOST", "another name that requests may be addressed to")
	flags.StringVar(&s.oidc.Issuer, "oidc-issuer", "",
		"sign in through this OpenID Connect `URL`; the secret is ASSAY_OIDC_CLIENT_SECRET")
	flags.StringVar(&s.oidc.ClientID, "oidc-client-id", "", "the client `ID` at that provider")
	choiceFlag(command, &s.oidc.Role, "oidc-role", "the role of a newcomer, who is otherwise refused", auth.Roles()...)
	flags.IntVar(&s.workers, "workers", 0, "work on at most `N` containers at once (default 8)")
	choiceFlag(command, &s.logFormat, "log-format", "how to write the log", report.Text, report.JSON)
	return command
}

func (s *serving) run(ctx context.Context, c *call) error {
	config, err := app.Config()
	if err != nil {
		return err
	}
	config.Log = slog.New(slog.NewTextHandler(c.aside, nil))
	if s.logFormat == report.JSON {
		config.Log = slog.New(slog.NewJSONHandler(c.aside, nil))
	}
	if s.options.Log = config.Log; s.oidc != (auth.OIDC{}) {
		s.oidc.ClientSecret = os.Getenv("ASSAY_OIDC_CLIENT_SECRET")
		s.options.OIDC = &s.oidc
	}
	return c.withConfig(ctx, config, func(ctx context.Context, c *call) error {
		if err := cmp.Or(c.Store().Writable(ctx), c.CheckKey(ctx)); err != nil {
			return err
		}
		listening, err := app.Listen(c.Workspace, s.options, s.workers)
		if err != nil {
			return err
		}
		setup, err := c.accounts().SetupLink(ctx)
		if err != nil {
			return err
		}
		c.say("Assay is at %s", listening.URL())
		if setup != "" {
			c.say("Open this link once to create the admin: %s%s", listening.URL(), setup)
		}
		return listening.Serve(ctx)
	})
}
