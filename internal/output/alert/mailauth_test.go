package alert

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
)

// relay is a mail server that offers its mechanisms only over TLS.
type relay struct {
	tls        *tls.Config
	scheme     string
	mechanisms string
	// greeting, if set, is its answer to EHLO, after which it hangs up.
	greeting string
}

// start holds one conversation, and then gives what it heard, with a mark where TLS began and credentials decoded.
func (r relay) start(t *testing.T) (address string, heard <-chan string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	transcript := make(chan string, 1)
	go func() {
		defer close(transcript)
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			transcript <- r.converse(conn)
		}
	}()
	return listener.Addr().String(), transcript
}

func (r relay) converse(conn net.Conn) (said string) {
	talk, offer := textproto.NewConn(conn), "STARTTLS"
	encrypt := func() {
		talk, offer = textproto.NewConn(tls.Server(conn, r.tls)), "AUTH "+r.mechanisms
		said += "[TLS]\n"
	}
	say := func(answer string) { _ = talk.PrintfLine("%s", answer) }
	if r.scheme == "smtps" {
		encrypt()
	}
	say("220 ready")
	for {
		line, err := talk.ReadLine()
		if err != nil {
			return said
		}
		said += line + "\n"
		switch verb, _, _ := strings.Cut(line, " "); verb {
		case "EHLO":
			if r.greeting != "" {
				say(r.greeting)
				return said
			}
			say("250-hello\r\n250 " + offer)
		case "STARTTLS":
			say("220 go on")
			encrypt()
		case "AUTH":
			credentials, _ := base64.StdEncoding.DecodeString(line[strings.LastIndex(line, " ")+1:])
			if said += string(credentials) + "\n"; !strings.Contains(string(credentials), "stranger") {
				say("235 ok")
				continue
			}
			say("334 e30=")
			_, _ = talk.ReadLine()
			say("535 5.7.3 Authentication unsuccessful")
		case "DATA":
			say("354 go on")
			letter, _ := talk.ReadDotBytes()
			said += string(letter)
			say("250 ok")
		default:
			say("250 ok")
		}
	}
}

// startTokenEndpoint gives a token for the secret hunter2. Its certificate, for 127.0.0.1, is trusted from then on.
func startTokenEndpoint(t *testing.T) *httptest.Server {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux takes an authority from SSL_CERT_FILE")
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch id, secret, _ := r.BasicAuth(); {
		case r.URL.Path == "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		case id == "app" && secret == "hunter2" && r.FormValue("scope") == "https://outlook.office365.com/.default":
			fmt.Fprint(w, `{"access_token": "granted", "token_type": "Bearer"}`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": "invalid_client"}`)
		}
	}))
	t.Cleanup(server.Close)
	authority := filepath.Join(t.TempDir(), "authority.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", authority)
	return server
}

func TestMailOverTLS(t *testing.T) {
	tokens := startTokenEndpoint(t)
	oauth := "?tenant=corp&client_id=app&token_url=" + tokens.URL
	for _, scheme := range []string{"smtp", "smtps"} {
		for name, c := range map[string]struct {
			mechanisms, greeting string
			// url has PORT for the relay's port.
			url  string
			code problem.Code
			// want is what the relay hears over TLS, or else what the error holds.
			want string
		}{
			"a password": {mechanisms: "LOGIN PLAIN", url: "me@127.0.0.1:PORT", want: "\x00me\x00hunter2"},
			"a token": {
				mechanisms: "LOGIN XOAUTH2", url: "me%40example.com@127.0.0.1:PORT" + oauth,
				want: "user=me@example.com\x01auth=Bearer granted\x01\x01",
			},
			"a refused token":  {mechanisms: "XOAUTH2", url: "stranger@127.0.0.1:PORT" + oauth, code: problem.Rejected, want: "535 5.7.3"},
			"a refused client": {mechanisms: "XOAUTH2", url: "me@127.0.0.1:PORT" + oauth + "&scope=other", code: problem.Rejected, want: "401 invalid_client"},
			"a busy endpoint":  {mechanisms: "XOAUTH2", url: "me@127.0.0.1:PORT" + oauth + "/busy", code: problem.Unavailable, want: "503"},
			"only tokens":      {mechanisms: "XOAUTH2", url: "me@127.0.0.1:PORT", code: problem.Rejected, want: "offers only XOAUTH2"},
			"only passwords":   {mechanisms: "PLAIN", url: "me@127.0.0.1:PORT" + oauth, code: problem.Rejected, want: "no XOAUTH2"},
			"another name":     {mechanisms: "PLAIN", url: "me@localhost:PORT", code: problem.Unavailable, want: "certificate"},
			"a refused EHLO":   {greeting: "421 4.7.0 Try again later", url: "me@127.0.0.1:PORT", code: problem.Unavailable, want: "Try again later"},
		} {
			t.Run(scheme+"/"+name, func(t *testing.T) {
				certified := &tls.Config{Certificates: tokens.TLS.Certificates}
				address, heard := relay{tls: certified, scheme: scheme, mechanisms: c.mechanisms, greeting: c.greeting}.start(t)
				_, port, _ := net.SplitHostPort(address)
				d := Destination{
					Channel: Email, URL: scheme + "://" + strings.Replace(c.url, "PORT", port, 1),
					Secret: "hunter2", From: "assay@example.com", To: []string{"a@example.com"},
				}
				if err := d.Validate(); err != nil {
					t.Fatal(err)
				}
				err := d.Send(t.Context(), oddMessage())
				plain, encrypted, _ := strings.Cut(<-heard, "[TLS]")
				holds(t, plain, "NOT AUTH", "NOT MAIL", "NOT EHLO localhost")
				switch {
				case c.code == "" && err == nil:
					holds(t, encrypted, c.want, "Subject:", "NOT EHLO localhost")
				case c.code != "" && problem.Is(err, c.code):
					holds(t, err.Error(), c.want, "NOT hunter2", "NOT granted")
					holds(t, encrypted, "NOT hunter2", "NOT MAIL")
				default:
					t.Errorf("got %v, want %q", err, c.code)
				}
			})
		}
	}
}

func TestTheGreetingHasAFullName(t *testing.T) {
	for machine, want := range map[string]string{
		"scan.corp.example": "scan.corp.example", "3f2a9c": "example.com", "localhost.localdomain": "example.com", "laptop.local": "example.com",
	} {
		if got := helloName(machine, "assay@example.com"); got != want {
			t.Errorf("%s greets as %s", machine, got)
		}
	}
}

func TestOAuthSettingsAreValidated(t *testing.T) {
	for query, want := range map[string]string{
		"client_id=app": "a tenant or a token_url", "tenant=corp": "a client_id", "client_id=app&token_url=http://example.com": "https://",
	} {
		d := Destination{Channel: Email, URL: "smtp://me@example.com?" + query, Secret: "hunter2", From: "a@example.com", To: []string{"a@example.com"}}
		holds(t, fmt.Sprint(d.Validate()), want)
	}
}
