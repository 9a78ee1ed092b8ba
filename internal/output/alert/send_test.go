package alert

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
)

const oddName = "<!channel> [a](b) {{DATE(x)}} é\r\nBcc: x@example.com"

func oddMessage() Message {
	return Message{
		ID: "ID1", Kind: Changes, At: time.Now(), Datastore: oddName, OperationID: 7, Counts: map[Event]int{Failed: 3},
		Changes: []Change{{Event: Failed, Subject: Subject{Container: "orders", Check: oddName}, Failing: 1200, Asserted: 5000}},
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "NOT "); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in %s", part, text)
		}
	}
}

// posted gives the body that a channel receives, with JSON's own escapes of HTML undone.
func posted(t *testing.T, channel Channel, secret string) (string, http.Header) {
	t.Helper()
	var body []byte
	var header http.Header
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ = io.ReadAll(r.Body)
		header = r.Header
	}))
	err := Destination{Channel: channel, URL: server.URL, Secret: secret}.Send(t.Context(), oddMessage())
	if server.Close(); err != nil || !json.Valid(body) {
		t.Fatalf("got %v and %s", err, body)
	}
	return strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(string(body)), header
}

func TestNamesStayTextInChat(t *testing.T) {
	slack, _ := posted(t, Slack, "")
	holds(t, slack, "&lt;!channel&gt;", "NOT <", `"mrkdwn":false`, `NOT "type":"mrkdwn"`, "1,200 of 5,000 rows", "And 2 more.", "assay operation show 7")
	teams, _ := posted(t, Teams, "")
	holds(t, teams, "application/vnd.microsoft.card.adaptive", `"TextRun"`, `NOT "TextBlock"`, "[a](b)", "NOT {{")
}

func TestAWebhookIsSigned(t *testing.T) {
	body, header := posted(t, Webhook, "sixteen-letters-or-more")
	holds(t, body, `"type":"changes"`, `"failing":1200`, `"summary":"Assay: `)
	holds(t, header.Get("Webhook-Id")+" "+header.Get("Webhook-Signature"), "ID1 v1,")

	// The signature is that of: printf 'ID1.1700000000.{}' | openssl dgst -sha256 -hmac sixteen-letters-or-more -binary | base64
	for _, secret := range []string{"sixteen-letters-or-more", "whsec_" + base64.StdEncoding.EncodeToString([]byte("sixteen-letters-or-more"))} {
		if err := sign(header, secret, "ID1", time.Unix(1700000000, 0), []byte("{}")); err != nil {
			t.Fatal(err)
		}
		holds(t, header.Get("Webhook-Signature"), "v1,5KlSxcdFgv2/RveAYP6c9/Mu7jUZDDDUMyXXYv4Idsw=")
	}
}

func TestAFailureIsClassedAndQuotesNoSecret(t *testing.T) {
	const closed = 0
	for status, want := range map[int]problem.Code{302: problem.Rejected, 404: problem.Rejected, 429: problem.Unavailable, 503: problem.Unavailable, closed: problem.Unavailable} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				http.Redirect(w, r, r.URL.Path, status)
			}
		}))
		if status == closed {
			server.Close()
		}
		err := Destination{Channel: Slack, URL: server.URL + "/token"}.Send(t.Context(), oddMessage())
		if server.Close(); !problem.Is(err, want) {
			t.Fatalf("status %d gives %v, want %s", status, err, want)
		}
		holds(t, err.Error(), "NOT token", "NOT 127.0.0.1")
	}
}

