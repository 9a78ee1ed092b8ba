// Package postgres reads PostgreSQL, from version 12.
package postgres

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// Connector connects to PostgreSQL.
var Connector = sqlsource.Kind{
	About: source.Connector{
		Name: "postgres", Title: "PostgreSQL", Schemes: []string{"postgres", "postgresql"},
		Example: "postgres://user@host:5432/database", TestedOn: "PostgreSQL 15",
		Settings: sqlsource.ServerSettings("5432", sqlsource.Password(), []source.Setting{
			{Name: "database", Hint: "the database; by default the user's name"},
			{Name: "sslmode", Hint: "how TLS is used; prefer by default",
				Choices: []string{"disable", "allow", "prefer", "require", "verify-ca", "verify-full"}},
			{Name: "sslrootcert", Hint: "the file of the authority's certificate, or system"},
			{Name: "sslcert", Hint: "the file of a client certificate"},
			{Name: "sslkey", Hint: "the file of the client certificate's key"},
			{Name: "sslpassword", Hint: "the password of that key", Secret: true},
			{Name: "channel_binding", Hint: "whether the sign-in is bound to the TLS channel",
				Choices: []string{"disable", "prefer", "require"}},
			{Name: "passfile", Hint: "a file to use in place of ~/.pgpass"},
			{Name: "service", Hint: "an entry of ~/.pg_service.conf"},
			{Name: "connect_timeout", Hint: "seconds to wait for each host"},
			{Name: "target_session_attrs", Hint: "which of several hosts to take, such as prefer-standby"},
			{Name: "application_name", Hint: "shown after Assay's own tag in pg_stat_activity"},
			{Name: rowSecurity,
				Hint:    "on judges the rows that policies show the account; by default, hidden rows are an error",
				Choices: []string{"off", "on"}},
			{Name: "options", Hint: "server options, such as -c work_mem=256MB"},
		}),
	},
	Form:      sqlsource.Form{Path: []string{"database"}, Fill: fill},
	Variables: map[string]string{"password": "PGPASSWORD"},
	Engine:    newEngine,
}.Connector()

// fill takes what the URL leaves out from PGHOST and its kin, so that a datastore does not move when they do.
func fill(settings source.Settings) (source.Settings, error) {
	if settings["host"] != "" && settings["port"] != "" && settings["user"] != "" && settings["database"] != "" {
		return settings, nil
	}
	config, err := ParseConfig(settings)
	if err != nil {
		return nil, err
	}
	implied := source.Settings{
		"host": config.Host, "port": strconv.Itoa(int(config.Port)), "user": config.User, "database": config.User,
	}
	return implied.With(source.Settings{"database": config.Database}).With(settings), nil
}

// ParseConfig lets the driver apply the environment, the service file and the password file.
func ParseConfig(settings source.Settings) (*pgconn.Config, error) {
	parameters := url.Values{}
	for name, value := range settings {
		if value != "" && name != "schema" && name != rowSecurity && name != "password_file" && name != "password" {
			parameters.Set(name, value)
		}
	}
	config, err := pgconn.ParseConfig("postgres://?" + sqlsource.EncodeQuery(parameters))
	if err != nil {
		// The driver repeats the whole string before the reason.
		_, reason, _ := strings.Cut(err.Error(), "`: ")
		return nil, problem.New(problem.Invalid, "the PostgreSQL settings cannot be used: %s", reason).
			WithCure("check the URL's parameters and the PG variables of the environment")
	}
	if password := settings["password"]; password != "" {
		config.Password = password
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: cancelWait}
	}
	return config, nil
}

func newEngine(settings source.Settings, env source.Env) (sqlsource.Engine, error) {
	config, err := ParseConfig(settings)
	if err != nil {
		return sqlsource.Engine{}, err
	}
	config.RuntimeParams["application_name"] = strings.TrimSpace(env.Tag + " " + settings["application_name"])
	allowPolicies := settings[rowSecurity] == "on"
	return sqlsource.Engine{
		Dialect:   dialect.Postgres,
		Transport: newTransport(config, env, sqlsource.SchemaList(settings), allowPolicies),
		Classify:  Classify,
		Schemas:   sqlsource.ReadSchemas(schemasQuery),
		UseSchema: useSchema,
		Catalog: func(ctx context.Context, q sqlsource.Querier, listing *sqlsource.Listing) error {
			return readCatalog(ctx, q, listing, allowPolicies)
		},
		Operand: operand,
		Member:  member,
		Size:    size,
	}, nil
}
