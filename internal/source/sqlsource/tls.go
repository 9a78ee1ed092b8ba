package sqlsource

import (
	"crypto/tls"
	"crypto/x509"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
)

// TLSConfig verifies the host, against the setting sslrootcert if there is one, and presents sslcert and sslkey.
func TLSConfig(settings source.Settings) (*tls.Config, error) {
	config := &tls.Config{ServerName: settings["host"], MinVersion: tls.VersionTLS12}
	if settings["sslrootcert"] != "" {
		authorities, err := ReadSettingFile(settings, "sslrootcert")
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, problem.New(problem.Invalid, "%q holds no certificate", settings["sslrootcert"]).
				WithCure("give sslrootcert a PEM file")
		}
	}
	if settings["sslcert"] != "" {
		pair, err := tls.LoadX509KeyPair(settings["sslcert"], settings["sslkey"])
		if err != nil {
			return nil, problem.New(problem.Invalid, "read the client certificate: %w", err).
				WithCure("give sslcert and sslkey a PEM file each")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// UsesTLS follows the setting sslmode. Without it, TLS is used for a secret, a certificate or a port meant for it.
func UsesTLS(settings source.Settings) bool {
	if mode := settings["sslmode"]; mode != "" {
		return mode != "disable"
	}
	return settings["password"]+settings["token"]+settings["sslrootcert"]+settings["sslcert"] != "" ||
		settings["port"] == "443" || settings["port"] == "8443"
}

// Untrusted is the problem of a server whose certificate fails its check.
func Untrusted(cause string) *problem.Error {
	return problem.New(problem.Unavailable, "the server's certificate is not trusted: %s", cause).
		WithCure("name the file of its authority's certificate in the settings, and use the host name that it was issued for")
}

// LacksTLS is the problem of a port that answers a TLS handshake in the clear.
func LacksTLS() *problem.Error {
	return problem.New(problem.Unavailable, "the server does not speak TLS on this port").
		WithCure("give its port for TLS, or add sslmode=disable to the URL if nothing secret needs protecting on the way")
}

// TLSSettings are the settings that UsesTLS and TLSConfig read.
func TLSSettings() []source.Setting {
	return []source.Setting{
		{Name: "sslmode",
			Hint:    "how TLS is used; by default verify-full with a secret or on port 443 or 8443",
			Choices: []string{"disable", "verify-full"}},
		{Name: "sslrootcert", Hint: "the file of the authority's certificate"},
		{Name: "sslcert", Hint: "the file of a client certificate"},
		{Name: "sslkey", Hint: "the file of the client certificate's key"},
	}
}
