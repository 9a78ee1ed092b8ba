package value

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/source/files/record"
)

func TestAColumnOfNumbersReadsLikeEachAlone(t *testing.T) {
	const characters = "0001234599998765..,-/: \x00\xb0\xff"
	random, column := rand.New(rand.NewPCG(1, 2)), record.Column{Stride: 1}
	for range 30_000 {
		start := len(column.Text)
		for range random.IntN(11) {
			column.Text = append(column.Text, characters[random.IntN(len(characters))])
		}
		column.Spans = append(column.Spans, record.NewSpan(start, len(column.Text), record.Plain))
	}
	for _, format := range []Format{{}, {Mark: '.'}, {Scale: 2}, {Mark: '.', Scale: 2}, {Mark: ',', Scale: 7}, {Mark: '.', Scale: 13}} {
		values := make([]int64, len(column.Spans))
		others := format.CommonNumbers(&column, values, nil)
		for row, got := range values {
			_, isOther := slices.BinarySearch(others, row)
			if want, ok := format.CommonNumber(column.Bytes(row)); ok == isOther || got != want {
				t.Fatalf("%q gave %d under %+v, want %d, %v", column.Bytes(row), got, format, want, ok)
			}
		}
		if len(values)-len(others) < 1000 {
			t.Errorf("only %d texts were numbers", len(values)-len(others))
		}
	}
}

func TestCommonMomentsReadLikeAnyOther(t *testing.T) {
	const characters = "0123456789.:-TZ "
	var common CommonMoments
	random, short := rand.New(rand.NewPCG(1, 2)), 0
	for range 50_000 {
		text := []byte("2000-02-29T23:59:59.1234567")[:19+random.IntN(9)]
		if random.IntN(2) == 0 {
			text = append(text, 'Z')
		}
		text[random.IntN(len(text))] = characters[random.IntN(len(characters))]
		want, fits := ParseMoment(text, "")
		for zoned, read := range map[bool]func([]byte) (int64, bool){false: common.Clock, true: common.Instant} {
			if got, ok := read(text); ok {
				if short++; !fits || want.Zoned != zoned || want.Nanos != 0 || got != want.Instant(time.UTC) {
					t.Fatalf("%q gave %d the short way, and else %v, %v", text, got, want, fits)
				}
			}
		}
	}
	if short < 5000 {
		t.Errorf("only %d texts were read the short way", short)
	}
}

func TestTheCalendar(t *testing.T) {
	for _, year := range []int{1, 1900, 2000, 2023, 2024, 2100, 9999} {
		for i := range 12 * 32 {
			month, day := i/32+1, i%32+1
			want := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
			if days, ok := daysOf(year, month, day); ok != (want.Day() == day) || ok && days*24*60*60 != want.Unix() {
				t.Errorf("%d-%d-%d gave %d, %v", year, month, day, days, ok)
			}
		}
	}
}
