package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/app"
	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/demo"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/server"
)

// showing holds the flags of `assay demo`.
type showing struct {
	demo      demo.Demo
	serve     *bool
	listen    string
	noBrowser bool
}

func demoCommand() *cobra.Command {
	s := &showing{}
	command := stateless("demo", "Make a shop's data with faults in it, scan it, and open the web app", s.run,
		"assay demo")
	command.Long = `Demo makes a small shop's data, plants faults in it, and scans it for each day of
the last three weeks. On a terminal it then opens the web app, signed in.

It has a workspace of its own, which each run makes anew. Yours is not touched.`
	flags := command.Flags()
	flags.StringVar(&s.demo.Folder, "dir", "", "the `FOLDER` for its data and state (default demo in ASSAY_HOME)")
	flags.IntVar(&s.demo.Days, "days", 21, "scan `N` days of history before today")
	switchFlag(command, &s.serve, "serve", "serve the web app afterwards (default on a terminal)")
	flags.StringVar(&s.listen, "listen", server.DefaultListen, "the web app's `ADDRESS`")
	flags.BoolVar(&s.noBrowser, "no-browser", false, "print the web app's link without opening it")
	return command
}

func (s *showing) run(ctx context.Context, c *call) error {
	config, err := app.Config()
	if err != nil {
		return err
	}
	if s.demo.Sources = config.Sources; s.demo.Folder == "" {
		s.demo.Folder = filepath.Join(config.Home, "demo")
	}
	progress := startProgress(c.aside, "making the shop's data")
	s.demo.Progress = func(day time.Time) {
		progress.say("scanning the shop as it stood on " + day.Format("Monday, 2 January"))
	}
	result, err := s.demo.Run(ctx, time.Now())
	if progress.stop(); err != nil {
		return err
	}
	if err := result.Write(c.out, report.Options{Style: c.style(), Examples: 3}); err != nil {
		return err
	}
	c.title("That was the last of " + console.Count(s.demo.Days+1, "daily scan") + " of a shop with planted faults.")
	c.printFacts(
		fact{"its data", s.demo.Data()},
		fact{"its checks", s.demo.Checks()},
		fact{"ASSAY_HOME", s.demo.Config().Home},
		fact{"your turn", "assay scan FILE, FOLDER or postgres://user@host/database"},
	)
	if s.serve == nil && c.style().IsTerminal() || s.serve != nil && *s.serve {
		return c.withConfig(ctx, s.demo.Config(), s.serveApp)
	}
	return nil
}

func (s *showing) serveApp(ctx context.Context, c *call) error {
	listening, err := app.Listen(c.Workspace, server.Options{Listen: s.listen}, 0)
	if problem.Is(err, problem.Unavailable) && !c.given("listen") {
		listening, err = app.Listen(c.Workspace, server.Options{Listen: "127.0.0.1:0"}, 0)
	}
	if err != nil {
		return err
	}
	link := func() (string, error) {
		path, err := c.accounts().DirectLink(ctx, demo.User)
		return listening.URL() + path, err
	}
	printed, err := link()
	if err != nil {
		return err
	}
	c.title("The web app is running. Ctrl-C stops it. This link signs you in:")
	c.say("%s", printed)
	if opened, err := link(); err == nil && !s.noBrowser && c.style().IsTerminal() { // a link works once
		openBrowser(opened)
	}
	return listening.Serve(ctx)
}

// openBrowser does its best; the link has been printed in any case.
func openBrowser(url string) {
	command := exec.Command("xdg-open", url)
	switch {
	case runtime.GOOS == "darwin":
		command = exec.Command("open", url)
	case runtime.GOOS == "windows":
		command = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	case os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "":
		return // xdg-open would start a text browser on this terminal
	}
	go func() { _ = command.Run() }()
}
