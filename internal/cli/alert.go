package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/alerts"
	"github.com/assay-dq/assay/internal/store"
)

func alertCommand() *cobra.Command {
	return group("alert", "Tell Slack, Teams, e-mail, PagerDuty or a webhook of incidents",
		formatted(verb("list", "List the alerts, and whether their messages arrive", listAlerts, "assay alert list")),
		alertAdd(),
		alertEdit(),
		verb("test NAME", "Send a test message now", withAlert(testAlert), "assay alert test data-team"),
		paged(verb("log", "List the messages, the newest first", listDeliveries, "assay alert log")),
		confirmed(verb("remove NAME", "Delete an alert and the messages that wait for it", withAlert(removeAlert),
			"assay alert remove data-team")),
	)
}

func testAlert(ctx context.Context, c *call, a alerts.Alert) error {
	return c.done(c.Alerts.Test(ctx, a.ID), "Sent a test message to %s.", a.Name)
}

func removeAlert(ctx context.Context, c *call, a alerts.Alert) error {
	question := "Delete the alert " + console.Safe(a.Name) + ", with its URL and its waiting messages?"
	if err := c.askOnTerminal(ctx, question); err != nil {
		return err
	}
	warning, err := c.Alerts.Delete(ctx, a.ID)
	if err == nil && warning != "" {
		defer c.warn([]string{warning})
	}
	return c.done(err, "Removed the alert %s.", a.Name)
}

func withAlert(run func(context.Context, *call, alerts.Alert) error) action {
	return func(ctx context.Context, c *call) error {
		listed, err := c.Alerts.List(ctx)
		if err != nil {
			return err
		}
		named, err := pickNamed("alert", c.args[0], listed, func(a alerts.Alert) string { return a.Name })
		if err != nil {
			return err
		}
		return run(ctx, c, named)
	}
}

func listAlerts(ctx context.Context, c *call) error {
	listed, err := c.Alerts.List(ctx)
	if err != nil {
		return err
	}
	header := "alert channel to owners tags severity reports sent waiting problem"
	return printList(c, listed, "No alerts; `assay alert add` makes one.", header, func(a alerts.Alert) []string {
		severities := lists.Strings(a.Severities)
		return []string{
			a.Name, string(a.Channel), commas(a.Recipients),
			cmp.Or(commas(a.Owners), "any"), cmp.Or(commas(a.Tags), "any"),
			cmp.Or(commas(severities), "any"), string(a.Reports),
			when(a.SentAt), wordIf(a.Waiting > 0, fmt.Sprint(a.Waiting)), a.Problem,
		}
	})
}

func listDeliveries(ctx context.Context, c *call) error {
	deliveries, err := fetch(c, func(page store.Page) (store.Listing[store.Delivery], error) {
		return c.Alerts.Deliveries(ctx, page)
	})
	if err != nil {
		return err
	}
	header := "time alert operation status tries message"
	return printList(c, deliveries, "No messages yet.", header, func(d store.Delivery) []string {
		return []string{
			when(d.Message.At), d.Message.Alert, wordIf(d.OperationID != 0, fmt.Sprint(d.OperationID)),
			string(d.Status), fmt.Sprint(d.Tries),
			d.Message.Title() + wordIf(d.Error != "", " ("+d.Error+")"),
		}
	})
}

// alertFlags holds the flags of `assay alert add` and `assay alert edit`.
type alertFlags struct {
	alerts.NewAlert
	urlFile, secretFile string
}

func alertAdd() *cobra.Command {
	var f alertFlags
	command := verb("add NAME CHANNEL [URL]", "Add an alert; CHANNEL is slack, teams, email, pagerduty or webhook",
		f.add,
		"assay alert add data-team slack --url-file slack-url.txt",
		"assay alert add billing teams --url-file teams-url.txt --owner finance --severity error",
		"assay alert add pager pagerduty --secret-file routing-key.txt",
		"assay alert add on-call email smtp://assay@mail.example.com:587 --secret-file password.txt "+
			"--from assay@example.com --to data@example.com",
		"assay alert add tickets webhook https://tickets.example.com/assay --secret-file signing-secret.txt",
	)
	f.register(command)
	return command
}

