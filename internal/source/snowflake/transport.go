package snowflake

import (
	"crypto/rsa"
	"database/sql"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	sf "github.com/snowflakedb/gosnowflake/v2"
	"github.com/youmark/pkcs8"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// quieten must run before the driver's first connector is made. The driver would otherwise probe cloud metadata
// addresses, unpack and load a native library, and log to standard error.
var quieten = sync.OnceValue(func() error {
	return errors.Join(
		os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"),
		os.Setenv("SF_DISABLE_MINICORE", "true"),
		sf.GetLogger().SetLogLevel("off"))
})

func newTransport(settings source.Settings, env source.Env) (*sqlsource.Driver, error) {
	if err := quieten(); err != nil {
		return nil, sqlsource.Unusable(err)
	}
	account, _, _ := strings.Cut(settings["host"], ".")
	statementTimeout := int((env.QueryTimeout + sqlsource.FarewellLimit).Seconds())
	config := sf.Config{
		Account: account, Host: settings["host"], Port: sqlsource.Int(settings["port"]), User: settings["user"],
		Database: settings["database"], Warehouse: settings["warehouse"], Role: settings["role"],
		// These bound one request. CleanupTimeout would send a cancel in the background, to be lost if Assay exits.
		Application:    "Assay",
		RequestTimeout: 2 * time.Minute, //nolint:staticcheck // it has no successor yet
		ClientTimeout:  2 * time.Minute, //nolint:staticcheck // it has no successor yet
		// The driver must give up before Assay does, or a rate limit would be reported as no answer.
		LoginTimeout: min(30*time.Second, env.QueryTimeout/2), //nolint:staticcheck // as above
		Params: map[string]*string{
			"QUERY_TAG": new(env.Tag), "TIMEZONE": new(env.Zone.String()),
			"QUOTED_IDENTIFIERS_IGNORE_CASE": new("false"),
			"STATEMENT_TIMEOUT_IN_SECONDS":   new(fmt.Sprint(statementTimeout)),
			"ROWS_PER_RESULTSET":             new("0"), "CLIENT_TELEMETRY_ENABLED": new("false"),
		},
	}
	if schemas := sqlsource.SchemaList(settings); len(schemas) > 0 {
		config.Schema = schemas[0]
	}
	if settings["sslrootcert"] != "" {
		tls, err := sqlsource.TLSConfig(settings)
		if err != nil {
			return nil, err
		}
		tls.ServerName = "" // large results come from other hosts
		config.Transporter = &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tls}
	}
	if err := signIn(&config, settings); err != nil {
		return nil, err
	}
	return &sqlsource.Driver{DB: sql.OpenDB(sf.NewConnector(sf.SnowflakeDriver{}, config)), Field: resultField}, nil
}

func signIn(config *sf.Config, settings source.Settings) (err error) {
	switch auth := settings["auth"]; {
	case auth == "key-pair", auth == "" && settings["private_key"] != "":
		config.Authenticator = sf.AuthTypeJwt
		config.PrivateKey, err = privateKey(settings)
	case auth == "token", auth == "" && settings["token"] != "":
		config.Authenticator, config.Token = sf.AuthTypePat, settings["token"]
	case auth == "oauth":
		config.Authenticator, config.Token = sf.AuthTypeOAuth, settings["token"]
	case auth == "browser":
		// Unless the driver stores its ID token, each connection opens the browser.
		config.Authenticator, config.ClientStoreTemporaryCredential = sf.AuthTypeExternalBrowser, sf.ConfigBoolTrue
	case auth == "aws", auth == "azure", auth == "gcp":
		config.Authenticator = sf.AuthTypeWorkloadIdentityFederation
		config.WorkloadIdentityProvider = strings.ToUpper(auth)
	default:
		config.Password = settings["password"]
	}
	return err
}

// connectLimit outlasts the two minutes that the driver gives a person in the browser. It is 0 for the usual limit.
func connectLimit(settings source.Settings) time.Duration {
	if settings["auth"] == "browser" {
		return 3 * time.Minute
	}
	return 0
}

func privateKey(settings source.Settings) (*rsa.PrivateKey, error) {
	const cure = "give private_key_file an RSA key in PKCS #8 form, and its passphrase in PRIVATE_KEY_PASSPHRASE if it has one"
	block, _ := pem.Decode([]byte(settings["private_key"]))
	if block == nil {
		return nil, problem.New(problem.Invalid, "the private key is not in PEM form").WithCure(cure)
	}
	var passphrase []byte
	if strings.HasPrefix(block.Type, "ENCRYPTED") {
		passphrase = []byte(settings["private_key_password"])
	}
	key, err := pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, passphrase)
	if err != nil {
		return nil, problem.New(problem.Unauthenticated, "the private key cannot be opened").WithCure(cure)
	}
	return key, nil
}
