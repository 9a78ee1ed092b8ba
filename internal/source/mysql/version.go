package mysql

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
)

func admit(ctx context.Context, conn *sql.Conn) error {
	var version string
	if err := conn.QueryRowContext(ctx, "SELECT VERSION()").Scan(&version); err != nil {
		return err
	}
	return checkVersion(version)
}

// checkVersion refuses a server that lacks the collation for exact text, or read-only transactions.
func checkVersion(version string) error {
	if strings.Contains(version, "TiDB") {
		return problem.New(problem.Invalid,
			"the server is TiDB (%s), which Assay does not read: it has no read-only transactions", version).
			WithCure("scan an export of its tables, or read it through Trino")
	}
	product, oldest, needed := "MySQL", []int{8, 0, 17}, "8.0.17"
	if strings.Contains(version, "MariaDB") {
		product, oldest, needed = "MariaDB", []int{10, 5, 0}, "10.5"
		version = strings.TrimPrefix(version, "5.5.5-") // MariaDB puts this first for old clients
	}
	number := make([]int, 3)
	_, err := fmt.Sscanf(version, "%d.%d.%d", &number[0], &number[1], &number[2])
	if isOld := err == nil && slices.Compare(number, oldest) < 0; isOld {
		return problem.New(problem.Invalid,
			"the server is %s %s, and Assay needs %s or later", product, version, needed).
			WithCure("upgrade it, or scan an export of its tables")
	}
	return nil
}
