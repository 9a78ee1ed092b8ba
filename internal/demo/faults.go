package demo

import (
	"slices"
	"strings"
	"time"
)

// fault spoils the books from some days before now, until it is mended.
type fault struct {
	// Days before now. It is never mended when mended is 0.
	since, mended int
	// spoil is given the orders of the hours before the fault began.
	spoil func(b *books, recent []order)
}

// PlantFaults gives the shop three bad weeks.
func (s *Shop) PlantFaults() {
	s.faults = []fault{
		{since: 16, mended: 12, spoil: func(_ *books, recent []order) {
			recent[3].customer, recent[11].customer, recent[12].customer = 0, 0, 0
		}},
		{since: 10, mended: 8, spoil: func(b *books, _ []order) { b.products[7].cents = 0 }},
		{since: 6, spoil: func(b *books, _ []order) {
			b.customers[41].email = strings.Replace(b.customers[41].email, "@", " at ", 1)
		}},
		{since: 4, spoil: func(_ *books, recent []order) { recent[5].status, recent[9].status = "sent", "SHIPPED" }},
		{since: 2, spoil: func(_ *books, recent []order) { recent[2].note = "charge my card 4111 1111 1111 1111" }},
		{since: 2, spoil: func(b *books, recent []order) { b.paidUntil = recent[0].ordered }},
		{since: 1, spoil: func(_ *books, recent []order) {
			for _, i := range []int{4, 14, 15} {
				recent[i].cents = (recent[i].cents + 1000) * 100
			}
		}},
		{spoil: func(b *books, _ []order) { weighInGrams(b.parcels[parcelFile(s.daysAgo(1))], "Northwind") }},
		{spoil: func(b *books, recent []order) {
			recent[1].customer = 99999
			late := slices.IndexFunc(recent, func(o order) bool { return !o.shipped.IsZero() })
			recent[late].shipped = recent[late].ordered.Add(-2 * time.Hour)
			b.orders = append(b.orders, recent[20])
		}},
	}
}

// books is what the shop's files hold at one time.
type books struct {
	customers []customer
	products  []product
	orders    []order
	paidUntil time.Time
	// parcels holds the rows of each day's file by its name.
	parcels map[string][][]string
}

// booksAt holds what was settled by then: an order is exported some hours after it was placed.
func (s *Shop) booksAt(at time.Time) *books {
	const settling, recentOrders = 4 * time.Hour, 30
	exported := func(at time.Time) int {
		compareTime := func(o order, t time.Time) int { return o.ordered.Compare(t) }
		n, _ := slices.BinarySearchFunc(s.orders, at.Add(-settling), compareTime)
		return n
	}
	b := &books{
		customers: slices.DeleteFunc(slices.Clone(s.customers), func(c customer) bool { return c.joined.After(at) }),
		products:  slices.Clone(s.products),
		orders:    slices.Clone(s.orders[:exported(at)]),
		paidUntil: at,
		parcels:   s.parcelsUntil(at),
	}
	for _, f := range s.faults {
		began := s.daysAgo(f.since)
		if !at.Before(began) && (f.mended == 0 || at.Before(s.daysAgo(f.mended))) {
			f.spoil(b, b.orders[exported(began)-recentOrders:exported(began)])
		}
	}
	return b
}

func (s *Shop) daysAgo(days int) time.Time { return s.now.Add(-time.Duration(days) * day) }
