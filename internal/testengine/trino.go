package testengine

import (
	"context"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/trinodb/trino-go-client/trino" // registers the driver
	"golang.org/x/crypto/bcrypt"
)

// StartTrino starts a throwaway Trino with the catalogs "memory", "iceberg" and "delta_lake", and a second port that
// demands a sign-in. Large is for measuring: it has the heap for millions of rows, the optimising compiler, and "hive".
func StartTrino(ctx context.Context, large bool) (*Server, error) {
	home, err := firstFile("Trino", filepath.Join(Home("trino"), "opt", "trino-server"))
	if err != nil {
		return nil, err
	}
	args, err := java(large)
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	process, err := NewProcess("trino")
	if err != nil {
		return nil, err
	}
	url := "http://" + loopback(port)
	target := "trino://assay@" + loopback(port) + "/memory/default?sslmode=disable"
	server := &Server{Process: process, Engine: EngineTrino, URL: target}
	config := fmt.Sprintf("coordinator=true\nnode.environment=test\nnode.internal-address=127.0.0.1\n"+
		"node.bind-ip=127.0.0.1\nhttp-server.http.port=%d\nhttp-server.log.enabled=false\ndiscovery.uri=%s\n"+
		"web-ui.enabled=false\nquery.min-expire-age=30s\nquery.max-history=20\n", port, url)
	// Loading every plugin would take most of the start.
	catalogs := map[string]string{"hive": "hive.metastore=file\nhive.timestamp-precision=MICROSECONDS"}
	if !large {
		catalogs = map[string]string{
			"iceberg":    "iceberg.catalog.type=TESTING_FILE_METASTORE",
			"delta_lake": "hive.metastore=file",
		}
		guard, err := server.guardTrino(home)
		if err != nil {
			return nil, process.failed(err)
		}
		config += guard
	}
	err = errors.Join(
		process.write(map[string]string{"etc/config.properties": config}),
		process.addTrinoCatalog(home, "memory", ""),
	)
	for name, format := range catalogs {
		properties := format + "\nhive.metastore.catalog.dir=file://" + process.Dir + "/" + name
		err = errors.Join(err, process.addTrinoCatalog(home, name, properties))
	}
	if err != nil {
		return nil, process.failed(err)
	}
	args = append(args, "-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties",
		"-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	ready := func(ctx context.Context) error { return trinoHasStarted(ctx, url) }
	return server, process.Start(ctx, Command{Args: args, Ready: ready})
}

func (p *Process) addTrinoPlugin(home, plugin string) error {
	return errors.Join(
		os.MkdirAll(filepath.Join(p.Dir, "plugin"), 0o755),
		os.Symlink(filepath.Join(home, "plugin", plugin), filepath.Join(p.Dir, "plugin", plugin)))
}

func (p *Process) addTrinoCatalog(home, connector, properties string) error {
	content := "connector.name=" + connector + "\n" + properties
	return errors.Join(
		p.addTrinoPlugin(home, strings.ReplaceAll(connector, "_", "-")),
		p.write(map[string]string{"etc/catalog/" + connector + ".properties": content}))
}

// What signs in on the guarded port of a Trino. The certificate is ann's too.
const (
	TrinoPassword = "p@ss word/for tests" // of ann and of bob
	TrinoTokenKey = "the HMAC key that signs the tokens of tests"
)

// trinoRules keep ann from selecting from any table named "closed", and bob from the catalog "iceberg".
const trinoRules = `{
	"catalogs": [{"user": "bob", "catalog": "iceberg", "allow": "none"}, {"allow": "all"}],
	"tables": [
		{"user": "ann", "table": "closed", "privileges": ["INSERT"]},
		{"privileges": ["SELECT", "INSERT", "DELETE", "UPDATE", "OWNERSHIP", "GRANT_SELECT"]}
	]
}`

// guardTrino prepares the port that demands a sign-in, and gives the properties that open it.
func (s *Server) guardTrino(home string) (properties string, err error) {
	port, err := FreePort()
	if err != nil {
		return "", err
	}
	const minCost = 8
	hash, err := bcrypt.GenerateFromPassword([]byte(TrinoPassword), minCost)
	if err != nil {
		return "", err
	}
	s.Guarded = &Guard{Address: loopback(port)}
	if s.Guarded.Certificate, err = writeCertificate(s.Dir); err != nil {
		return "", err
	}
	properties = fmt.Sprintf(`http-server.https.enabled=true
http-server.https.port=%d
http-server.https.keystore.path=%s
http-server.https.truststore.path=%s
http-server.authentication.type=CERTIFICATE,PASSWORD,JWT
http-server.authentication.certificate.user-mapping.pattern=CN=(.*)
http-server.authentication.jwt.key-file=etc/token.key
http-server.authentication.allow-insecure-over-http=true
internal-communication.shared-secret=for-tests
`, port, s.Guarded.Certificate, s.Guarded.Certificate)
	// Trino knows only htpasswd's prefix.
	passwords := fmt.Sprintf("ann:%[1]s\nbob:%[1]s\n", "$2y"+string(hash[3:]))
	return properties, errors.Join(s.addTrinoPlugin(home, "password-authenticators"), s.write(map[string]string{
		"etc/password-authenticator.properties": "password-authenticator.name=file\nfile.password-file=etc/passwords",
		"etc/passwords":                         passwords,
		"etc/token.key":                         base64.StdEncoding.EncodeToString([]byte(TrinoTokenKey)),
		"etc/access-control.properties":         "access-control.name=file\nsecurity.config-file=etc/rules.json",
		"etc/rules.json":                        trinoRules,
	}))
}

func trinoHasStarted(ctx context.Context, url string) error {
	if err := answering(url+"/v1/info", `"starting":false`)(ctx); err != nil {
		return err
	}
	return trinoHasNode(ctx, url)
}

// trinoHasNode fails until the server can read a table. It lists itself as an active node some seconds before it learns
// which catalogs that node has, and until then such a query finds no node to run on.
func trinoHasNode(ctx context.Context, url string) error {
	db, err := sql.Open("trino", strings.Replace(url, "://", "://admin@", 1))
	if err != nil {
		return err
	}
	defer db.Close()
	const table = "memory.default.ready"
	if _, err := db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS "+table+" AS SELECT 1 AS n"); err != nil {
		return err
	}
	var n int
	if err := db.QueryRowContext(ctx, "SELECT n FROM "+table).Scan(&n); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "DROP TABLE "+table)
	return err
}
