package objectstore

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/oauth2"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/googleauth"
)

const (
	gcsTitle    = "Google Cloud Storage"
	gcsEndpoint = "https://storage.googleapis.com"
	gcsScope    = "https://www.googleapis.com/auth/devstorage.read_only"
	gcsSignIn   = "set GOOGLE_APPLICATION_CREDENTIALS or run gcloud auth application-default login, " +
		"or add ?auth=instance for the machine's service account or ?auth=anonymous for a public bucket"
)

// GCS reads a bucket of Google Cloud Storage.
var GCS = provider{
	Connector: source.Connector{
		Name: "gcs", Title: gcsTitle, Schemes: []string{"gs", "gcs"}, Example: "gs://bucket/exports",
		Settings: []source.Setting{
			{Name: "key", Hint: "the JSON key of a service account, or GOOGLE_APPLICATION_CREDENTIALS", Secret: true},
		},
	},
	open:   openGCS,
	answer: gcsAnswer,
	signIn: gcsSignIn,
	right:  "the role Storage Object Viewer",
}.connector(source.Setting{
	Hint:    "credentials (a key or gcloud's login), instance (the machine's service account) or anonymous",
	Choices: []string{credentialsAuth, instanceAuth, anonymousAuth},
})

func openGCS(ctx context.Context, settings source.Settings, env source.Env) (objectClient, error) {
	ctx = context.WithoutCancel(ctx) // tokens are renewed under it for as long as the source is open
	retrying := retryablehttp.NewClient()
	retrying.HTTPClient.Transport, retrying.RetryMax = newTransport(env), attempts-1
	retrying.Logger, retrying.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	web := retrying.StandardClient()
	if settings[authSetting] != anonymousAuth {
		tokens, err := googleauth.Tokens(ctx, settings["key"], settings[authSetting] == instanceAuth, gcsScope)
		if err != nil {
			return nil, noCredentials(gcsTitle, err.Error(), gcsSignIn)
		}
		web.Transport = &oauth2.Transport{Source: tokens, Base: web.Transport}
	}
	endpoint := cmp.Or(settings[endpointSetting], gcsEndpoint)
	objectsURL := endpoint + "/storage/v1/b/" + url.PathEscape(settings[bucketSetting]) + "/o"
	return gcsObjects{client: web, objectsURL: objectsURL, userAgent: env.Tag}, nil
}

func gcsAnswer(err error) (status int, code string) {
	if refusal, ok := errors.AsType[gcsStatusError](err); ok {
		return int(refusal), ""
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return http.StatusUnauthorized, refusal.ErrorCode
	}
	return 0, ""
}