func alertEdit() *cobra.Command {
	var f alertFlags
	command := verb("edit NAME [URL]", "Change an alert; what is not given stays, its URL and secret too",
		withAlert(f.edit),
		"assay alert edit on-call --to data@example.com --to ana@example.com",
		"assay alert edit billing --owner finance --any-tag")
	command.Flags().StringVar(&f.Name, "name", "", "its new `NAME`")
	f.register(command)
	command.Flags().Bool("any-tag", false, "stop narrowing it by tags")
	command.Flags().Bool("any-owner", false, "stop narrowing it by owners")
	command.MarkFlagsMutuallyExclusive("tag", "any-tag")
	command.MarkFlagsMutuallyExclusive("owner", "any-owner")
	return command
}

func (f *alertFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.urlFile, "url-file", "", "read the URL from `FILE`, or from standard input with -")
	flags.StringVar(&f.secretFile, "secret-file", "",
		"read the signing secret, mail password or routing key from `FILE`, or from standard input with -")
	flags.StringVar(&f.From, "from", "", "the `ADDRESS` that e-mail comes from")
	textsFlag(command, &f.To, "to", "ADDRESS", "a recipient of e-mail")
	textsFlag(command, &f.Tags, "tag", "TAG", "only checks that have or inherit this tag")
	textsFlag(command, &f.Owners, "owner", "NAME", "only the incidents of this owner")
	choicesFlag(command, &f.Severities, "severity", "the severities to hear of (default both)", rule.Error, rule.Warn)
	choiceFlag(command, &f.Reports, "reports", "whether it is sent scheduled reports (default no)",
		alert.NoReports, alert.AlsoReports, alert.OnlyReports)
}

func (f *alertFlags) readSecrets(c *call) (err error) {
	if f.urlFile != "" && f.URL != "" {
		return problem.New(problem.Invalid, "the URL is given twice").WithCure("leave out either it or --url-file")
	}
	if f.urlFile != "" {
		f.URL, err = c.readSecret(f.urlFile)
	}
	if f.secretFile != "" && err == nil {
		f.Secret, err = c.readSecret(f.secretFile)
	}
	return err
}

func (f *alertFlags) edit(ctx context.Context, c *call, a alerts.Alert) error {
	f.URL = c.arg(1)
	if err := f.readSecrets(c); err != nil {
		return err
	}
	change := alerts.AlertUpdate{
		Name:       pointerIf(c.given("name"), f.Name),
		URL:        pointerIf(f.URL != "", f.URL),
		Secret:     pointerIf(c.given("secret-file"), f.Secret),
		From:       pointerIf(c.given("from"), f.From),
		To:         pointerIf(c.given("to"), f.To),
		Tags:       pointerIf(c.given("tag") || c.given("any-tag"), f.Tags),
		Owners:     pointerIf(c.given("owner") || c.given("any-owner"), f.Owners),
		Severities: pointerIf(c.given("severity"), f.Severities),
		Reports:    pointerIf(c.given("reports"), f.Reports),
	}
	if change == (alerts.AlertUpdate{}) {
		return problem.New(problem.Invalid, "there is nothing to change").WithCure("see assay alert edit --help")
	}
	changed, err := c.Alerts.Update(ctx, a.ID, change)
	return c.done(err, "Changed the alert %s.", changed.Name)
}

func pointerIf[T any](given bool, value T) *T {
	if !given {
		return nil
	}
	return &value
}

func (f *alertFlags) add(ctx context.Context, c *call) error {
	f.Name, f.Channel, f.URL = c.args[0], alert.Channel(c.args[1]), c.arg(2)
	if err := f.readSecrets(c); err != nil {
		return err
	}
	added, err := c.Alerts.Create(ctx, f.NewAlert)
	return c.done(err, "Added the alert %s. `assay alert test` sends it a message now.", added.Name)
}

// deliverAlerts sends what a run has queued, since there may be no server to do it. Trouble with that is told,
// and leaves the exit code to the checks.
func (c *call) deliverAlerts(ctx context.Context) {
	const patience = 3 * time.Second
	undelivered, err := c.Alerts.Deliver(ctx, patience)
	if err != nil && ctx.Err() == nil {
		c.hint("Alerts could not be sent: %s", err)
	}
	for _, d := range undelivered {
		if d.Status == store.Sent {
			c.hint("The alert %s arrived only in part: %s.", d.Message.Alert, d.Error)
			continue
		}
		retry := wordIf(d.Status == store.Waiting, " The next run or the server tries again.")
		c.hint("The alert %s did not arrive: %s.%s", d.Message.Alert, d.Error, retry)
	}
}
