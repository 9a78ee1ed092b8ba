package infer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/infer"
	"github.com/assay-dq/assay/internal/quality/profile/profiletest"
	"github.com/assay-dq/assay/internal/source/sourcetest"
)

// warehouse makes tables of whole numbers. A field is "name" for one that counts the rows, "name<N" for one drawn
// evenly from 1 to N, and "name~" for a small count.
func warehouse(specs ...string) []profiletest.Table {
	random := rand.New(rand.NewPCG(8, 8))
	var tables []profiletest.Table
	for _, spec := range specs {
		parts := strings.Fields(spec)
		table, rows := profiletest.Table{Name: parts[0]}, 0
		_, _ = fmt.Sscan(parts[1], &rows)
		table.Rows = make([][]string, rows)
		for _, field := range parts[2:] {
			name, limit, isDrawn := strings.Cut(field, "<")
			name, isCount := strings.CutSuffix(name, "~")
			table.Columns = append(table.Columns, name+" bigint")
			for row := range rows {
				value := row + 1
				if isDrawn {
					_, _ = fmt.Sscan(limit, &value)
					value = 1 + random.IntN(value)
				} else if isCount {
					value = 1 + int(1.5*random.ExpFloat64())
				}
				table.Rows[row] = append(table.Rows[row], fmt.Sprint(value))
			}
		}
		tables = append(tables, table)
	}
	return tables
}

func TestReferencesInAWarehouse(t *testing.T) {
	tables := warehouse(
		"raw_customers 60 id store_id<8",
		"raw_stores 8 id",
		"raw_orders 150 id customer_id<60 store_id<8 items~ promotion_id<5",
		"raw_items 300 id order_id<150 product_id<20 item_number~",
		"raw_products 20 id supplier_id<6",
		"stg_customers 60 customer_id store_id<8",
		"stg_stores 8 store_id",
		"stg_orders 150 order_id customer_id<60 store_id<8 order_number~",
		"stg_products 20 product_id",
		"stg_items 300 item_id order_id<150 product_id<20",
		"dim_customers 60 customer_id orders~ order_count~ num_orders~ first_order_id<150 stores~",
		"dim_products 20 product_id customers~ number_of_orders~",
		"dim_suppliers 6 supplier_id products~",
		"fct_orders 150 order_id customer_id<60 customer_order_number~ items~ item_no~",
		"promotions 5 promotion_id orders~",
		"daily_sales 40 day_number orders~ customers~ top_product_id<20 order~ new_customer~",
		"customer_ranks 60 customer_id customer_rank order_index~",
	)
	d := profiletest.AsFiles(t, tables...)
	var got []string
	for _, table := range tables {
		for _, p := range inferred(t, request(d, table.Name, infer.Standard)).Proposals {
			if p.Spec.Rule == "exists_in" {
				got = append(got, table.Name+"."+p.Spec.Field+">"+p.Spec.Ref.Container)
			}
		}
	}
	want := strings.Fields(`
		raw_customers.store_id>raw_stores raw_orders.customer_id>raw_customers raw_orders.store_id>raw_stores
		raw_items.order_id>raw_orders raw_items.product_id>raw_products
		stg_customers.store_id>stg_stores stg_orders.customer_id>stg_customers stg_orders.store_id>stg_stores
		stg_items.order_id>stg_orders stg_items.product_id>stg_products
		dim_customers.first_order_id>fct_orders fct_orders.customer_id>dim_customers
		daily_sales.top_product_id>dim_products customer_ranks.customer_id>dim_customers`)
	slices.Sort(got)
	slices.Sort(want)
	sourcetest.Equal(t, strings.Join(got, "\n"), strings.Join(want, "\n"))
}
