package cli_test

import (
	"compress/gzip"
	"database/sql"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	_ "modernc.org/sqlite" // registers the driver "sqlite"

	"github.com/assay-dq/assay/internal/testengine"
)

// What testdata/upgrade/record.sh gave the released binary.
const (
	recordedKey    = "the key of the recorded state"
	recordedShop   = "/data/shop"
	anasPassword   = "correct horse battery staple"
	sourcePassword = "the source's pässword"
	webhookURL     = "http://hooks.invalid/assay"
	signingSecret  = "the secret that signs messages"
)

// upgrade is a workspace for a release's record, with stand-ins for the source and the webhook that it names.
type upgrade struct {
	t       *testing.T
	release string
	env     []string
	// state is empty at first, and dump names the recorded file that fills it.
	state *sql.DB
	dump  string

	shop       string
	sourcePort string
	// asRecorded turns the stand-ins' addresses in an answer back into the recorded ones.
	asRecorded *strings.Replacer
	// password is the last that the source was given, and message the last that the webhook was sent.
	password atomic.Pointer[string]
	message  atomic.Pointer[webhookMessage]
}

type webhookMessage struct {
	url    string
	header http.Header
	body   []byte
}

func newUpgrade(t *testing.T, release, engine string) *upgrade {
	home := t.TempDir()
	u := &upgrade{t: t, release: release, dump: engine + ".sql"}
	u.env = []string{"PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "TZ=UTC", "ASSAY_HOME=" + home, "ASSAY_KEY=" + recordedKey}
	if engine == "postgres" {
		database := testengine.Postgres(t)
		database.DB.SetMaxIdleConns(0) // the dump changes its session's settings
		u.state, u.env = database.DB, append(u.env, "ASSAY_STATE_URL="+database.URL)
	} else {
		u.state = u.openSQLite(filepath.Join(home, "assay.db"))
	}
	u.copyShop()
	u.startSource()
	u.startWebhook()
	return u
}

func (u *upgrade) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

func (u *upgrade) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(u.t.Context(), "assay", args...)
	command.Env = u.env
	return command
}

// assay runs a command, expects an exit code, and gives its standard output.
func (u *upgrade) assay(code int, args ...string) string {
	u.t.Helper()
	var stderr strings.Builder
	command := u.command(args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if command.ProcessState.ExitCode() != code {
		u.t.Fatalf("assay %s: %v, want the exit code %d\n%s%s", strings.Join(args, " "), err, code, stdout, &stderr)
	}
	return string(stdout)
}

func (u *upgrade) recorded(name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", "upgrade", u.release, name))
	u.must(err)
	return string(text)
}

func (u *upgrade) openSQLite(path string) *sql.DB {
	db, err := sql.Open("sqlite", path)
	u.must(err)
	db.SetMaxIdleConns(0) // the file stays closed while Assay has it
	u.t.Cleanup(func() { db.Close() })
	return db
}

// loadState fills the state as the release left it, and gives its rows.
func (u *upgrade) loadState() tableRows {
	_, err := u.state.Exec(u.recorded(u.dump))
	u.must(err)
	u.relocate(u.state)
	return u.readRows(u.state)
}

// loadBackup unpacks the release's backup, and gives its path and its rows.
func (u *upgrade) loadBackup() (string, tableRows) {
	unpacked, err := gzip.NewReader(strings.NewReader(u.recorded("backup.gz")))
	u.must(err)
	content, err := io.ReadAll(unpacked)
	u.must(err)
	path := filepath.Join(u.t.TempDir(), "backup")
	u.must(os.WriteFile(path, content, 0o600))
	backup := u.openSQLite(path)
	u.relocate(backup)
	return path, u.readRows(backup)
}

// relocate points the recorded datastores at the stand-ins, and keeps schedules from coming due. It works on the
// release's own tables, before any migration.
func (u *upgrade) relocate(db *sql.DB) {
	var target string
	u.must(db.QueryRow(`SELECT target FROM datastores WHERE name = 'crm'`).Scan(&target))
	address, err := url.Parse(target)
	u.must(err)
	const move = `UPDATE datastores SET target = replace(target, $1, $2), connection = replace(connection, $1, $2) WHERE name = $3`
	_, err = db.Exec(move, recordedShop, u.shop, "shop")
	u.must(err)
	_, err = db.Exec(move, address.Port(), u.sourcePort, "crm")
	u.must(err)
	u.asRecorded = strings.NewReplacer(u.shop, recordedShop,
		":"+u.sourcePort+"/", ":"+address.Port()+"/", `"`+u.sourcePort+`"`, `"`+address.Port()+`"`)
	_, err = db.Exec(`UPDATE schedules SET next_run = $1 WHERE NOT paused`, time.Now().AddDate(1, 0, 0).UnixMicro())
	u.must(err)
}

// copyShop gives the files the time that they had at the last recorded scan.
func (u *upgrade) copyShop() {
	var err error
	u.shop, err = filepath.EvalSymlinks(u.t.TempDir())
	u.must(err)
	u.must(os.CopyFS(u.shop, os.DirFS("testdata/upgrade/shop")))
	modified := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	for _, name := range []string{"orders.csv", "visits.csv"} {
		u.must(os.Chtimes(filepath.Join(u.shop, name), modified, modified))
	}
}

// startSource plays a PostgreSQL server as far as the password, which a real one would not show.
func (u *upgrade) startSource() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	u.must(err)
	u.t.Cleanup(func() { listener.Close() })
	_, u.sourcePort, _ = net.SplitHostPort(listener.Addr().String())
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			u.takePassword(pgproto3.NewBackend(conn, conn))
			conn.Close()
		}
	}()
}

// takePassword ignores errors, since the test fails if no password arrives.
func (u *upgrade) takePassword(client *pgproto3.Backend) {
	_, _ = client.ReceiveStartupMessage()
	client.Send(&pgproto3.AuthenticationCleartextPassword{})
	_ = client.Flush()
	reply, _ := client.Receive()
	if given, ok := reply.(*pgproto3.PasswordMessage); ok {
		u.password.Store(new(given.Password))
	}
	client.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "28P01", Message: "password authentication failed"})
	_ = client.Flush()
}

// startWebhook takes the alert's messages as a proxy, since the recorded URL is encrypted and cannot be changed.
func (u *upgrade) startWebhook() {
	proxy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a part of it would fail the signature
		u.message.Store(&webhookMessage{url: r.URL.String(), header: r.Header, body: body})
	}))
	u.t.Cleanup(proxy.Close)
	u.env = append(u.env, "HTTP_PROXY="+proxy.URL)
}
