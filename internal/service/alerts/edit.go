package alerts

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/ptr"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/base/validate"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// NewAlert describes an alert to create.
type NewAlert struct {
	Name string `json:"name"`
	alert.Destination
	// Tags narrow it to checks that have or inherit one of them, and Owners to the incidents of those owners.
	Tags   []string `json:"tags,omitempty"`
	Owners []string `json:"owners,omitempty"`
	// Severities are those that it hears of, by default all.
	Severities []rule.Severity `json:"severities,omitempty"`
	// Reports says whether it is sent the reports that operations make, by default no.
	Reports alert.Reports `json:"reports,omitempty" enum:"no,also,only"`
}

// AlertUpdate holds what is to change of an alert. What is nil stays, so its URL and secret need not be given again.
type AlertUpdate struct {
	Name       *string          `json:"name,omitempty"`
	URL        *string          `json:"url,omitempty"`
	Secret     *string          `json:"secret,omitempty"`
	From       *string          `json:"from,omitempty"`
	To         *[]string        `json:"to,omitempty"`
	Tags       *[]string        `json:"tags,omitempty"`
	Owners     *[]string        `json:"owners,omitempty"`
	Severities *[]rule.Severity `json:"severities,omitempty"`
	Reports    *alert.Reports   `json:"reports,omitempty" enum:"no,also,only"`
}

// Create adds an alert. The next scan of each datastore sends it a digest of what is wrong there.
func (s *Service) Create(ctx context.Context, wanted NewAlert) (Alert, error) {
	if err := auth.Require(ctx, auth.Admin, auth.Workspace); err != nil {
		return Alert{}, err
	}
	row := store.AlertRow{
		Name: wanted.Name, Owners: wanted.Owners, Severities: wanted.Severities, Reports: wanted.Reports,
		CreatedAt: s.Now(),
	}
	return s.save(ctx, row, wanted.Destination, &wanted.Tags, "alert.create", string(wanted.Channel))
}

// Update changes an alert. It keeps what the alert has been told, so that nothing is sent again.
func (s *Service) Update(ctx context.Context, id int64, change AlertUpdate) (Alert, error) {
	row, err := alertFor(ctx, s.Store.Queries, id)
	if err != nil {
		return Alert{}, err
	}
	before, err := s.destinationOf(row)
	if err != nil && change.URL == nil && change.Secret == nil {
		return Alert{}, err
	}
	destination := before
	destination.Channel, destination.To = row.Channel, row.Recipients
	ptr.Assign(&destination.URL, change.URL)
	ptr.Assign(&destination.Secret, change.Secret)
	ptr.Assign(&destination.From, change.From)
	ptr.Assign(&destination.To, change.To)
	ptr.Assign(&row.Name, change.Name)
	ptr.Assign(&row.Owners, change.Owners)
	ptr.Assign(&row.Reports, change.Reports)
	ptr.Assign(&row.Severities, change.Severities)
	// A signing secret never leaves Assay, but a password or a routing key would go to the new server.
	if change.Secret == nil && before.Secret != "" && row.Channel != alert.Webhook &&
		serversOf(destination.URL) != serversOf(before.URL) {
		return Alert{}, problem.New(problem.Invalid, "the stored secret is not sent to another server").
			WithCure("give the secret again")
	}
	return s.save(ctx, row, destination, change.Tags, "alert.update", change.describe())
}

// serversOf names whoever gets the secret of a URL: its host, and the OAuth token endpoint of a mail server.
func serversOf(address string) string {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	query := parsed.Query()
	return strings.Join([]string{parsed.Host, query.Get("token_url"), query.Get("tenant")}, " ")
}

// describe names what is given, and no value of a secret.
func (c AlertUpdate) describe() string {
	var parts []string
	for name, given := range map[string]bool{
		"name": c.Name != nil, "url": c.URL != nil, "secret": c.Secret != nil, "from": c.From != nil, "to": c.To != nil,
		"tags": c.Tags != nil, "owners": c.Owners != nil, "severities": c.Severities != nil,
		"reports": c.Reports != nil,
	} {
		if given {
			parts = append(parts, name)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

// save checks and stores an alert. Its tags stay where tagNames is nil.
func (s *Service) save(
	ctx context.Context, row store.AlertRow, to alert.Destination, tagNames *[]string, action, detail string,
) (Alert, error) {
	to, row.Reports = to.Tidied(), cmp.Or(row.Reports, alert.NoReports)
	err := cmp.Or(validate.Name("new alert", row.Name), to.Validate(), row.Reports.Validate(to.Channel),
		s.Key.Verify(ctx))
	for _, severity := range row.Severities {
		err = cmp.Or(err, validate.Choice("severity", severity, rule.Error, rule.Warn))
	}
	for _, owner := range row.Owners {
		err = cmp.Or(err, validate.Name("new owner", owner))
	}
	if err != nil {
		return Alert{}, err
	}
	plain, err := json.Marshal(to)
	if err != nil {
		return Alert{}, err
	}
	row.Channel, row.Recipients, row.Sealed = to.Channel, to.To, s.Key.Box.Seal(plain)
	err = s.Store.Write(ctx, func(q *store.Queries) (err error) {
		if tagNames != nil {
			row.TagIDs, err = tagIDs(ctx, q, *tagNames)
		}
		if err := cmp.Or(err, refuseNamesake(ctx, q, row)); err != nil {
			return err
		}
		if err := q.SaveAlert(ctx, &row); err != nil {
			return err
		}
		return auth.Audit(ctx, q, action, row.Name, detail)
	})
	if err != nil {
		return Alert{}, err
	}
	return s.view(ctx, row)
}

func refuseNamesake(ctx context.Context, q *store.Queries, row store.AlertRow) error {
	others, err := q.Alerts(ctx)
	others = slices.DeleteFunc(others, func(other store.AlertRow) bool { return other.ID == row.ID })
	if i := schema.Match(row.Name, lists.Map(others, func(other store.AlertRow) string { return other.Name })); i >= 0 {
		return problem.New(problem.Conflict, "there is already an alert named %q", others[i].Name).
			WithCure("edit that one, or choose another name")
	}
	return err
}

func tagIDs(ctx context.Context, q *store.Queries, names []string) (ids []int64, err error) {
	tags, err := q.Tags(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		tag, err := labels.FindTag(tags, name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, tag.ID)
	}
	return ids, nil
}
