package databricks

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestASecretSignsInWithTheScopeThatItHas(t *testing.T) {
	workspace := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch id, secret, _ := r.BasicAuth(); {
		case r.URL.Path == "/sql/1.0/warehouses/w":
			body, _ := io.ReadAll(r.Body)
			if r.Header.Get("Authorization") != "Bearer granted" || !strings.Contains(string(body), "ansi_mode") {
				t.Errorf("the session was opened with %v and %q", r.Header, body)
			}
			w.WriteHeader(http.StatusNotFound)
		case r.URL.Path != "/oidc/v1/token":
			t.Errorf("the driver asked for %s", r.URL)
		case id != "app":
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": "invalid_client"}`)
		case secret != "for-"+r.FormValue("scope"):
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `{"error": "access_denied"}`)
		default:
			fmt.Fprint(w, `{"access_token": "granted", "token_type": "Bearer", "expires_in": 3600}`)
		}
	}))
	defer workspace.Close()
	connect := func(id, secret string) error {
		const form = "databricks://%s/main?http_path=/sql/1.0/warehouses/w&sslmode=disable&client_id=%s&client_secret=%s"
		_, err := st.Connect(t.Context(), Connector, fmt.Sprintf(form, workspace.Listener.Addr(), id, secret), source.Env{})
		return err
	}
	st.WantProblem(t, connect("app", "for-sql"), problem.Unavailable, "http_path")
	st.WantProblem(t, connect("app", "for-all-apis"), problem.Unavailable, "http_path")
	st.WantProblem(t, connect("app", "for-jobs"), problem.Unauthenticated, "scope sql")
	st.WantProblem(t, connect("other", "for-sql"), problem.Unauthenticated, "client id")

	answer, err := (&http.Client{Transport: queriesOnly{"/sql/1.0/warehouses/w"}}).Post(workspace.URL+"/telemetry-ext", "", nil)
	st.Must(t, err)
	st.Must(t, answer.Body.Close())
	st.Equal(t, answer.StatusCode, http.StatusNotFound)
}

func TestATokenIsRenewedBeforeItExpires(t *testing.T) {
	var issued atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		n := issued.Add(1)
		fmt.Fprintf(w, `{"access_token": "%d", "expires_in": %d}`, n, 30+(n-1)*3600)
	}))
	defer endpoint.Close()
	principal := &servicePrincipal{credentials: clientcredentials.Config{TokenURL: endpoint.URL}}
	for _, want := range []string{"Bearer 1", "Bearer 2", "Bearer 2"} {
		request := httptest.NewRequest(http.MethodPost, "/", nil)
		st.Must(t, principal.Authenticate(request))
		st.Equal(t, request.Header.Get("Authorization"), want)
	}
}
