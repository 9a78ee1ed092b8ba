package entity

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// inventor makes tables of entities with siblings. Each row starts with the number of its entity.
type inventor struct {
	*rand.Rand
	// copied is the share of entities that have further, altered records.
	copied   float64
	entities int
	rows     [][]string
}

func invent(seed uint64, size int, copied float64, family func(*inventor)) [][]string {
	v := &inventor{Rand: rand.New(rand.NewPCG(seed, 1)), copied: copied}
	for len(v.rows) < size {
		family(v)
	}
	v.Shuffle(len(v.rows), func(i, j int) { v.rows[i], v.rows[j] = v.rows[j], v.rows[i] })
	return v.rows
}

// add records an entity, and perhaps copies of it that alter changes.
func (v *inventor) add(fields []string, alter func(fields []string)) {
	v.entities++
	row := append([]string{fmt.Sprint(v.entities)}, fields...)
	v.rows = append(v.rows, row)
	for again := v.chance(v.copied); again; again = v.chance(0.2) {
		altered := slices.Clone(row)
		alter(altered[1:])
		v.rows = append(v.rows, altered)
	}
}

func (v *inventor) chance(p float64) bool { return v.Float64() < p }

func (v *inventor) pick(choices string) string {
	words := strings.Split(choices, ",")
	return words[v.IntN(len(words))]
}

// word draws from a vocabulary of the given size, in which some words are far more common than others.
func (v *inventor) word(vocabulary int) string {
	letters := rand.New(rand.NewPCG(uint64(float64(vocabulary)*v.Float64()*v.Float64()), uint64(vocabulary)))
	var word []byte
	for range 3 + letters.IntN(2) {
		word = append(word, "bcdfghklmnprstvz"[letters.IntN(16)], "aeiou"[letters.IntN(5)])
	}
	return string(word)
}

// retype abbreviates a text and mistypes a letter of it, each now and then.
func (v *inventor) retype(text string) string {
	if v.chance(0.5) {
		text = strings.NewReplacer("Street", "St.", "Road", "Rd", "Avenue", "Ave", "North", "N", "South", "S",
			"Limited", "Ltd", "Corporation", "Corp.", "International", "Intl", "Services", "Svcs", " and ", " & ",
			"Apartment ", "Apt ", "-", "").Replace(text)
	}
	if at := v.IntN(len(text)); v.chance(0.25) && text[at] >= 'a' {
		text = text[:at] + v.pick(",x,e") + text[at+1:]
	}
	return text
}

func (v *inventor) street() string { return v.word(900) + " " + v.pick("Street,Road,Avenue,Lane") }

func (v *inventor) town() (city, postcode string) {
	city = v.word(40)
	return city, fmt.Sprintf("%d%d%d", city[0], city[2]%10, v.IntN(10))
}

// businesses adds one firm, or a chain with many branches.
func businesses(v *inventor) {
	name := v.word(3000) + " " + v.pick("Services,International,Bakery,Motors,and Sons,Dental,"+v.word(3000))
	suffix := v.pick(" Limited, Corporation, Inc, LLC,")
	branches := 1
	if v.chance(0.04) {
		branches = 2 + v.IntN(25)
	}
	for range branches {
		city, postcode := v.town()
		address, phone := fmt.Sprint(1+v.IntN(400), " ", v.street()), fmt.Sprintf("%s-%07d", postcode[:3], v.IntN(1e7))
		v.add([]string{name + suffix, address, city, postcode, phone}, func(f []string) {
			f[0], f[1] = v.retype(name+v.pick(suffix+","+suffix+",, Co")), v.retype(f[1])
			if v.chance(0.35) {
				f[4] = v.pick(fmt.Sprintf(",,%s-%07d", postcode[:3], v.IntN(1e7)))
			}
			if v.chance(0.1) {
				f[1+v.IntN(3)] = ""
			}
		})
	}
}

