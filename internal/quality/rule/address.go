package rule

import (
	"strings"

	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

const (
	letter    = `[A-Za-z\x{C0}-\x{24F}]`
	word      = letter + `[A-Za-z\x{C0}-\x{24F}.'-]*`
	placeName = word + `( ` + word + `)*`
	// A part starts and ends at a comma, a line break or an end of the text.
	partStart = `(^|[,\n]) *`
	partEnd   = ` *([,\r\n]|$)`
	wordStart = `(^|[ ,\n])`
	wordEnd   = `([ ,.\r\n]|$)`

	houseNumber  = `[0-9]+[A-Za-z]?([/-][0-9]+[A-Za-z]?)?`
	englishRoads = `street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|way|place|pl|` +
		`square|sq|terrace|ter|parkway|pkwy|highway|hwy|circle|cir|crescent|close|loop|trail|row|` +
		`gardens|mews|plaza|parade|alley|walk|hill|broadway`
	frenchRoads = `rue|avenue|av|boulevard|bd|place|chemin|route|allée|impasse|quai|cours`
	germanRoads = `straße|strasse|str\.?|weg|allee|platz|gasse|ring|damm|ufer|chaussee`

	stateCodes = `AL|AK|AZ|AR|CA|CO|CT|DE|DC|FL|GA|HI|ID|IL|IN|IA|KS|KY|LA|ME|MD|MA|MI|MN|MS|MO|` +
		`MT|NE|NV|NH|NJ|NM|NY|NC|ND|OH|OK|OR|PA|PR|RI|SC|SD|TN|TX|UT|VT|VA|WA|WV|WI|WY|` +
		`AB|BC|MB|NB|NL|NS|NT|NU|ON|PE|QC|SK|YT|NSW|VIC|QLD|SA|TAS|ACT`
	stateNames = `Alabama|Alaska|Arizona|Arkansas|California|Colorado|Connecticut|Delaware|Florida|Georgia|` +
		`Hawaii|Idaho|Illinois|Indiana|Iowa|Kansas|Kentucky|Louisiana|Maine|Maryland|Massachusetts|Michigan|` +
		`Minnesota|Mississippi|Missouri|Montana|Nebraska|Nevada|New Hampshire|New Jersey|New Mexico|New York|` +
		`North Carolina|North Dakota|Ohio|Oklahoma|Oregon|Pennsylvania|Rhode Island|South Carolina|South Dakota|` +
		`Tennessee|Texas|Utah|Vermont|Virginia|Washington|West Virginia|Wisconsin|Wyoming|` +
		`Alberta|British Columbia|Manitoba|New Brunswick|Newfoundland and Labrador|Nova Scotia|Ontario|` +
		`Prince Edward Island|Quebec|Québec|Saskatchewan|Yukon|New South Wales|Victoria|Queensland|South Australia|` +
		`Western Australia|Tasmania`
	countries = `united states( of america)?|u\.?s\.?a?\.?|canada|united kingdom|uk|great britain|` +
		`england|scotland|wales|northern ireland|australia|germany|deutschland|france`

	letteredPostcode = `[A-Z][0-9][A-Z] ?[0-9][A-Z][0-9]|[A-Z]{1,2}[0-9][A-Z0-9]? ?[0-9][A-Z]{2}`
	zipCode          = `[0-9]{5}(-[0-9]{4})?`
	anyPostcode      = `(` + zipCode + `|[0-9]{4}|` + letteredPostcode + `)`
)

func addressRule() Type {
	return Type{
		Name: "is_address", Scope: RowLocal,
		Summary: "The text is a postal address with the given parts, as written in the United States, Canada, " +
			"the United Kingdom, Australia, Germany or France. Its form is judged, not whether the place exists.",
		Params: []Param{fieldParam(), {
			Name: "parts", Kind: ChoicesKind, Hint: "the parts that it must have", Default: "road, city",
			Choices: []string{"road", "city", "state", "postcode", "country"},
		}},
		Example: "field: address, parts: [road, city, postcode]",
		says:    func(s Spec) string { return s.Field + " must be an address with " + joinNames(s.addressParts()) },
		judge: byText(func(s Spec, text sqlexpr.Expr) sqlexpr.Expr {
			var tests []sqlexpr.Expr
			for _, part := range s.addressParts() {
				tests = append(tests, addressPart(part, text))
			}
			return sqlexpr.And(tests...)
		}),
	}
}

func (s Spec) addressParts() []string {
	if len(s.Parts) == 0 {
		return []string{"road", "city"}
	}
	return s.Parts
}

func addressPart(part string, text sqlexpr.Expr) sqlexpr.Expr {
	matches := func(forms ...string) sqlexpr.Expr { return sqlexpr.Matches(text, strings.Join(forms, "|")) }
	state := `(` + stateCodes + `|` + stateNames + `)`
	switch part {
	case "road":
		return matches(
			wordStart+houseNumber+`,? ([^ ,\n]+ )*(?i:`+englishRoads+`)`+wordEnd,
			wordStart+houseNumber+`,? (bis |ter )?(?i:`+frenchRoads+`)\.? `+letter,
			`(?i:`+germanRoads+`) ([^ ,\n]+ )*`+houseNumber+wordEnd,
			`(?i:(unter den|am|an der|im|auf dem) )`+placeName+` `+houseNumber+wordEnd,
			wordStart+`(?i:p\.? ?o\.? box|postfach) [0-9]`)
	case "state":
		return matches(`[, \n]` + state + `,?( +` + anyPostcode + `)?` + partEnd)
	case "postcode":
		// Bare digits must follow a place or lead one after the road, or a house number would do.
		return matches(
			wordStart+`(`+letteredPostcode+`)`+wordEnd,
			`(`+letter+`\.? |[,\n] *)`+zipCode+partEnd,
			`([,\n] *|[0-9][a-z]? )[0-9]{5} `+placeName+partEnd,
			state+`,? +[0-9]{4}`+partEnd)
	case "country":
		return matches(`[, \n](?i:` + countries + `)[ .]*$`)
	}
	// A city is a name that is left once the state, the postcode and the country are taken away.
	rest := text
	endings := []string{
		`[, \n]+(?i:` + countries + `)[ .]*$`,
		`[, \n]+` + anyPostcode + ` *$`,
		`[, \n]+(` + stateCodes + `) *$`,
	}
	for _, pattern := range endings {
		rest = sqlexpr.Fn(sqlexpr.FnRegexReplace, text.Type(), rest, sqlexpr.Str(pattern), sqlexpr.Str(""))
	}
	return sqlexpr.Or(
		sqlexpr.Matches(rest, `[,\n] *`+placeName+partEnd+`|([,\n] *|[0-9][a-z]? )[0-9]{5} `+placeName+partEnd+
			`| (?i:`+englishRoads+`)\.? `+letter+`{3}[A-Za-z\x{C0}-\x{24F} .'-]*$`),
		sqlexpr.And(sqlexpr.Test(sqlexpr.FnNe, rest, text), sqlexpr.Matches(rest, partStart+placeName+`$`)))
}
