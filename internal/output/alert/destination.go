package alert

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Channel is a way to send messages.
type Channel string

// The channels.
const (
	Slack     Channel = "slack"
	Teams     Channel = "teams"
	Email     Channel = "email"
	Webhook   Channel = "webhook"
	PagerDuty Channel = "pagerduty"
)

// Channels lists every channel.
func Channels() []Channel { return []Channel{Slack, Teams, Email, PagerDuty, Webhook} }

// Destination is where messages go. URL and Secret are secrets, and no error quotes them.
type Destination struct {
	Channel Channel `json:"channel"`
	// URL is that of the webhook, or of the mail server. PagerDuty's own is the default for that channel.
	URL string `json:"url" required:"false"`
	// Secret is a webhook's signing secret, the mail server's password, or PagerDuty's routing key.
	Secret string `json:"secret,omitempty"`
	// From and To are e-mail addresses.
	From string   `json:"from,omitempty"`
	To   []string `json:"to,omitempty"`
}

// SendTimeout bounds one try.
const SendTimeout = 15 * time.Second

// Tidied drops the spaces that came with a pasted URL or key, and fills in a default URL.
func (d Destination) Tidied() Destination {
	d.URL = strings.TrimSpace(d.URL)
	if d.Channel == PagerDuty {
		d.URL, d.Secret = cmp.Or(d.URL, PagerDutyURL), strings.TrimSpace(d.Secret)
	}
	return d
}

// Validate refuses a destination that cannot work. It sends nothing.
func (d Destination) Validate() error {
	if !slices.Contains(Channels(), d.Channel) { // not quoted, as it may be a misplaced URL
		return problem.New(problem.Invalid, "there is no such channel").
			WithCure("choose slack, teams, email, pagerduty or webhook")
	}
	address, err := url.Parse(d.URL)
	if err != nil || address.Hostname() == "" {
		return problem.New(problem.Invalid, "the URL is missing or cannot be read").WithCure("%s", d.urlCure())
	}
	if d.Channel == Email {
		return d.validateMail(address)
	}
	mayBePlain := d.Channel == Webhook || isLoopback(address.Hostname())
	switch {
	case address.Scheme != "https" && (address.Scheme != "http" || !mayBePlain):
		return problem.New(problem.Invalid, "the URL does not start with https://").WithCure("%s", d.urlCure())
	case d.From != "" || len(d.To) > 0:
		return problem.New(problem.Invalid, "only e-mail has a sender and recipients").WithCure("leave them out")
	case d.Channel == Webhook:
		_, err := signingKey(d.Secret)
		return err
	case d.Channel == PagerDuty && d.Secret == "":
		return problem.New(problem.Invalid, "PagerDuty needs a routing key as the secret").
			WithCure("give the Integration Key of a service's Events API v2 integration")
	case d.Channel != PagerDuty && d.Secret != "":
		return problem.New(problem.Invalid, "%s takes no secret but its URL", d.Channel).WithCure("leave it out")
	}
	return nil
}

func (d Destination) urlCure() string {
	if d.Channel == Email {
		return "write it as smtp://user@host:587 or smtps://user@host:465"
	}
	if d.Channel == PagerDuty {
		return "leave it out, or give that of your region's Events API; the routing key is the secret"
	}
	return "give the whole address of the webhook"
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Send tries once to deliver a message to a valid destination. The error is problem.Rejected when another try
// would meet the same refusal, ErrSomeRefused when it arrived in part, and else problem.Unavailable.
func (d Destination) Send(ctx context.Context, message Message) error {
	address, err := url.Parse(d.URL)
	if err != nil {
		return problem.New(problem.Rejected, "the URL cannot be read")
	}
	ctx, cancel := context.WithTimeout(ctx, SendTimeout)
	defer cancel()
	if d.Channel == Email {
		err = d.mail(ctx, address, message)
	} else {
		err = d.post(ctx, message)
	}
	switch {
	case err == nil || errors.Is(err, ErrSomeRefused):
		return err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return problem.New(problem.Unavailable, "the server did not answer within %s", SendTimeout)
	case problem.Is(err, problem.Rejected):
		return problem.New(problem.Rejected, "%s", d.withoutSecrets(address, err))
	}
	return problem.New(problem.Unavailable, "%s", d.withoutSecrets(address, err))
}

// withoutSecrets also hides the host, which with some services is all that the secret consists of.
func (d Destination) withoutSecrets(address *url.URL, err error) string {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err
	}
	text := err.Error()
	password, _ := address.User.Password()
	for _, secret := range []string{d.Secret, password, address.Host, address.Hostname()} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