// mailServer holds one conversation, and then gives all that it was told. It answers RCPT with verdict,
// but always takes sound@example.com.
func mailServer(t *testing.T, mechanism, verdict string) (address string, heard <-chan string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	transcript := make(chan string, 1)
	go func() {
		var said strings.Builder
		defer func() { transcript <- said.String() }()
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		talk := textproto.NewConn(conn)
		ask := func(prompt string) string {
			_ = talk.PrintfLine("%s", prompt)
			line, _ := talk.ReadLine()
			said.WriteString(line + "\n")
			return line
		}
		for line := ask("220 ready"); line != ""; {
			answer := "250 ok"
			switch verb, _, _ := strings.Cut(line, " "); verb {
			case "EHLO":
				answer = "250-hello\r\n250 AUTH " + mechanism
			case "AUTH":
				if answer = "235 ok"; mechanism == "LOGIN" {
					_, _ = ask("334 VXNlcm5hbWU6"), ask("334 UGFzc3dvcmQ6")
				}
			case "RCPT":
				if !strings.Contains(line, "sound@") {
					answer = verdict
				}
			case "DATA":
				_ = talk.PrintfLine("354 go on")
				letter, _ := talk.ReadDotBytes()
				said.Write(letter)
			}
			line = ask(answer)
		}
	}()
	return listener.Addr().String(), transcript
}

func TestMail(t *testing.T) {
	to := func(address string) Destination {
		return Destination{Channel: Email, URL: "smtp://me@" + address, Secret: "hunter2", From: "Assay <assay@example.com>", To: []string{"a@example.com, b@example.com"}}
	}
	for mechanism, credentials := range map[string]string{"PLAIN": "\x00me\x00hunter2", "LOGIN": "hunter2"} {
		address, heard := mailServer(t, mechanism, "250 ok")
		if err := to(address).Send(t.Context(), oddMessage()); err != nil {
			t.Fatal(err)
		}
		envelope, text, _ := strings.Cut(<-heard, "DATA\n")
		holds(t, envelope, base64.StdEncoding.EncodeToString([]byte(credentials)), "FROM:<assay@example.com>", "TO:<a@example.com>", "TO:<b@example.com>")
		letter, err := mail.ReadMessage(strings.NewReader(text))
		if err != nil || letter.Header.Get("Bcc") != "" {
			t.Fatalf("got %v and %s", err, text)
		}
		if subject, _ := new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject")); subject != oddMessage().Title() {
			t.Errorf("the subject is %q", subject)
		}
		body, _ := io.ReadAll(quotedprintable.NewReader(letter.Body))
		holds(t, string(body), "Failing: orders / <!channel>", "é")
	}
	for verdict, want := range map[string]problem.Code{"451 later": problem.Unavailable, "550 nobody": problem.Rejected} {
		address, _ := mailServer(t, "PLAIN", verdict)
		if err := to(address).Send(t.Context(), oddMessage()); !problem.Is(err, want) {
			t.Errorf("%s gives %v, want %s", verdict, err, want)
		}
	}
}

func TestOneBadRecipientDoesNotHoldUpTheOthers(t *testing.T) {
	for _, verdict := range []string{"550 nobody", "452 mailbox full"} {
		address, heard := mailServer(t, "PLAIN", verdict)
		d := Destination{Channel: Email, URL: "smtp://" + address, From: "assay@example.com", To: []string{"bad@example.com", "sound@example.com"}}
		err := d.Send(t.Context(), oddMessage())
		if !errors.Is(err, ErrSomeRefused) {
			t.Fatalf("%s gives %v", verdict, err)
		}
		holds(t, err.Error(), "bad@example.com", "NOT sound@")
		holds(t, <-heard, "Subject:")
	}
}

func TestValidate(t *testing.T) {
	to := []string{"a@example.com"}
	for want, d := range map[string]Destination{
		"no such channel":     {Channel: "https://example.com/token"},
		"cannot be read":      {Channel: Slack, URL: "example.com/token"},
		"https://":            {Channel: Teams, URL: "http://example.com/token"},
		"signing secret":      {Channel: Webhook, URL: "https://example.com/token", Secret: "short"},
		"only e-mail":         {Channel: Slack, URL: "https://example.com/token", To: to},
		"needs a sender":      {Channel: Email, URL: "smtp://example.com", To: to},
		"user and a password": {Channel: Email, URL: "smtp://me@example.com", From: to[0], To: to},
		"not an e-mail":       {Channel: Email, URL: "smtp://example.com", From: to[0], To: []string{"a@example.com\r\nBcc: b@example.com"}},
	} {
		err := d.Validate()
		if !problem.Is(err, problem.Invalid) {
			t.Fatalf("%s: got %v", want, err)
		}
		holds(t, err.Error(), want, "NOT token")
	}
}
