// Package demo makes a small shop's data, plants faults in it, and scans it day by day.
package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// shopDays is how far back the shop's orders go.
	shopDays = 84
)

// Shop is the books of a small shop up to some time. The same time gives the same books.
type Shop struct {
	now       time.Time
	customers []customer
	products  []product
	orders    []order
	faults    []fault
}

type customer struct {
	id                   int
	name, email, country string
	joined               time.Time
}

type product struct {
	sku, name, category string
	cents               int
}

type order struct {
	id int
	// customer is 0 where it was lost.
	customer         int
	sku              string
	quantity, cents  int
	status, note     string
	ordered, shipped time.Time
}

// NewShop makes books that have no fault.
func NewShop(now time.Time) *Shop {
	shop := &Shop{now: now.UTC().Truncate(time.Minute)}
	random := rand.New(rand.NewPCG(2, 8))
	shop.stock(random)
	opened := shop.now.Truncate(day).Add(-shopDays * day)
	for range 400 {
		shop.signUp(random, opened.Add(-time.Duration(1+random.IntN(365))*day))
	}
	for date := opened; date.Before(shop.now); date = date.Add(day) {
		for range 2 + random.IntN(3) {
			shop.signUp(random, date)
		}
		shop.trade(random, date)
	}
	return shop
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (s *Shop) stock(random *rand.Rand) {
	for _, line := range []struct{ category, items string }{
		{"coffee", "espresso beans,filter blend,decaf,cold brew"},
		{"tea", "sencha,assam,rooibos,chai"},
		{"brewing", "grinder,kettle,press,dripper"},
		{"tableware", "mug,glass,carafe,tray"},
	} {
		for item := range strings.SplitSeq(line.items, ",") {
			for _, grade := range []string{"Everyday", "Classic", "Reserve"} {
				sku := fmt.Sprintf("SKU-%04d", 1001+len(s.products))
				cents := 450 + 50*random.IntN(110)
				s.products = append(s.products, product{sku, grade + " " + item, line.category, cents})
			}
		}
	}
}

func (s *Shop) signUp(random *rand.Rand, date time.Time) {
	first := pick(random,
		"Ada", "Bruno", "Chen", "Dara", "Elif", "Femi", "Greta", "Hugo",
		"Ines", "Jonas", "Keiko", "Luca", "Mira", "Noor", "Omar", "Priya")
	last := pick(random,
		"Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch",
		"Linden", "Maple", "Oak", "Pine", "Rowan", "Spruce", "Willow")
	id := len(s.customers) + 1
	s.customers = append(s.customers, customer{
		id: id, name: first + " " + last, joined: date,
		email:   strings.ToLower(fmt.Sprintf("%s.%s%d@example.com", first, last, id)),
		country: pick(random, "DE", "DE", "DE", "FR", "FR", "GB", "GB", "NL", "ES", "IT"),
	})
}

// trade adds one day's orders, of which there are more at the weekend.
func (s *Shop) trade(random *rand.Rand, date time.Time) {
	count := 100 + int(math.Round(4*random.NormFloat64()))
	if date.Weekday() == time.Saturday || date.Weekday() == time.Sunday {
		count += 35
	}
	times := make([]time.Time, count)
	for i := range times {
		times[i] = date.Add(time.Duration(random.IntN(86400)) * time.Second)
	}
	slices.SortFunc(times, time.Time.Compare)
	for _, at := range times {
		item, quantity := pick(random, s.products...), pick(random, 1, 1, 1, 1, 2, 2, 3, 4)
		o := order{
			id: 10001 + len(s.orders), customer: 1 + random.IntN(len(s.customers)), sku: item.sku,
			quantity: quantity, cents: quantity * item.cents, ordered: at,
			status: pick(random, "shipped", "shipped", "shipped", "shipped", "shipped", "shipped",
				"collected", "collected", "cancelled"),
			note: pick(random, "", "", "", "", "", "", "gift wrap, please", "leave with a neighbour", "ring twice"),
		}
		if o.status == "shipped" {
			o.shipped = at.Add(time.Duration(20+random.IntN(200)) * time.Minute)
		}
		s.orders = append(s.orders, o)
	}
}
