package infer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

func TestADoubleLoadIsSeenDespiteItsStamp(t *testing.T) {
	for column, stamp := range map[string]func(load int) string{
		"loaded_at timestamp": func(load int) string { return fmt.Sprintf("2025-01-%02d 02:00:00", load) },
		"_etl_date date":      func(load int) string { return fmt.Sprintf("2025-01-%02d", load) },
		"batch_id bigint":     strconv.Itoa,
	} {
		random := rand.New(rand.NewPCG(1, 1))
		table := profiletest.Table{Name: "t", Columns: []string{"a decimal", "b decimal", "c decimal", column}}
		amount := func() string { return money(random.IntN(99900)) }
		for i := range 600 {
			table.Rows = append(table.Rows, []string{amount(), amount(), amount(), stamp(1 + i/20)})
		}
		proposals := inferred(t, request(profiletest.AsFiles(t, table), "t", infer.Basic)).Proposals
		for _, row := range table.Rows[580:600] {
			table.Rows = append(table.Rows, append(slices.Clone(row[:3]), stamp(31)))
		}
		sourcetest.Equal(t, findings(t, profiletest.AsFiles(t, table), "t", now(), proposals...), "unique a,b,c: 40")
		sourcetest.Equal(t, firstScan(t, infer.Basic, table), "unique a,b,c: 40")
	}
}

func TestSnapshotsKeepTheirStampInTheKey(t *testing.T) {
	table := profiletest.Table{Name: "t", Columns: []string{"item text", "a decimal", "b decimal", "c decimal", "loaded_at date"}}
	for i := range 600 {
		item := i % 200
		table.Rows = append(table.Rows, []string{word(item), money(item * 7), money(item * 11), money(item * 13), fmt.Sprint("2025-01-0", 1+i/200)})
	}
	result := inferred(t, request(profiletest.AsFiles(t, table), "t", infer.Basic))
	sourcetest.Equal(t, result.Key, []string{"item", "loaded_at"})
	sourcetest.Equal(t, firstScan(t, infer.Basic, table), "")
}

// numbered has 200 rows. Its first field counts them, and the others repeat the numbers up to 60.
func numbered(name string, fields ...string) profiletest.Table {
	table := profiletest.Table{Name: name}
	for _, field := range fields {
		table.Columns = append(table.Columns, field+" bigint")
	}
	for i := range 200 {
		table.Rows = append(table.Rows, append([]string{strconv.Itoa(i + 1)}, slices.Repeat([]string{strconv.Itoa(1 + i%60)}, len(fields)-1)...))
	}
	return table
}

func TestWhereReferencesLead(t *testing.T) {
	d := profiletest.AsFiles(t,
		numbered("orders", "id"), numbered("prices", "id"),
		numbered("daily", "day", "orders", "orders_num", "price", "order_number", "order"),
		numbered("dim_customers", "customer_id"), numbered("dim_shops", "shop_id"), numbered("raw_customers", "id"),
		numbered("raw_payments", "id", "customer_id", "shop_id"), numbered("stg_payments", "id", "customer_id"),
		numbered("fct_payments", "id", "customer_id"))
	for container, want := range map[string]string{
		"daily":        "order>orders order_number>orders",
		"raw_payments": "customer_id>raw_customers",
		"stg_payments": "customer_id>raw_customers",
		"fct_payments": "customer_id>dim_customers",
	} {
		var references []string
		for _, p := range inferred(t, request(d, container, infer.Standard)).Proposals {
			if p.Spec.Rule == "exists_in" {
				references = append(references, p.Spec.Field+">"+p.Spec.Ref.Container)
			}
		}
		slices.Sort(references)
		sourcetest.Equal(t, strings.Join(references, " "), want)
	}
}
