package objectstore

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
)

// fakeGCS has the bucket "lake". No server of Google's can be had, so it answers as the JSON API is documented to.
type fakeGCS struct {
	*httptest.Server
	mu         sync.Mutex
	objects    map[string]gcsObject
	generation int
}

type gcsObject struct {
	content    []byte
	generation int
}

const gcsToken = "granted"

// gcsModified is the time of every object.
var gcsModified = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func newFakeGCS(t *testing.T) *fakeGCS {
	g, mux := &fakeGCS{objects: map[string]gcsObject{}}, http.NewServeMux()
	mux.HandleFunc("POST /token/{name}", g.grant)
	mux.HandleFunc("GET /computeMetadata/v1/instance/service-accounts/default/token", g.grant)
	mux.HandleFunc("GET /storage/v1/b/lake/o", g.authorized(g.list))
	mux.HandleFunc("GET /storage/v1/b/lake/o/{key}", g.authorized(g.read))
	g.Server = httptest.NewServer(mux)
	t.Cleanup(g.Close)
	return g
}

func (g *fakeGCS) put(key string, content []byte) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.generation++
	g.objects[key] = gcsObject{content, g.generation}
	return nil
}

func (g *fakeGCS) grant(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method == http.MethodPost && r.PathValue("name") != "right" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "invalid_grant"}`)
		return
	}
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, gcsToken)
}

func (g *fakeGCS) authorized(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+gcsToken {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		next(w, r)
	}
}

// list gives an empty page and then pages of two, as it is free to.
func (g *fakeGCS) list(w http.ResponseWriter, r *http.Request) {
	items, next := []map[string]any{}, "\x01"
	if token := r.FormValue("pageToken"); token != "" {
		next = ""
		for _, key := range slices.Sorted(maps.Keys(g.objects)) {
			if key < token || !strings.HasPrefix(key, r.FormValue("prefix")) {
				continue
			}
			if len(items) == 2 {
				next = key
				break
			}
			object := g.objects[key]
			items = append(items, map[string]any{
				"name": key, "size": strconv.Itoa(len(object.content)), "generation": strconv.Itoa(object.generation), "updated": gcsModified,
			})
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"items": items, "nextPageToken": next})
}

// read sends the objects below encoded/ as those that are stored with Content-Encoding gzip are.
func (g *fakeGCS) read(w http.ResponseWriter, r *http.Request) {
	object, found := g.objects[r.PathValue("key")]
	if !found || r.FormValue("alt") != "media" {
		http.NotFound(w, r)
		return
	}
	if strings.HasPrefix(r.PathValue("key"), "encoded/") {
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("X-Goog-Stored-Content-Length", strconv.Itoa(len(object.content)))
	}
	http.ServeContent(w, r, "", gcsModified, bytes.NewReader(object.content))
}

// keys gives a function that makes the JSON key of a service account. Only the one named "right" is granted tokens.
func (g *fakeGCS) keys(t *testing.T) func(name string) string {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	encoded := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})
	return func(name string) string {
		return fmt.Sprintf(`{"type":"service_account","client_email":"a@example.com","private_key":%q,"token_uri":%q}`, encoded, g.URL+"/token/"+name)
	}
}

func TestGCSOnDocumentedAnswers(t *testing.T) {
	t.Parallel()
	server := newFakeGCS(t)
	endpoint, fetched := meter(t, server.URL)
	key := server.keys(t)
	target := func(path, secret string) string {
		return fmt.Sprintf("gs://%s?endpoint=%s&key=%s", path, endpoint, url.PathEscape(key(secret)))
	}
	checkStore(t, GCS, server.put, fetched, "right", target)
	checkTables(t, GCS, server.put, func(path string) string { return target(path, "right") })

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, "n\n3\n4\n")
	must(t, packer.Close())
	must(t, server.put("encoded/t.csv", packed.Bytes()))
	v, err := open(t, GCS, target("lake/encoded", "right"), "")
	must(t, err)
	if got := v.ask("t", false); got != "7" {
		t.Errorf("an object with a Content-Encoding gave %s", got)
	}
}

func TestGCSSignsIn(t *testing.T) {
	server := newFakeGCS(t)
	t.Setenv("GCE_METADATA_HOST", server.Listener.Addr().String())
	keyFile := filepath.Join(t.TempDir(), "key.json")
	must(t, os.WriteFile(keyFile, []byte(server.keys(t)("right")), 0o600))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", keyFile)
	target := "gs://lake?endpoint=" + server.URL + "&auth="
	for _, auth := range []string{credentialsAuth, instanceAuth} {
		v, err := open(t, GCS, target+auth, "")
		must(t, err)
		must(t, v.Close())
	}
	if _, err := open(t, GCS, target+anonymousAuth, ""); !problem.Is(err, problem.Forbidden) {
		t.Errorf("without a token, it gave %v", err)
	}
}
