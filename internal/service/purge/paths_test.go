package purge

import "testing"

func TestStoredSQLLosesTheValuesOfFolders(t *testing.T) {
	const path = `split_part(filename, '/who' || '=', 2)`
	for stored, want := range map[string]string{
		`CAST(nullif('O''Neil', '') AS VARCHAR)`:                            `CAST(nullif(NULL, '') AS VARCHAR)`,
		`CAST(nullif(from_json('["Quinn","Zelda"]', '["VARCHAR"]')[1], '')`: `CAST(nullif(from_json(NULL, '["VARCHAR"]')[1], '')`,
		`CAST(nullif(nullif(` + path + `, 'x'), '') AS VARCHAR)`:            `CAST(nullif(nullif(` + path + `, 'x'), '') AS VARCHAR)`,
	} {
		if got := (storedPaths{}).Mask(stored); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
