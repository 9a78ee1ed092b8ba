package cli

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/source/sourcetest"
)

// TestTextThatIsNotUTF8IsNeitherCopiedNorEqual uses two Latin-1 letters, which are both read as U+FFFD.
func TestTextThatIsNotUTF8IsNeitherCopiedNorEqual(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	database, err := sql.Open("sqlite", filepath.Join(folder, "shop.db"))
	sourcetest.Must(t, err)
	_, err = database.Exec(`CREATE TABLE a (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO a VALUES (1, CAST(x'e9' AS TEXT));
		CREATE TABLE b (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO b VALUES (1, CAST(x'e8' AS TEXT))`)
	sourcetest.Must(t, err)
	sourcetest.Must(t, database.Close())
	const checks = `containers: {a: {checks: [
  {name: filled, rule: not_null, field: name}, {name: copy, rule: data_diff, key: id, ref: {container: b}}]}}`
	sourcetest.Must(t, os.WriteFile(filepath.Join(folder, "checks.yaml"), []byte(checks), 0o600))

	const refusal = `the field "name" of a has text that is not UTF-8`
	for _, step := range []struct {
		args, want string
		code       int
	}{
		{"scan shop.db --checks checks.yaml --check filled", "1 passed", 0},
		{"scan shop.db --checks checks.yaml --check filled --passed-rows good", refusal, 2},
		{"scan shop.db --checks checks.yaml --check copy", refusal, 2},
		{"diff shop.db a shop.db b", refusal, 2},
		{"diff shop.db a shop.db b --ignore name", "Equal", 0},
	} {
		command := exec.Command("assay", strings.Fields(step.args)...)
		command.Dir, command.Env = folder, append(os.Environ(), "ASSAY_HOME="+filepath.Join(folder, "home"), "ASSAY_STATE_URL=")
		printed, _ := command.CombinedOutput()
		if code := command.ProcessState.ExitCode(); code != step.code || !strings.Contains(string(printed), step.want) {
			t.Errorf("assay %s exits %d, want %d and %q:\n%s", step.args, code, step.code, step.want, printed)
		}
	}
	if fileExists(filepath.Join(folder, "good", "a.passed.parquet")) {
		t.Error("altered rows were written")
	}
}
