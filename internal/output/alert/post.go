package alert

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
)

func (d Destination) post(ctx context.Context, message Message) error {
	for _, payload := range d.payloads(message) {
		body, err := json.Marshal(payload)
		if err == nil {
			err = d.postBody(ctx, message.ID, body)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d Destination) postBody(ctx context.Context, messageID string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Assay")
	if d.Channel == Webhook {
		if err := sign(request.Header, d.Secret, messageID, time.Now(), body); err != nil {
			return err
		}
	}
	// A redirect would turn the POST into a GET that succeeds, or take the message somewhere else.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return d.judgeStatus(response.StatusCode)
}

// payloads gives what to send as JSON, one request each.
func (d Destination) payloads(message Message) []any {
	switch d.Channel {
	case Slack:
		return []any{slackMessageOf(message)}
	case Teams:
		return []any{teamsMessageOf(message)}
	case PagerDuty:
		return lists.Map(pagerDutyEvents(d.Secret, message), func(event pagerDutyEvent) any { return event })
	default:
		return []any{struct {
			Message
			Summary string `json:"summary"`
		}{message, message.Title()}}
	}
}

// judgeStatus leaves the answer's own words out, since they may repeat the URL.
func (d Destination) judgeStatus(status int) error {
	answer := fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))
	switch {
	case status/100 == 2:
		return nil
	case status/100 == 5 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests:
		return problem.New(problem.Unavailable, "%s", answer)
	case d.Channel == PagerDuty:
		return problem.New(problem.Rejected, "%s", answer).
			WithCure("see whether the routing key is that of an Events API v2 integration")
	}
	return problem.New(problem.Rejected, "%s", answer).WithCure("see whether the webhook still exists at that URL")
}

// sign follows the Standard Webhooks convention, so that its libraries can verify a message.
func sign(header http.Header, secret, id string, at time.Time, body []byte) error {
	key, err := signingKey(secret)
	if err != nil {
		return err
	}
	timestamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", timestamp)
	header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return nil
}

// signingKey is the secret itself, or what the Base64 after whsec_ stands for.
func signingKey(secret string) (key []byte, err error) {
	const shortest = 16
	key = []byte(secret)
	if encoded, isEncoded := strings.CutPrefix(secret, "whsec_"); isEncoded {
		key, err = base64.StdEncoding.DecodeString(encoded)
	}
	if err != nil || len(key) < shortest {
		return nil, problem.New(problem.Invalid,
			"a webhook needs a signing secret of at least %d bytes, as text or as whsec_ and Base64", shortest).
			WithCure("make one with `echo whsec_$(openssl rand -base64 32)`, and give it to the receiver too")
	}
	return key, nil
}
