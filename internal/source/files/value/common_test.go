package value

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestShortNumbersReadLikeLongOnes(t *testing.T) {
	const characters = "0001234599..,-/: \xb0\xff"
	random, plain := rand.New(rand.NewPCG(1, 2)), 0
	for range 100_000 {
		buffer := make([]byte, 20)
		for i := range buffer {
			buffer[i] = characters[random.IntN(len(characters))]
		}
		// Only a text with room after it is read as one word.
		text, mark := buffer[:random.IntN(8)], ".,"[random.IntN(2)]
		got, ok := parsePlain(text, mark)
		if want, wantOK := parsePlain(slices.Clip(text), mark); got != want || ok != wantOK {
			t.Fatalf("%q gave %v, want %v", text, got, want)
		}
		if ok {
			plain++
		}
	}
	if n, _ := parsePlain([]byte("98765432 "[:8]), '.'); n.Unscaled != 98765432 || plain < 5000 {
		t.Errorf("eight digits gave %d, and %d texts were numbers", n.Unscaled, plain)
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
