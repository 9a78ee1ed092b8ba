package db2

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/odbc"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// driverVariable names the ODBC driver. It is no setting, because a driver is a library that gets loaded.
const driverVariable = "ASSAY_DB2_DRIVER"

func configOf(settings source.Settings, env source.Env) odbc.Config {
	attributes := map[string]string{
		"DRIVER": cmp.Or(os.Getenv(driverVariable), "Db2"), "PROTOCOL": "TCPIP",
		"HOSTNAME": settings["host"], "PORT": settings["port"], "DATABASE": settings["database"],
		"ClientApplName": sqlsource.PlainTag(env.Tag), "ConnectTimeout": "60",
		"ReceiveTimeout": fmt.Sprint(min(math.MaxInt16, int((env.QueryTimeout + sqlsource.FarewellLimit).Seconds()))),
		"PATCH2":         "15", // a decimal point, whatever the locale
	}
	maps.Copy(attributes, signIn(settings))
	mode := settings["sslmode"]
	if mode != "disable" && mode+settings["sslrootcert"]+settings["token"]+settings["api_key"] != "" {
		attributes["SECURITY"], attributes["SSLClientHostnameValidation"] = "SSL", "Basic"
		attributes["SSLServerCertificate"] = settings["sslrootcert"]
	}
	return odbc.Config{
		Attributes: attributes, Tag: env.Tag, Field: fieldOf,
		Setup: []string{fmt.Sprintf("SET CURRENT LOCK TIMEOUT %.0f", math.Ceil(env.LockTimeout.Seconds()))},
	}
}

func signIn(settings source.Settings) map[string]string {
	switch {
	case settings["token"] != "":
		return map[string]string{"AUTHENTICATION": "TOKEN", "ACCESSTOKENTYPE": "JWT", "ACCESSTOKEN": settings["token"]}
	case settings["api_key"] != "":
		return map[string]string{"AUTHENTICATION": "GSSPLUGIN", "APIKEY": settings["api_key"]}
	}
	method := map[string]string{"kerberos": "KERBEROS", "server-encrypt": "SERVER_ENCRYPT"}[settings["auth"]]
	return map[string]string{"AUTHENTICATION": method, "UID": settings["user"], "PWD": settings["password"]}
}
