package mysql

import (
	"testing"

	"github.com/assay-dq/assay/internal/base/problem"
	st "github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestOldServersAndTiDBAreRefused(t *testing.T) {
	for version, words := range map[string]string{
		"5.7.44-log": "8.0.17", "8.0.16": "8.0.17", "10.4.34-MariaDB-1:10.4.34": "10.5", "8.0.11-TiDB-v7.5.0": "is TiDB", "8.0.30-TiDB-v9.0.0": "is TiDB",
	} {
		st.WantProblem(t, checkVersion(version), problem.Invalid, version, words)
	}
	for _, version := range []string{"8.0.17", "8.4.2", "9.1.0-commercial", "10.5.0-MariaDB", "5.5.5-10.11.6-MariaDB", "11.4.2-MariaDB-log", "custom"} {
		st.Must(t, checkVersion(version))
	}
}
