package oracle

import (
	"database/sql"
	"fmt"
	"net/url"

	ora "github.com/sijms/go-ora/v2"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// Unless integrity is enforced, the planner trusts a constraint marked RELY, and may answer from a stale view.
const sessionSettings = `ALTER SESSION SET TIME_ZONE = '+00:00' NLS_COMP = BINARY NLS_SORT = BINARY
  NLS_TERRITORY = AMERICA NLS_NUMERIC_CHARACTERS = '.,' NLS_CALENDAR = GREGORIAN QUERY_REWRITE_INTEGRITY = ENFORCED`

func newTransport(settings source.Settings, env source.Env) (*sqlsource.Driver, error) {
	if settings["service"] == "" && settings["sid"] == "" {
		return nil, problem.New(problem.Invalid, "the target names no service").
			WithCure("end it with /service or ?sid=name")
	}
	if settings["auth"] == "certificate" && settings["wallet"] == "" {
		return nil, problem.New(problem.Invalid, "there is no certificate to sign in with").
			WithCure("give the folder of its wallet as wallet")
	}
	connector := ora.NewConnector(connectionURL(settings, env))
	connector.(*ora.OracleConnector).WithKerberosAuth(kinit{})
	return &sqlsource.Driver{
		DB: sql.OpenDB(connector), Tag: env.Tag, Field: resultField,
		Setup: []string{sessionSettings},
		Begin: "SET TRANSACTION READ ONLY", End: "ROLLBACK", ManualCommit: true,
	}, nil
}

func connectionURL(settings source.Settings, env source.Env) string {
	parameters := url.Values{
		"PROGRAM": {sqlsource.PlainTag(env.Tag)}, "PREFETCH_ROWS": {"1000"},
		"SERVER LOCATION": {"UTC"}, // in the server's own zone, a clock time that the zone skips would move
		// After a cancel the driver still waits for an answer, which a server that hangs never gives.
		"READ TIMEOUT": {fmt.Sprint(int((env.QueryTimeout + sqlsource.FarewellLimit).Seconds()))},
	}
	settingOf := map[string]string{"SID": "sid", "WALLET": "wallet", "WALLET PASSWORD": "wallet_password"}
	for name, setting := range settingOf {
		if settings[setting] != "" {
			parameters.Set(name, settings[setting])
		}
	}
	if mode := settings["sslmode"]; mode != "disable" && mode+settings["wallet"] != "" {
		parameters.Set("SSL", "true")
		parameters.Set("SSL VERIFY", fmt.Sprint(mode != "require"))
	}
	user := url.UserPassword(settings["user"], settings["password"])
	if method := map[string]string{"kerberos": "KERBEROS", "certificate": "TCPS"}[settings["auth"]]; method != "" {
		parameters.Set("AUTH TYPE", method)
		user = nil // the server finds the account
	}
	address := url.URL{
		Scheme: "oracle", User: user, Host: sqlsource.Address(settings),
		Path: "/" + settings["service"], RawQuery: parameters.Encode(),
	}
	return address.String()
}
