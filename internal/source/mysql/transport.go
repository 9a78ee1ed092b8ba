package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"math"

	"github.com/go-sql-driver/mysql"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// sessionSettings undoes whatever the server's defaults would change about a result. Each server runs only the
// comment that is meant for it. Sorting and grouping look at max_sort_length bytes of a value.
const sessionSettings = `SET SESSION time_zone = '+00:00', sql_mode = 'NO_UNSIGNED_SUBTRACTION', sql_auto_is_null = 0,
  sql_select_limit = 18446744073709551615, sql_big_selects = 1, max_sort_length = 65536, sort_buffer_size = 33554432,
  /*!80003 information_schema_stats_expiry = 0, max_execution_time = %d, */ /*M! max_statement_time = %.3f, default_regex_flags = '', */
  net_write_timeout = 600, lock_wait_timeout = %.0f`

func newTransport(settings source.Settings, env source.Env) (*sqlsource.Driver, error) {
	config, err := configOf(settings)
	if err != nil {
		return nil, err
	}
	config.ConnectionAttributes = "program_name:" + sqlsource.PlainTag(env.Tag)
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, sqlsource.Unusable(err)
	}
	// The server's own limit ends a query whose client was killed.
	limit := env.QueryTimeout + sqlsource.FarewellLimit
	return &sqlsource.Driver{
		DB:    sql.OpenDB(connector),
		Tag:   env.Tag,
		Admit: admit,
		Setup: []string{
			fmt.Sprintf(sessionSettings, limit.Milliseconds(), limit.Seconds(), math.Ceil(env.LockTimeout.Seconds())),
			"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
		},
		// The snapshot is taken at the first read, when the table is already locked against TRUNCATE.
		Begin: "START TRANSACTION READ ONLY", End: "ROLLBACK",
		Field:     resultField,
		Canceller: canceller,
	}, nil
}

func configOf(settings source.Settings) (*mysql.Config, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr = "tcp", sqlsource.Address(settings)
	if socket := settings["socket"]; socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	config.User, config.Passwd, config.DBName = settings["user"], settings["password"], settings["database"]
	config.Logger = &mysql.NopLogger{}
	mode := settings["sslmode"]
	if mode == "" && settings["sslrootcert"] != "" {
		mode = "verify-full"
	}
	if mode == "disable" {
		return config, nil
	}
	var err error
	if config.TLS, err = sqlsource.TLSConfig(settings); err != nil {
		return nil, err
	}
	config.TLS.InsecureSkipVerify = mode != "verify-full"
	config.AllowFallbackToPlaintext = mode == "" || mode == "prefer"
	// Cloud IAM tokens and LDAP passwords are sent as they are, so only to a server that has proved who it is.
	config.AllowCleartextPasswords = mode == "verify-full"
	return config, nil
}

func canceller(ctx context.Context, conn *sql.Conn) (string, error) {
	var id uint64
	err := conn.QueryRowContext(ctx, "SELECT CONNECTION_ID()").Scan(&id)
	return fmt.Sprint("KILL QUERY ", id), err
}
