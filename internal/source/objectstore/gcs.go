package objectstore

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"cloud.google.com/go/storage"
	"gocloud.dev/blob"
	"gocloud.dev/blob/gcsblob"
	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/googleauth"
)

const (
	gcsTitle  = "Google Cloud Storage"
	gcsSignIn = "set GOOGLE_APPLICATION_CREDENTIALS or run gcloud auth application-default login, " +
		"or add ?auth=instance for the machine's service account or ?auth=anonymous for a public bucket"
)

// GCS reads a bucket of Google Cloud Storage.
var GCS = provider{
	Connector: source.Connector{
		Name: "gcs", Title: gcsTitle, Schemes: []string{"gs", "gcs"}, Example: "gs://bucket/exports",
		Settings: []source.Setting{{Name: "key", Hint: "the JSON key of a service account, or GOOGLE_APPLICATION_CREDENTIALS", Secret: true}},
	},
	open:   openGCS,
	tag:    gcsTag,
	answer: gcsAnswer,
	signIn: gcsSignIn,
	right:  "the role Storage Object Viewer",
}.connector(source.Setting{
	Hint:    "credentials (a key or gcloud's login), instance (the machine's service account) or anonymous",
	Choices: []string{credentialsAuth, instanceAuth, anonymousAuth},
})

func openGCS(ctx context.Context, settings source.Settings, env source.Env) (*blob.Bucket, error) {
	ctx = context.WithoutCancel(ctx) // tokens are renewed under it for as long as the source is open
	web := &http.Client{Transport: newTransport(env)}
	if settings[authSetting] != anonymousAuth {
		tokens, err := googleauth.Tokens(ctx, settings["key"], settings[authSetting] == instanceAuth, storage.ScopeReadOnly)
		if err != nil {
			return nil, noCredentials(gcsTitle, err.Error(), gcsSignIn)
		}
		web.Transport = &oauth2.Transport{Source: tokens, Base: web.Transport}
	}
	// The client signs its own requests. Without being told so, the library looks for credentials at the metadata address.
	options := []option.ClientOption{option.WithHTTPClient(web), option.WithoutAuthentication(), storage.WithJSONReads()}
	if endpoint := settings[endpointSetting]; endpoint != "" {
		options = append(options, option.WithEndpoint(endpoint+"/storage/v1/"))
	}
	client, err := storage.NewClient(ctx, options...)
	if err != nil {
		return nil, err
	}
	client.SetRetry(storage.WithMaxAttempts(attempts))
	return gcsblob.OpenBucket(ctx, nil, settings[bucketSetting], &gcsblob.Options{Client: client})
}

func gcsTag(object *blob.ListObject) string {
	var listed storage.ObjectAttrs
	object.As(&listed)
	return strconv.FormatInt(listed.Generation, 36)
}

func gcsAnswer(err error) (status int, code string) {
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok {
		return refusal.Code, ""
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return http.StatusUnauthorized, refusal.ErrorCode
	}
	if errors.Is(err, storage.ErrBucketNotExist) || errors.Is(err, storage.ErrObjectNotExist) {
		return http.StatusNotFound, ""
	}
	return 0, ""
}
