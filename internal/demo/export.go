package demo

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// Export writes the shop's files into a folder as they stood at a time: customers.csv, products.csv,
// payments.jsonl, a file of orders for each week and one of parcels for each day.
// A file that has not changed is left alone.
func (s *Shop) Export(folder string, at time.Time) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return fmt.Errorf("write the shop's data: %w", err)
	}
	for name, content := range s.booksAt(at).files() {
		path := filepath.Join(folder, name)
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
			continue
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return fmt.Errorf("write the shop's data: %w", err)
		}
		if err := os.Chtimes(path, at, at); err != nil {
			return fmt.Errorf("date the shop's data: %w", err)
		}
	}
	return nil
}

func (b *books) files() map[string][]byte {
	tables := map[string][][]string{
		"customers.csv": {{"id", "name", "email", "country", "joined_on"}},
		"products.csv":  {{"sku", "name", "category", "price"}},
	}
	for _, c := range b.customers {
		row := []string{strconv.Itoa(c.id), c.name, c.email, c.country, c.joined.Format(time.DateOnly)}
		tables["customers.csv"] = append(tables["customers.csv"], row)
	}
	for _, p := range b.products {
		tables["products.csv"] = append(tables["products.csv"], []string{p.sku, p.name, p.category, money(p.cents)})
	}
	for _, o := range b.orders {
		name := "orders_" + o.ordered.Truncate(7*day).Format(time.DateOnly) + ".csv"
		if tables[name] == nil {
			tables[name] = [][]string{
				{"id", "customer_id", "sku", "quantity", "amount", "status", "ordered_at", "shipped_at", "note"},
			}
		}
		tables[name] = append(tables[name], o.cells())
	}
	maps.Copy(tables, b.parcels)
	files := map[string][]byte{"payments.jsonl": b.payments()}
	for name, rows := range tables {
		var content bytes.Buffer
		_ = csv.NewWriter(&content).WriteAll(rows) // a buffer takes everything
		files[name] = content.Bytes()
	}
	return files
}

func (o order) cells() []string {
	customer, shipped := "", ""
	if o.customer != 0 {
		customer = strconv.Itoa(o.customer)
	}
	if !o.shipped.IsZero() {
		shipped = o.shipped.Format(time.DateTime)
	}
	return []string{
		strconv.Itoa(o.id), customer, o.sku, strconv.Itoa(o.quantity), money(o.cents), o.status,
		o.ordered.Format(time.DateTime), shipped, o.note,
	}
}

func (b *books) payments() []byte {
	var lines []byte
	methods := []string{"card", "card", "wallet", "card", "invoice", "wallet", "card"}
	for _, o := range b.orders {
		if o.status != "cancelled" && o.ordered.Before(b.paidUntil) {
			lines = fmt.Appendf(lines, `{"order_id": %d, "method": %q, "amount": %s, "paid_at": %q}`+"\n",
				o.id, methods[o.id%len(methods)], money(o.cents), o.ordered.Add(time.Minute).Format(time.RFC3339))
		}
	}
	return lines
}

func money(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
