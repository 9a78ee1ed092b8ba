package objectstore

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
	"github.com/assay-dq/assay/internal/testengine"
)

// TestMain keeps the tests from the credentials and the stores of whoever runs them.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "AZURE_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		keepVariable:                "true", // most tests count what a second visit fetches
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"GOOGLE_APPLICATION_CREDENTIALS": filepath.Join(os.DevNull, "none"),
	} {
		_ = os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// meter passes requests on to a server, and counts the bytes of the objects that come back.
func meter(t *testing.T, endpoint string) (string, *atomic.Int64) {
	server, err := url.Parse(endpoint)
	must(t, err)
	fetched := new(atomic.Int64)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: server.Scheme, Host: server.Host})
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Method == http.MethodGet && filepath.Ext(response.Request.URL.Path) != "" {
			fetched.Add(response.ContentLength)
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	return front.URL + server.Path, fetched
}

func parquet(t *testing.T, query string) []byte {
	engine := local.New(local.Options{TempDir: t.TempDir()})
	defer engine.Close()
	dir, err := engine.TempDir()
	must(t, err)
	conn, err := engine.Conn(t.Context())
	must(t, err)
	must(t, conn.Exec(t.Context(), "COPY ("+query+") TO "+local.Literal(filepath.Join(dir, "a.parquet"))))
	content, err := os.ReadFile(filepath.Join(dir, "a.parquet"))
	must(t, err)
	return content
}

// visit is one operation on a target.
type visit struct {
	*testing.T
	source.Source
	containers []schema.Container
}

func open(t *testing.T, connector source.Connector, target, cacheDir string) (*visit, error) {
	t.Helper()
	settings, err := connector.Parse(target)
	must(t, err)
	src, err := connector.Open(t.Context(), settings, source.Env{CacheDir: cacheDir, Tag: "assay test"})
	if err != nil {
		return nil, err
	}
	v := &visit{T: t, Source: src}
	v.containers, err = src.List(t.Context(), source.Scope{})
	must(t, err)
	return v, nil
}

// ask gives a container's row count as Size has it and, unless that is all that is wanted, the sum of its first field.
func (v *visit) ask(name string, sizeOnly bool) string {
	v.Helper()
	defer func() { must(v.T, v.Close()) }()
	for _, c := range v.containers {
		if c.Name != name {
			continue
		}
		c, err := v.Inspect(v.Context(), c)
		must(v.T, err)
		session, err := v.Begin(v.Context())
		must(v.T, err)
		defer session.Close()
		relation, err := session.Relation(v.Context(), c, source.Read{})
		must(v.T, err)
		if sizeOnly {
			size, err := session.Size(v.Context(), c, source.SizeRequest{})
			must(v.T, err)
			return fmt.Sprint(*size.Rows)
		}
		var sum string
		q := &sqlexpr.Select{From: relation.From, Items: []sqlexpr.Item{{Expr: sqlexpr.Aggregate{Fn: sqlexpr.Sum, Arg: relation.Operands[0].Typed}}}}
		must(v.T, session.Query(v.Context(), q, func(row []schema.Value) error {
			sum = row[0].Text
			return nil
		}))
		if !session.Consistent(v.Context()) {
			return sum + ", changed"
		}
		return sum
	}
	return "no container " + name
}

// versions gives the version of each file of a container.
func (v *visit) versions(name string) (all []string) {
	v.Helper()
	defer func() { must(v.T, v.Close()) }()
	c, err := v.Inspect(v.Context(), v.containers[slices.IndexFunc(v.containers, func(c schema.Container) bool { return c.Name == name })])
	must(v.T, err)
	session, err := v.Begin(v.Context())
	must(v.T, err)
	defer session.Close()
	relation, err := session.Relation(v.Context(), c, source.Read{})
	must(v.T, err)
	for _, file := range c.Files {
		all = append(all, relation.Version(file.Path))
	}
	return all
}

// putFunc stores an object in the bucket "lake".
type putFunc func(key string, content []byte) error

