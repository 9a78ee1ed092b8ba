package objectstore

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/assay-dq/assay/internal/source"
)

const (
	s3Title  = "Amazon S3"
	s3SignIn = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, " +
		"or add ?auth=instance for the machine's role or ?auth=anonymous for a public bucket"
)

// S3 reads a bucket of Amazon S3, or of a server that speaks its protocol.
var S3 = provider{
	Connector: source.Connector{
		Name: "s3", Title: s3Title, Schemes: []string{"s3", "s3a"},
		Example: "s3://bucket/exports?region=eu-west-1", TestedOn: "SeaweedFS",
		Settings: []source.Setting{
			{Name: "region", Hint: "found out when it is left empty"},
			{Name: "profile", Hint: "a profile of the AWS configuration files"},
			{Name: "access_key_id", Hint: "or AWS_ACCESS_KEY_ID"},
			{Name: "secret_access_key", Hint: "or AWS_SECRET_ACCESS_KEY", Secret: true},
			{Name: "session_token", Hint: "or AWS_SESSION_TOKEN", Secret: true},
			{Name: "requester_pays", Hint: "agree to pay for reading a Requester Pays bucket",
				Choices: []string{"true", "false"}},
		},
	},
	place: func(address *url.URL, settings source.Settings) {
		settings["access_key_id"] = address.User.Username()
		settings["secret_access_key"], _ = address.User.Password()
	},
	open:   openS3,
	answer: s3Answer,
	signIn: s3SignIn,
	right:  "s3:ListBucket and s3:GetObject, or add ?requester_pays=true if the bucket charges its readers",
}.connector(source.Setting{
	Hint:    "credentials (keys, a profile or the environment), instance (the machine's role) or anonymous",
	Choices: []string{credentialsAuth, instanceAuth, anonymousAuth},
})

func openS3(ctx context.Context, settings source.Settings, env source.Env) (objectClient, error) {
	cfg, err := awsConfig(ctx, settings, env)
	if err != nil {
		return nil, noCredentials(s3Title, err.Error(), s3SignIn)
	}
	newClient := func(region string) *s3.Client {
		return s3.NewFromConfig(cfg, func(o *s3.Options) {
			if endpoint := settings[endpointSetting]; endpoint != "" {
				o.BaseEndpoint = &endpoint
			}
			o.Region, o.UsePathStyle = region, o.BaseEndpoint != nil
			if settings["requester_pays"] == "true" {
				o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", "requester"))
			}
		})
	}
	name, client := settings[bucketSetting], newClient(cfg.Region)
	// A bucket in another region says where it is, even when it refuses.
	if client.Options().BaseEndpoint == nil && settings["region"] == "" {
		_, err := client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name})
		refusal, ok := errors.AsType[*awshttp.ResponseError](err)
		if ok && refusal.Response.Header.Get("X-Amz-Bucket-Region") != "" {
			client = newClient(refusal.Response.Header.Get("X-Amz-Bucket-Region"))
		}
	}
	return s3Objects{client, name}, nil
}

func awsConfig(ctx context.Context, settings source.Settings, env source.Env) (aws.Config, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(settings["region"]),
		config.WithDefaultRegion("us-east-1"), // assuming a role needs one before the bucket's is known
		config.WithSharedConfigProfile(settings["profile"]),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(patient(env))),
		config.WithRetryer(newS3Retryer),
		config.WithAppID(env.Tag),
		config.WithLogger(logging.Nop{}),
		config.WithDefaultsMode(aws.DefaultsModeLegacy), // the automatic mode asks the metadata address
	}
	if settings[authSetting] != instanceAuth {
		options = append(options, config.WithEC2IMDSClientEnableState(imds.ClientDisabled))
	}
	switch {
	case settings[authSetting] == anonymousAuth:
		anonymous := config.WithCredentialsProvider(aws.AnonymousCredentials{})
		return config.LoadDefaultConfig(ctx, append(options, anonymous)...)
	case settings["access_key_id"] != "":
		keys := credentials.NewStaticCredentialsProvider(
			settings["access_key_id"], settings["secret_access_key"], settings["session_token"])
		options = append(options, config.WithCredentialsProvider(keys))
	}
	cfg, err := config.LoadDefaultConfig(ctx, options...)
	if err == nil {
		_, err = cfg.Credentials.Retrieve(ctx)
	}
	if err != nil && strings.Contains(err.Error(), "access disabled to EC2 IMDS") {
		err = errors.New("no credentials were found")
	}
	return cfg, err
}

// newS3Retryer also waits out the status 429, with which compatible servers say what Amazon says with 503.
func newS3Retryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts = attempts
		throttled := retry.RetryableHTTPStatusCode{Codes: map[int]struct{}{http.StatusTooManyRequests: {}}}
		o.Retryables = append(o.Retryables, throttled)
	})
}

func s3Answer(err error) (status int, code string) {
	if refusal, ok := errors.AsType[*awshttp.ResponseError](err); ok && refusal.Response.Response != nil {
		status = refusal.HTTPStatusCode()
	}
	if coded, ok := errors.AsType[smithy.APIError](err); ok {
		code = coded.ErrorCode()
	}
	return status, code
}
