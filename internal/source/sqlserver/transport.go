package sqlserver

import (
	"cmp"
	"database/sql"
	"fmt"
	"net/url"
	"os"

	"github.com/microsoft/go-mssqldb/azuread"
	_ "github.com/microsoft/go-mssqldb/integratedauth/krb5" // registers the authenticator "krb5"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

const (
	begin = `
IF (SELECT snapshot_isolation_state FROM sys.databases WHERE name = DB_NAME()) = 1
  SET TRANSACTION ISOLATION LEVEL SNAPSHOT;
BEGIN TRANSACTION`
	end = "IF @@TRANCOUNT > 0 ROLLBACK; SET TRANSACTION ISOLATION LEVEL READ COMMITTED"
)

// newTransport runs each session in a transaction that is rolled back, where the engine has such transactions.
func newTransport(settings source.Settings, env source.Env, transactional bool) (*sqlsource.Driver, error) {
	if settings["sslrootcert"] != "" && settings["encrypt"] != "disable" {
		path, err := copyAsPEM(settings)
		if err != nil {
			return nil, err
		}
		defer os.Remove(path) // the connector reads it when it is made
		settings = settings.With(source.Settings{"sslrootcert": path})
	}
	connector, err := azuread.NewConnector(connectionURL(settings, env))
	if err != nil {
		return nil, sqlsource.Unusable(err)
	}
	transport := &sqlsource.Driver{DB: sql.OpenDB(connector), Tag: env.Tag, Field: resultField}
	if transactional {
		transport.Setup = []string{
			fmt.Sprintf("SET ANSI_WARNINGS ON; SET DEADLOCK_PRIORITY LOW; SET LOCK_TIMEOUT %d",
				env.LockTimeout.Milliseconds()),
		}
		transport.Begin, transport.End, transport.NotInSnapshot = begin, end, notInSnapshot
	}
	return transport, nil
}

func connectionURL(settings source.Settings, env source.Env) string {
	parameters := url.Values{}
	for name, value := range map[string]string{
		"database": settings["database"], "app name": sqlsource.PlainTag(env.Tag),
		"applicationintent":      settings["applicationintent"],
		"encrypt":                cmp.Or(settings["encrypt"], "true"),
		"trustservercertificate": settings["trustservercertificate"],
		"certificate":            settings["sslrootcert"], "fedauth": entraWorkflow(settings["auth"]),
		"disableretry": "true", // a new connection would have another snapshot
	} {
		if value != "" {
			parameters.Set(name, value)
		}
	}
	if settings["auth"] == "kerberos" {
		parameters.Set("authenticator", "krb5")
		parameters.Set("krb5-credcachefile", sqlsource.TicketCache()) // the driver knows no default, and no FILE:
	}
	user := settings["user"]
	if tenant := settings["tenant"]; tenant != "" {
		user += "@" + tenant
	}
	address := url.URL{
		Scheme: "sqlserver", User: url.UserPassword(user, settings["password"]), Host: sqlsource.Address(settings),
		Path: settings["instance"], RawQuery: parameters.Encode(),
	}
	return address.String()
}

func entraWorkflow(auth string) string {
	return map[string]string{
		"service-principal": azuread.ActiveDirectoryServicePrincipal,
		"managed-identity":  azuread.ActiveDirectoryManagedIdentity,
		"workload-identity": azuread.ActiveDirectoryWorkloadIdentity,
		"azure-cli":         azuread.ActiveDirectoryAzCli,
		"token":             azuread.ActiveDirectoryServicePrincipalAccessToken,
	}[auth]
}