// checkStore holds a connector to what all stores must do. Target gives the URL of a path with a secret.
func checkStore(t *testing.T, connector source.Connector, put putFunc, fetched *atomic.Int64, secret string, target func(path, secret string) string) {
	large := parquet(t, "SELECT i n, md5(i::VARCHAR) h FROM range(20000) t(i)")
	var uploads errgroup.Group
	uploads.SetLimit(4)
	for key, content := range map[string][]byte{
		"in/events/day=1/part-0.parquet": large, "in/events/day=2/part-0.parquet": large, "in/events/_SUCCESS": nil, "in/_tmp/a.csv": nil,
		"in/order list_1.csv": []byte("n\n1\n"), "in/order list_2.csv": []byte("n\n2\n"), "inner/other.csv": []byte("n\n7\n"),
		"odd%/at=10%3A00 +#?/part-0.csv": []byte("n\n8\n"), "odd%/at=__0x25__/part-0.csv": []byte("n\n9\n"),
	} {
		uploads.Go(func() error { return put(key, content) })
	}
	must(t, uploads.Wait())

	cacheDir := t.TempDir()
	begin := func(path string) *visit {
		v, err := open(t, connector, target(path, secret), cacheDir)
		must(t, err)
		return v
	}
	expect := func(what, got, want string, maxBytes int) {
		t.Helper()
		if read := fetched.Swap(0); got != want || read > int64(maxBytes) {
			t.Errorf("%s gave %s for %d bytes, want %s for at most %d", what, got, read, want, maxBytes)
		}
	}
	listed := begin("lake/in/")
	expect("a listing", fmt.Sprintf("%d %d", len(listed.containers), len(listed.containers[0].Files)), "2 2", 0)
	expect("a size", listed.ask("events", true), "40000", len(large)/100)
	expect("a first scan", begin("lake/in").ask("events", false), "399980000", 2*len(large))
	expect("a second scan", begin("lake/in").ask("events", false), "399980000", 0)
	expect("text", begin("lake/in").ask("order list", false), "3", 8)
	before := begin("lake/in").versions("order list")
	must(t, put("in/order list_2.csv", []byte("n\n5\n")))
	expect("a replaced object", begin("lake/in").ask("order list", false), "6", 4)
	if after := begin("lake/in").versions("order list"); after[0] == "" || after[0] != before[0] || after[1] == before[1] {
		t.Errorf("replacing the second object took the versions from %x to %x", before, after)
	}
	expect("one object", begin("lake/inner/other.csv").ask("other", false), "7", 4)
	odd := begin("lake/odd%")
	expect("keys that need escaping", odd.ask(odd.containers[0].Name, false), "17", 8)

	must(t, put("in/order list_2.csv", []byte("n\n6\n")))
	running := begin("lake/in")
	must(t, put("in/order list_2.csv", []byte("n\n10\n")))
	expect("an object replaced during a scan", running.ask("order list", false), "11, changed", 5)

	const wrong = "d3Jvbmcgc2VjcmV0"
	_, err := open(t, connector, target("lake/in", wrong), cacheDir)
	if code := problem.CodeOf(err); code != problem.Unauthenticated && code != problem.Forbidden || strings.Contains(err.Error(), wrong) {
		t.Errorf("a wrong secret gave %v", err)
	}
	if _, err := open(t, connector, target("nowhere/in", secret), cacheDir); !problem.Is(err, problem.NotFound) {
		t.Errorf("a missing bucket gave %v", err)
	}
}

func TestS3OnSeaweedFS(t *testing.T) {
	t.Parallel()
	server := testengine.SeaweedFS(t)
	endpoint, fetched := meter(t, server.Endpoint)
	target := func(path, secret string) string {
		return fmt.Sprintf("s3://%s@%s?endpoint=%s", url.UserPassword(server.Account, secret), path, endpoint)
	}
	settings, err := S3.Parse(target("lake", server.Secret))
	must(t, err)
	bucket, err := openS3(t.Context(), settings, source.Env{})
	must(t, err)
	client := bucket.(s3Objects).client
	put := func(key string, content []byte) error {
		_, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new("lake"), Key: &key, Body: bytes.NewReader(content)})
		return err
	}
	_, err = client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("lake")})
	must(t, err)
	checkStore(t, S3, put, fetched, server.Secret, target)
	checkTables(t, S3, put, func(path string) string { return target(path, server.Secret) })

	var uploads errgroup.Group
	uploads.SetLimit(8)
	for i := range pageSize + 1 {
		uploads.Go(func() error { return put(fmt.Sprintf("many/t_%d.csv", i), nil) })
	}
	must(t, uploads.Wait())
	v, err := open(t, S3, target("lake/many", server.Secret), "")
	must(t, err)
	defer v.Close()
	if got := len(v.containers[0].Files); got != pageSize+1 {
		t.Errorf("two pages gave %d files", got)
	}
}

