package snowflake

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/youmark/pkcs8"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// account speaks as much of Snowflake's protocol as the driver's source shows, and keeps what it was sent.
type account struct {
	target string
	sent   sync.Map
	onSlow context.CancelFunc
}

func writePEM(t *testing.T, kind string, content []byte) string {
	path := filepath.Join(t.TempDir(), "file.pem")
	st.Must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
	return path
}

func newAccount(t *testing.T) *account {
	a := &account{}
	server := httptest.NewTLSServer(a)
	t.Cleanup(server.Close)
	a.target = fmt.Sprintf("snowflake://ann@%s/shop?sslrootcert=%s", server.Listener.Addr(), writePEM(t, "CERTIFICATE", server.Certificate().Raw))
	return a
}

func (a *account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	content, _ := io.ReadAll(r.Body)
	body := string(content)
	a.sent.Store(r.URL.Path, content)
	refuse := func(code, message string) {
		fmt.Fprintf(w, `{"success": false, "code": %q, "message": %q}`, code, message)
	}
	switch {
	case strings.Contains(body, `"PASSWORD":"wrong"`):
		refuse("390100", "Incorrect username or password was specified.")
	case r.URL.Query().Get("warehouse") == "busy":
		w.WriteHeader(http.StatusTooManyRequests)
	case r.URL.Query().Get("warehouse") == "gone":
		refuse("390201", "The requested warehouse does not exist or not authorized.")
	case strings.Contains(body, "asleep"):
		refuse("000606", "No active warehouse selected in the current session.")
	case strings.Contains(body, "private"):
		refuse("003001", "SQL access control error:\nInsufficient privileges to operate on table")
	case strings.Contains(body, "slow"):
		a.onSlow()
		<-r.Context().Done()
	default:
		fmt.Fprint(w, `{"success": true, "data": {"token": "t", "masterToken": "m", "queryResultFormat": "json", "total": 1, "returned": 1,
			"rowtype": [{"name": "A", "type": "fixed", "precision": 30, "scale": 2}, {"name": "B", "type": "timestamp_tz", "scale": 9}],
			"rowset": [["100000000000000000000.01", "1704164645.250000000 1770"]]}}`)
	}
}

func TestKeyPairSignInProbesNothing(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	st.Must(t, err)
	sealed, err := pkcs8.MarshalPrivateKey(key, []byte("open sesame"), nil)
	st.Must(t, err)
	a := newAccount(t)
	target := a.target + "&private_key_file=" + writePEM(t, "ENCRYPTED PRIVATE KEY", sealed)
	t.Setenv("PRIVATE_KEY_PASSPHRASE", "open barley")
	_, err = st.Connect(t.Context(), Connector, target, source.Env{})
	st.WantProblem(t, err, problem.Unauthenticated, "passphrase")

	t.Setenv("PRIVATE_KEY_PASSPHRASE", "open sesame")
	st.Open(t, Connector, target, source.Env{Tag: "assay scan 7"})
	var login struct {
		Data struct {
			Authenticator string
			Parameters    map[string]any              `json:"SESSION_PARAMETERS"`
			Environment   struct{ Platform []string } `json:"CLIENT_ENVIRONMENT"`
		}
	}
	sent, _ := a.sent.Load("/session/v1/login-request")
	st.Must(t, json.Unmarshal(sent.([]byte), &login))
	st.Equal(t, login.Data.Authenticator, "SNOWFLAKE_JWT")
	st.Equal(t, login.Data.Parameters["QUERY_TAG"], "assay scan 7")
	st.Equal(t, login.Data.Environment.Platform, []string{"disabled"})
}

func TestQueriesAndErrors(t *testing.T) {
	a := newAccount(t)
	_, err := st.Connect(t.Context(), Connector, a.target+"&password=wrong", source.Env{})
	st.WantProblem(t, err, problem.Unauthenticated, "Incorrect username")
	_, err = st.Connect(t.Context(), Connector, a.target+"&password=right&warehouse=gone", source.Env{})
	st.WantProblem(t, err, problem.NotFound, "requested warehouse", "USAGE")
	_, err = st.Connect(t.Context(), Connector, a.target+"&password=right&warehouse=busy", source.Env{QueryTimeout: 6 * time.Second})
	st.WantProblem(t, err, problem.Transient, "limiting requests")

	session, err := st.Open(t, Connector, a.target+"&password=right", source.Env{}).Begin(t.Context())
	st.Must(t, err)
	defer session.Close()
	r := &st.Reader{Session: session, Relation: &source.Relation{}}
	r.Want(t, "100000000000000000000.01|2024-01-02 03:04:05.25Z", sqlexpr.Null{Of: schema.Decimal}, sqlexpr.Null{Of: schema.TimestampTZ})
	_, err = r.Select(t.Context(), st.Native("asleep"))
	st.WantProblem(t, err, problem.Unavailable, "warehouse is not running")
	_, err = r.Select(t.Context(), st.Native("private"))
	st.WantProblem(t, err, problem.Forbidden, "Insufficient privileges")

	ctx, cancel := context.WithCancel(t.Context())
	a.onSlow = cancel
	_, err = r.Select(ctx, st.Native("slow"))
	if _, aborted := a.sent.Load("/queries/v1/abort-request"); !aborted || !errors.Is(err, context.Canceled) {
		t.Errorf("aborted is %t, and the error %v", aborted, err)
	}
}

func TestAnAccountAndItsHostAreOneDatastore(t *testing.T) {
	for _, target := range []string{"snowflake://ann@Org-Acct/shop?warehouse=w", "snowflake://ann@org-acct.snowflakecomputing.com:443/shop"} {
		settings, err := Connector.Parse(target)
		st.Must(t, err)
		st.Equal(t, Connector.Describe(settings), "snowflake://ann@org-acct.snowflakecomputing.com:443/shop")
	}
}
