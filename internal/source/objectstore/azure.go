package objectstore

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
)

const (
	azureTitle  = "Azure Blob Storage"
	azureSignIn = "set AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN " +
		"or a service principal's AZURE_CLIENT_ID, AZURE_TENANT_ID and AZURE_CLIENT_SECRET, " +
		"or add ?auth=cli for az login or ?auth=instance for a managed identity"
	cliAuth = "cli"
)

// AzureBlob reads a container of Azure Blob Storage or Data Lake Storage.
var AzureBlob = provider{
	Connector: source.Connector{
		Name: "azureblob", Title: azureTitle, Schemes: []string{"azblob", "az", "azureblob", "abfss", "wasbs"},
		Example: "azblob://container/exports?account=name", TestedOn: "Azurite",
		Settings: []source.Setting{
			{Name: "account", Hint: "the storage account, or AZURE_STORAGE_ACCOUNT"},
			{Name: "key", Hint: "the account's key, or AZURE_STORAGE_KEY", Secret: true},
			{Name: "sas", Hint: "a shared access signature, or AZURE_STORAGE_SAS_TOKEN", Secret: true},
		},
	},
	place: func(address *url.URL, settings source.Settings) {
		if address.User != nil { // container@account.dfs.core.windows.net
			settings[bucketSetting] = address.User.Username()
			settings["account"], _, _ = strings.Cut(address.Host, ".")
		}
	},
	identity: []string{"account"},
	open:     openAzure,
	answer:   azureAnswer,
	signIn:   azureSignIn,
	right:    "the role Storage Blob Data Reader, or a signature that may read and list",
}.connector(source.Setting{
	Hint:    "credentials (a key, a signature or a service principal), cli (az login), instance (a managed identity) or anonymous",
	Choices: []string{credentialsAuth, cliAuth, instanceAuth, anonymousAuth},
})

func openAzure(ctx context.Context, settings source.Settings, env source.Env) (objectClient, error) {
	options := &container.ClientOptions{ClientOptions: azcore.ClientOptions{
		Transport: &http.Client{Transport: newTransport(env)},
		Retry:     policy.RetryOptions{MaxRetries: attempts - 1},
		Telemetry: policy.TelemetryOptions{ApplicationID: env.Tag},
	}}
	client, err := azureClient(ctx, settings, options)
	if err != nil {
		return nil, err
	}
	return azureObjects{client}, nil
}

func azureClient(
	ctx context.Context, settings source.Settings, options *container.ClientOptions,
) (*container.Client, error) {
	name, auth := settings[bucketSetting], settings[authSetting]
	key, signature := settings["key"], settings["sas"]
	if key == "" && signature == "" {
		key, signature = os.Getenv("AZURE_STORAGE_KEY"), os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	}
	account := cmp.Or(settings["account"], os.Getenv("AZURE_STORAGE_ACCOUNT"))
	connection := os.Getenv("AZURE_STORAGE_CONNECTION_STRING")
	if connection != "" && auth == credentialsAuth && account+settings[endpointSetting] == "" {
		return container.NewClientFromConnectionString(connection, name, options)
	}
	if account == "" || strings.Trim(account, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return nil, problem.New(problem.Invalid, "%s needs the name of a storage account", azureTitle).
			WithCure("add ?account=name to the URL")
	}
	endpoint := cmp.Or(settings[endpointSetting], "https://"+account+".blob.core.windows.net")
	address := endpoint + "/" + url.PathEscape(name)
	switch {
	case auth == anonymousAuth:
		return container.NewClientWithNoCredential(address, options)
	case auth == credentialsAuth && key != "":
		shared, err := container.NewSharedKeyCredential(account, key)
		if err != nil {
			return nil, noCredentials(azureTitle, "the key is not base64",
				"copy it again from the account's access keys")
		}
		return container.NewClientWithSharedKeyCredential(address, shared, options)
	case auth == credentialsAuth && signature != "":
		return container.NewClientWithNoCredential(address+"?"+strings.TrimPrefix(signature, "?"), options)
	}
	identity, err := azureIdentity(auth)
	if err == nil {
		request := policy.TokenRequestOptions{Scopes: []string{"https://storage.azure.com/.default"}}
		_, err = identity.GetToken(ctx, request)
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, noCredentials(azureTitle, cause, azureSignIn)
	}
	return container.NewClient(address, identity, options)
}

// azureIdentity takes the one way that was asked for. The library's default chain would try them all.
func azureIdentity(auth string) (azcore.TokenCredential, error) {
	clientID := os.Getenv("AZURE_CLIENT_ID")
	switch {
	case auth == cliAuth:
		return azidentity.NewAzureCLICredential(nil)
	case auth == instanceAuth && clientID != "":
		options := &azidentity.ManagedIdentityCredentialOptions{ID: azidentity.ClientID(clientID)}
		return azidentity.NewManagedIdentityCredential(options)
	case auth == instanceAuth:
		return azidentity.NewManagedIdentityCredential(nil)
	case clientID == "":
		return nil, errors.New("no credentials were found")
	case os.Getenv("AZURE_FEDERATED_TOKEN_FILE") != "":
		return azidentity.NewWorkloadIdentityCredential(nil)
	}
	return azidentity.NewEnvironmentCredential(nil)
}

func azureAnswer(err error) (status int, code string) {
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return refusal.StatusCode, refusal.ErrorCode
	}
	return 0, ""
}
