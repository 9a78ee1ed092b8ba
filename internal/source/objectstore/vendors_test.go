package objectstore

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"

	"github.com/assay-dq/assay/internal/base/problem"
)

func TestAzureNamesAndFolders(t *testing.T) {
	t.Parallel()
	client, _, secret, target := newAzureLake(t)
	put := func(name, content string, metadata map[string]*string) {
		_, err := client.NewBlockBlobClient(name).UploadBuffer(t.Context(), []byte(content), &blockblob.UploadBufferOptions{Metadata: metadata})
		must(t, err)
	}
	put("100%/events/at=10%3A00/part-0.csv", "n\n1\n", nil)
	put(`100%/events/at=#2?"/part-0.csv`, "n\n2\n", nil)
	put("100%/events/at=__0x25__/part-0.csv", "n\n4\n", nil)
	put("spark/orders.parquet", "", map[string]*string{"hdi_isfolder": new("true")})
	put("spark/orders.parquet/part-0.parquet", string(parquet(t, "SELECT 5 n")), nil)
	for path, want := range map[string]string{"lake/100%": "7", "lake/100%/events/at=10%3A00/part-0.csv": "1", "lake/spark": "5"} {
		v, err := open(t, AzureBlob, target(path, secret), "")
		must(t, err)
		if len(v.containers) != 1 {
			t.Fatalf("%s holds %+v", path, v.containers)
		}
		if got := v.ask(v.containers[0].Name, false); got != want {
			t.Errorf("the sum of %s is %s, want %s", path, got, want)
		}
	}
}

func TestS3RequesterPays(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signed := strings.Contains(r.Header.Get("Authorization"), "x-amz-request-payer")
		switch {
		case r.Header.Get("X-Amz-Request-Payer") != "requester" || !signed:
			http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
		case strings.HasSuffix(r.URL.Path, ".csv"):
			fmt.Fprint(w, "n\n2\n")
		default:
			fmt.Fprint(w, `<ListBucketResult><Contents><Key>t.csv</Key><Size>4</Size><ETag>"a"</ETag>
				<LastModified>2026-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>`)
		}
	}))
	defer server.Close()
	target := "s3://id:secret@lake?endpoint=" + server.URL
	if _, err := open(t, S3, target, ""); !problem.Is(err, problem.Forbidden) || !strings.Contains(err.Error(), "requester_pays=true") {
		t.Errorf("unasked, it gave %v", err)
	}
	v, err := open(t, S3, target+"&requester_pays=true", "")
	must(t, err)
	if got := v.ask("t", false); got != "2" {
		t.Errorf("the sum is %s", got)
	}
}

func TestS3AssumesARoleWithoutARegion(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch signature := r.Header.Get("Authorization"); {
		case r.Method == http.MethodPost && strings.Contains(signature, "/us-east-1/sts/"):
			fmt.Fprint(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>assumed</AccessKeyId>
				<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
				</Credentials></AssumeRoleResult></AssumeRoleResponse>`)
		case strings.Contains(signature, "Credential=assumed/"):
			fmt.Fprint(w, "<ListBucketResult></ListBucketResult>")
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	config := filepath.Join(t.TempDir(), "config")
	must(t, os.WriteFile(config, []byte(`[profile keys]
aws_access_key_id = id
aws_secret_access_key = secret
[profile reader]
role_arn = arn:aws:iam::123456789012:role/reader
source_profile = keys
`), 0o600))
	t.Setenv("AWS_CONFIG_FILE", config)
	t.Setenv("AWS_ENDPOINT_URL_STS", server.URL) // AWS_ENDPOINT_URL is read too late for a role
	v, err := open(t, S3, "s3://lake?profile=reader&endpoint="+server.URL, "")
	must(t, err)
	must(t, v.Close())
}