// newAzureLake makes the empty container "lake" on a server of its own.
func newAzureLake(t *testing.T) (client *container.Client, fetched *atomic.Int64, secret string, target func(path, secret string) string) {
	server := testengine.Azurite(t)
	endpoint, fetched := meter(t, server.Endpoint)
	target = func(path, secret string) string {
		return fmt.Sprintf("azblob://%s?account=%s&key=%s&endpoint=%s", path, server.Account, secret, endpoint)
	}
	settings, err := AzureBlob.Parse(target("lake", server.Secret) + "&auth=credentials")
	must(t, err)
	bucket, err := openAzure(t.Context(), settings, source.Env{})
	must(t, err)
	client = bucket.(azureObjects).client
	_, err = client.Create(t.Context(), nil)
	must(t, err)
	return client, fetched, server.Secret, target
}

func TestAzureBlobOnAzurite(t *testing.T) {
	t.Parallel()
	client, fetched, secret, target := newAzureLake(t)
	put := func(key string, content []byte) error {
		_, err := client.NewBlockBlobClient(key).UploadBuffer(t.Context(), content, nil)
		return err
	}
	checkStore(t, AzureBlob, put, fetched, secret, target)
	checkTables(t, AzureBlob, put, func(path string) string { return target(path, secret) })
}

func TestWithoutCredentialsNothingIsAsked(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusNotFound)
	}))
	defer server.Close()
	// This server stands in for the stores and for the metadata services alike.
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "false")
	t.Setenv("GCE_METADATA_HOST", server.Listener.Addr().String())
	t.Setenv("MSI_ENDPOINT", server.URL)
	for target, connector := range map[string]source.Connector{"s3://b?": S3, "gs://b?": GCS, "azblob://b?account=a&": AzureBlob} {
		_, err := open(t, connector, target+"endpoint="+server.URL, "")
		if !problem.Is(err, problem.Unauthenticated) || !strings.Contains(err.Error(), "no credentials were found") || requests.Load() > 0 {
			t.Errorf("%s gave %v after %d requests", target, err, requests.Load())
		}
	}
	if _, err := open(t, S3, "s3://b?auth=instance&endpoint="+server.URL, ""); err == nil || requests.Load() == 0 {
		t.Errorf("auth=instance gave %v after %d requests", err, requests.Load())
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	for target, connector := range map[string]source.Connector{"s3://b?": S3, "gs://b?": GCS, "azblob://b?account=a&": AzureBlob} {
		t.Run(connector.Name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				status := http.StatusNotFound
				if requests.Add(1) == 1 {
					status = http.StatusTooManyRequests
				}
				w.WriteHeader(status)
			}))
			defer server.Close()
			if _, err := open(t, connector, target+"auth=anonymous&endpoint="+server.URL, ""); !problem.Is(err, problem.NotFound) {
				t.Errorf("got %v after %d requests", err, requests.Load())
			}
		})
	}
}

func TestTargets(t *testing.T) {
	for target, c := range map[string]struct {
		connector source.Connector
		want      string
	}{
		"s3a://id:se%2Fcret@lake/a b/100%/?region=eu-west-1": {S3, "s3://lake/a b/100%"},
		"s3://lake?endpoint=http://host:9000/":               {S3, "s3://lake?endpoint=http://host:9000"},
		"abfss://lake@shop.dfs.core.windows.net/in":          {AzureBlob, "azblob://lake/in?account=shop"},
		"gcs://lake/": {GCS, "gs://lake"},
	} {
		settings, err := c.connector.Parse(target)
		if got := c.connector.Describe(settings); err != nil || got != c.want {
			t.Errorf("%s gave %s, %v", target, got, err)
		}
	}
	for _, target := range []string{"s3://", "s3://lake?regoin=x", "s3://lake?endpoint=host", "s3://id:se/cret@lake"} {
		if _, err := S3.Parse(target); !problem.Is(err, problem.Invalid) || strings.Contains(err.Error(), "cret@") {
			t.Errorf("%s gave %v", target, err)
		}
	}
}
