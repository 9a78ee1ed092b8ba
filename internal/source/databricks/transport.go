package databricks

import (
	"database/sql"
	"fmt"
	"maps"
	"net/url"
	"strings"

	_ "github.com/databricks/databricks-sql-go" // registers the driver "databricks"
	"github.com/rs/zerolog"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// newTransport goes through a connection string, the only place where the driver's telemetry can be turned off.
func newTransport(settings source.Settings, env source.Env) (*sqlsource.Driver, error) {
	zerolog.SetGlobalLevel(zerolog.Disabled) // the driver would log failed queries to standard error
	httpPath := "/" + strings.TrimPrefix(settings["http_path"], "/")
	address := url.URL{Scheme: "https", Host: sqlsource.Address(settings), Path: httpPath}
	if settings["sslmode"] == "disable" {
		address.Scheme = "http"
	}
	if settings["auth"] != "browser" && settings["client_id"] != "" && settings["client_secret"] != "" {
		db, err := openAsServicePrincipal(address, settings, env)
		return &sqlsource.Driver{DB: db, Tag: env.Tag}, err
	}
	parameters, err := signIn(settings)
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"catalog": settings["catalog"], "userAgentEntry": "Assay", "enableTelemetry": "false",
		"timeout":       fmt.Sprint(int((env.QueryTimeout + sqlsource.FarewellLimit).Seconds())),
		"useCloudFetch": "false", // results then come from the workspace, and not from other hosts
	} {
		parameters.Set(name, value)
	}
	maps.Copy(parameters, sessionSettings(settings["http_path"]))
	if schemas := sqlsource.SchemaList(settings); len(schemas) > 0 {
		parameters.Set("schema", schemas[0])
	}
	address.RawQuery = parameters.Encode()
	db, err := sql.Open("databricks", address.String())
	if err != nil {
		return nil, problem.New(problem.Invalid, "the Databricks settings cannot be used").
			WithCure("check the host and the http_path")
	}
	return &sqlsource.Driver{DB: db, Tag: env.Tag}, nil
}

// sessionSettings asks for UTC and ANSI mode, without which an overflow is NULL and its row goes unjudged.
// A cluster has Spark's names for them.
func sessionSettings(httpPath string) url.Values {
	session := url.Values{"timezone": {"UTC"}, "ansi_mode": {"true"}}
	if strings.Contains(httpPath, "sql/protocolv1/") {
		session.Set("spark.sql.session.timeZone", "UTC")
		session.Set("spark.sql.ansi.enabled", "true")
	}
	return session
}

func signIn(settings source.Settings) (url.Values, error) {
	switch {
	case settings["auth"] == "browser":
		return url.Values{"authType": {"OauthU2M"}}, nil
	case settings["client_id"] == "" && settings["token"] != "":
		return url.Values{"authType": {"Pat"}, "accessToken": {settings["token"]}}, nil
	}
	return nil, problem.New(problem.Unauthenticated, "there is nothing to sign in to Databricks with").
		WithCure("set DATABRICKS_TOKEN, or give a client_id and set DATABRICKS_CLIENT_SECRET")
}