// addresses adds the houses and flats of one street.
func addresses(v *inventor) {
	street, first := v.pick("North ,South ,,,,")+v.street(), 1+v.IntN(200)
	city, postcode := v.town()
	for house := range 1 + v.IntN(8) {
		flats := []string{""}
		if v.chance(0.1) {
			flats = []string{" Apartment 1A", " Apartment 1B", " Apartment 2A"}
		}
		for _, flat := range flats {
			v.add([]string{fmt.Sprint(first+2*house, " ", street, flat), city, postcode}, func(f []string) {
				f[0] = v.retype(f[0])
				if v.chance(0.1) {
					f[1+v.IntN(2)] = ""
				}
			})
		}
	}
}

// products adds the models of one product line.
func products(v *inventor) {
	brand, line, number := v.word(30), v.word(2000), 100+v.IntN(800)
	kind := v.pick("Wireless Mouse,Laser Printer,Digital Camera,Steam Iron,Cordless Drill,Portable Speaker")
	series := strings.ToUpper(v.word(500)[:3])
	for i := range 1 + v.IntN(5) {
		model, colour := fmt.Sprint(series, "-", number+10*i), v.pick("Black,White,Silver")
		v.add([]string{strings.Join([]string{brand, line, model, kind, colour}, " "), brand}, func(f []string) {
			words := []string{brand, line, kind, v.pick(colour + ","), model, v.pick(",,,New,with Case")}
			f[0] = v.retype(strings.Join(words, " "))
		})
	}
}

// papers adds the works of one team, whose venue a second catalogue names differently.
func papers(v *inventor) {
	var team []string
	for range 1 + v.IntN(4) {
		team = append(team, v.word(300)+" "+v.word(5000))
	}
	for range 1 + v.IntN(3) {
		var title []string
		for range 4 + v.IntN(7) {
			title = append(title, v.pick("of,for,the,"+v.word(200)+","+v.word(201)+","+v.word(4000)+","+v.word(4000)))
		}
		venue := v.IntN(3)
		fields := []string{strings.Join(title, " "), strings.Join(team, ", "), []string{"JDS", "Soil Review", "Tides"}[venue], fmt.Sprint(2000 + v.IntN(8))}
		v.add(fields, func(f []string) {
			names := slices.Clone(team)
			v.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
			if v.chance(0.3) {
				names[0] = names[0][:1] + ". " + strings.Fields(names[0])[1]
			}
			f[0], f[1] = v.retype(f[0])+v.pick(",,,, (abstract)"), strings.Join(names, ", ")
			f[2] = []string{"Annals of Dunes", "Earth Letters", "Ocean Meeting"}[venue]
		})
	}
}

// households adds people who share a family name and a home.
func households(v *inventor) {
	family, address := v.word(2000), fmt.Sprint(1+v.IntN(200), " ", v.street())
	city, _ := v.town()
	for range 1 + v.IntN(4) {
		born := fmt.Sprintf("%d-%02d-%02d", 1940+v.IntN(65), 1+v.IntN(12), 1+v.IntN(28))
		v.add([]string{v.word(400), family, born, address, city}, func(f []string) {
			f[0], f[1], f[3] = v.retype(f[0]), v.retype(f[1]), v.retype(f[3])
			if v.chance(0.15) {
				f[3] = fmt.Sprint(1+v.IntN(200), " ", v.street())
			}
			if v.chance(0.2) {
				f[v.IntN(5)] = ""
			}
		})
	}
}

// firms lists 120 businesses whose names and addresses are made of the same few words, and then copies of some.
func firms(seed uint64, copies int) [][]string {
	v := &inventor{Rand: rand.New(rand.NewPCG(seed, 1))}
	for owner := range strings.FieldsSeq("Abbot Birch Crane Dunlop Ellis Frost Garner Hobbs Irwin Joyce Knox Lowry Mercer Noble Osborne") {
		for trade := range strings.FieldsSeq("Haulage Foods Consulting Motors Dental Bakery Plumbing Media") {
			address := fmt.Sprint(1+v.IntN(200), " ", v.pick("High,Church,Mill,Station,Park,Victoria,Green,Manor"), " Street")
			v.add([]string{owner + " " + trade + " Limited", address, v.pick("Leeds,York,Bath,Hull")}, nil)
		}
	}
	for _, i := range v.Perm(len(v.rows))[:copies] {
		row := v.rows[i]
		v.rows = append(v.rows, []string{row[0], v.retype(row[1]), v.retype(row[2]), row[3]})
	}
	return v.rows
}
