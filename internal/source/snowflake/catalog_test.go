package snowflake

import (
	"testing"

	sf "github.com/snowflakedb/gosnowflake/v2"

	st "github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestCatalogSplitsAResultThatIsTooLarge(t *testing.T) {
	tooLarge := classify(&sf.SnowflakeError{Number: 90030, Message: "Information schema query returned too much data. Please repeat query with more selective predicates."})
	catalog := st.Catalog{
		{To: "last_ddl", Rows: `
			PUBLIC|ITEMS|BASE TABLE|1767323045000|12
			PUBLIC|ORDERS|BASE TABLE|1767323046000|3
			MART|TOTALS|MATERIALIZED VIEW|1767323047000|`},
		{To: "BETWEEN 'ITEMS' AND 'ITEMS'", Rows: "PUBLIC|ITEMS|SHOP|NUMBER|38|0||YES\nPUBLIC|ITEMS|N|NUMBER|38|0||YES\nPUBLIC|ITEMS|DOC|VARIANT||||YES"},
		{To: "BETWEEN 'ORDERS' AND 'ORDERS'", Rows: "PUBLIC|ORDERS|N|NUMBER|38|0||NO\nPUBLIC|ORDERS|SHOP|NUMBER|4|0||NO\nPUBLIC|ORDERS|AT|TIMESTAMP_LTZ|||3|YES"},
		{To: "BETWEEN 'TOTALS' AND 'TOTALS'", Rows: "MART|TOTALS|SUM|NUMBER|22|2||YES\nMART|TOTALS|NOTE|TEXT||||YES"},
		{To: "information_schema.columns", Err: tooLarge},
		{To: "PRIMARY KEYS", Rows: "2026|DB|PUBLIC|ORDERS|N|2|PK|false|\n2026|DB|PUBLIC|ORDERS|SHOP|1|PK|false|"},
		{To: "UNIQUE KEYS"},
		{To: "view_definition", Rows: "MART|TOTALS|create materialized view totals as select sum(n), max(doc) from public.items;"},
		{To: "IMPORTED KEYS", Rows: `
			2026|DB|PUBLIC|ORDERS|N|DB|PUBLIC|ITEMS|N|2|NO ACTION|NO ACTION|FK|PK|NOT DEFERRABLE|false|
			2026|DB|PUBLIC|ORDERS|SHOP|DB|PUBLIC|ITEMS|SHOP|1|NO ACTION|NO ACTION|FK|PK|NOT DEFERRABLE|false|
			2026|OTHER|PUBLIC|ORDERS|N|DB|PUBLIC|ITEMS|N|1|NO ACTION|NO ACTION|FAR|PK|NOT DEFERRABLE|false|`},
		{To: `SYSTEM$LAST_CHANGE_COMMIT_TIME('"PUBLIC"."ORDERS"')`, Rows: "1661920053987000000"},
	}
	listed := catalog.List(t, readCatalog, "PUBLIC", "MART")
	st.Equal(t, st.Outlines(listed), map[string]string{
		"ITEMS":       "table: SHOP integer, N integer, DOC json; [SHOP N] -> ORDERS[SHOP N]",
		"ORDERS":      "table: N integer!, SHOP integer!, AT timestamptz(0,3); key [SHOP N]",
		"MART.TOTALS": "materialized_view: SUM decimal(22,2), NOTE text",
	})
	st.Equal(t, st.Origins(listed, "MART.TOTALS"), "SUM < ITEMS.N; NOTE < ITEMS.DOC")
	token, err := signal(t.Context(), catalog, listed["ORDERS"])
	st.Must(t, err)
	st.Equal(t, []string{listed["ORDERS"].SchemaTime, token}, []string{"1767323046000", "1661920053987000000"})
	st.Equal(t, listed["ORDERS"].KeysEnforced, false)
}
