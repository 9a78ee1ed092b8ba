package infer

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/missing"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// maxParents bounds the containers that are tried for one field.
const maxParents = 3

// How strongly names suggest that a field refers to a key, the strongest first.
const (
	namesContainer  = iota // customer_id to customers
	endsInContainer        // billing_customer_id to customers
	namesKey               // sku to the key sku of products
	namesOwnRow            // manager_id to the container's own key
	unnamed                // a UUID that may be found anywhere
	unrelated
)

// parent is a key that a field may refer to.
type parent struct {
	container relative
	key       schema.Field
	rank      int
}

// relative is a container with what its names tell.
// Every field is held against every container, so that is worked out once.
type relative struct {
	*schema.Container
	name   words
	entity string
	layer  layer
	key    schema.Field
	hasKey bool
	// keyName is the key's name without a table's prefix.
	keyName string
}

func relativeOf(container schema.Container) relative {
	o := relative{
		Container: &container,
		name:      wordsOf(container.Name),
		entity:    entityOf(container),
		layer:     layerOf(container),
	}
	o.key, o.hasKey = keyOf(container)
	o.keyName = unprefixed(wordsOf(o.key.Name)).joined()
	return o
}

// referrer is a field with what its name and values tell of the containers that it may refer to.
type referrer struct {
	*column
	// stems has the stem of its name, and then of what is left as each first word is dropped.
	stems            []string
	isKey, isMeasure bool
}

func referrerOf(c *column) referrer {
	r := referrer{column: c, isKey: c.words.isKey(), isMeasure: c.isMeasure()}
	for i := range max(1, len(c.words)) {
		r.stems = append(r.stems, stemOf(c.words[i:]))
	}
	return r
}

// references gives the declared references, and for other fields those that their names suggest. Only the source
// can tell whether they hold.
func (in *inference) references(ctx context.Context) ([]*candidate, error) {
	if in.request.Resolve == nil {
		return nil, nil
	}
	var found []*candidate
	isDeclared := map[string]bool{}
	for _, reference := range in.container.References {
		if slices.ContainsFunc(reference.Fields, func(name string) bool { return in.column(name) == nil }) {
			continue
		}
		spec := rule.Spec{
			Rule:   "exists_in",
			Fields: reference.Fields,
			Ref:    &rule.Ref{Container: reference.Container, Fields: reference.To},
		}
		if len(reference.Fields) == 1 {
			spec = referenceSpec(reference.Fields[0], reference.Container, reference.To[0])
		}
		found = append(found, &candidate{
			spec:      spec,
			trust:     declared,
			tolerance: 1,
			evidence:  "The source declares it as a foreign key.",
		})
		for _, name := range reference.Fields {
			isDeclared[name] = true
		}
	}
	for _, c := range in.columns {
		keyTypes := []schema.Type{schema.Integer, schema.Text, schema.UUID, schema.Decimal}
		if isDeclared[c.name] || c.present == 0 || !slices.Contains(keyTypes, c.typ) {
			continue
		}
		parents, err := in.parentsOf(ctx, referrerOf(c))
		if err != nil {
			return nil, err
		}
		for _, p := range parents {
			found = append(found, in.reference(c, p))
		}
	}
	return found, nil
}

func referenceSpec(field, container, key string) rule.Spec {
	return rule.Spec{Rule: "exists_in", Field: field, Ref: &rule.Ref{Container: container, Field: key}}
}

func (t *table) reference(c *column, p parent) *candidate {
	found := &candidate{
		spec: referenceSpec(c.name, p.container.Name, p.key.Name), trust: likely, tolerance: t.formatTolerance(),
		claim: "values occur in " + p.container.Name + "." + p.key.Name,
	}
	if p.rank == namesContainer {
		found.trust, found.tolerance = sure, 0.1
	}
	t.spareMisfits(found, c)
	if placeholders := c.placeholders(found.tolerance); len(placeholders) > 0 {
		if c.masked { // a filter would give the value away
			return certain(found, 0)
		}
		c.spare(found, placeholders)
	}
	// With many orphans the other container may hold only a part of what is referred to, or be another thing.
	if p.rank == namesContainer && c.words.isKey() || c.typ == schema.UUID {
		return certain(found, 0.9)
	}
	return certain(found, 0.25)
}

// noParent matches the values by which a reference commonly says that it refers to nothing.
var noParent = regexp.MustCompile(`(?i)^(-\d+|0[0-]*|9{3,}|guest|anonymous|root)$`)

// placeholders lists the values that stand for no parent, such as 0, in more than a share of a field's values.
func (c *column) placeholders(tolerance float64) (texts []string) {
	for code, text := range c.texts {
		isCommon := c.counts[code] > 1 && share(c.counts[code], c.present) > tolerance
		if isCommon && (noParent.MatchString(text) || c.typ == schema.Text && missing.IsMarker(text)) {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return texts
}

func (in *inference) parentsOf(ctx context.Context, c referrer) ([]parent, error) {
	var parents []parent
	for i, other := range in.others {
		// The same thing at another stage is where the rows came from, and nothing that they refer to.
		isSameThing := other.Name != in.container.Name && other.entity == in.own.entity &&
			namesOwnKey(c.words, in.container)
		if other.layer.isBuiltAfter(in.own.layer) || isSameThing && other.layer != in.own.layer {
			continue
		}
		if len(other.Fields) == 0 && rankByContainer(c, other) != unrelated {
			target, err := in.request.Resolve(ctx, "", other.Name)
			if err != nil {
				if ctx.Err() != nil {
					return nil, ctx.Err()
				}
				continue // that container reports its own trouble
			}
			other = relativeOf(target.Container)
			in.others[i] = other
		}
		if p := in.parentIn(c, other); p.rank != unrelated && compatible(c.typ, p.key.Type) {
			parents = append(parents, p)
		}
	}
	order := func(a, b parent) int {
		own := in.own.layer
		return cmp.Or(
			cmp.Compare(a.rank, b.rank),
			cmp.Compare(own.distanceTo(a.container.layer), own.distanceTo(b.container.layer)),
		)
	}
	slices.SortStableFunc(parents, order)
	if len(parents) > 0 && parents[0].rank <= endsInContainer {
		// Small integers are found in any key, so a named parent that fails is not replaced by a likelier-looking one.
		best := parents[0]
		parents = slices.DeleteFunc(parents, func(p parent) bool { return order(p, best) > 0 })
	}
	return parents[:min(maxParents, len(parents))], nil
}

func compatible(a, b schema.Type) bool { return a == b || a.IsNumeric() && b.IsNumeric() }

// entityOf names what one row of a container is: sales.dim_customers gives customer.
func entityOf(container schema.Container) string {
	name := wordsOf(container.Name[strings.LastIndex(container.Name, ".")+1:])
	if len(name) > 1 && (name[:1].has("d tbl t ref lkp lookup") || layerNamed(name[:1]) != noLayer) {
		name = name[1:]
	}
	if len(name) > 1 && name.endsIn("dim table tbl master dataset data") {
		name = name[:len(name)-1]
	}
	return singular(name.joined())
}

// stemOf is a field's name without the ending that marks it as a key.
func stemOf(name words) string {
	glued := name.joined()
	endings := []string{"uuid", "guid", "id", "key", "code", "number", "num", "no", "nr", "fk", "sk", "ref"}
	for _, ending := range endings {
		if stem, ok := strings.CutSuffix(glued, ending); ok && name.isKey() {
			return singular(stem)
		}
	}
	return singular(glued)
}

// isMeasure reports whether a field counts or measures what it is named after, as orders and price do. Such small
// numbers are found in any key.
func (c *column) isMeasure() bool {
	if !c.typ.IsNumeric() || len(c.words) == 0 {
		return false
	}
	name := c.words
	if !name.endsIn("id key fk sk code ref") && !strings.HasSuffix(name.joined(), "id") && c.tailsOffFromOne() {
		return true
	}
	if len(name) > 1 && name.endsIn("num number no nr") {
		name = name[:len(name)-1]
	}
	last := name[len(name)-1]
	isPlural := singular(last) != last
	return !name.isKey() && isPlural ||
		!c.words.isKey() && (name.isQuantity() || name.has("rating score stock discount"))
}

// tailsOffFromOne reports whether a field's commonest value is 0 or 1 and larger ones grow steadily rarer, as with
// counts and with places in a list.
func (c *column) tailsOffFromOne() bool {
	rows := map[float64]int{}
	for code, point := range c.points {
		rows[max(point, 1)] += c.counts[code]
	}
	return c.present >= MinRows && rows[1] == slices.Max(slices.Collect(maps.Values(rows))) &&
		2*(rows[1]+rows[2]+rows[3]) > c.present && rows[2] > rows[3] && rows[3] > 0 && rows[1] > 2*rows[3]
}

func rankByContainer(c referrer, other relative) int {
	stem, name := c.stems[0], other.name
	switch {
	case stem == "" || other.entity == "" || c.isMeasure:
		return unrelated
	case stem == other.entity:
		return namesContainer
	case !c.isKey:
		return unrelated
	case slices.Contains(c.stems, other.entity), len(name) > 1 && singular(name[len(name)-1]) == stem: // shop_customers
		return endsInContainer
	}
	return unrelated
}

// keyOf gives the field by which other containers would refer to this one.
func keyOf(container schema.Container) (schema.Field, bool) {
	if len(container.PrimaryKey) > 0 {
		key, ok := container.Field(container.PrimaryKey[0])
		return key, ok && len(container.PrimaryKey) == 1
	}
	for _, field := range container.Fields {
		if namesOwnKey(wordsOf(field.Name), container) {
			return field, true
		}
	}
	if len(container.Fields) == 0 {
		return schema.Field{}, false
	}
	// A first field that is named after something else, as in a link table, is itself a reference.
	first := wordsOf(container.Fields[0].Name)
	stem := stemOf(unprefixed(first))
	return container.Fields[0], first.isKey() && (len(first) == 1 && len(stem) <= 4 ||
		strings.HasPrefix(entityOf(container), stem) && len(wordsOf(container.Name)) == 1)
}

func namesOwnKey(name words, container schema.Container) bool {
	return name.joined() == "id" || name.isKey() && stemOf(name) == entityOf(container)
}

// unprefixed drops the short table prefix of a name such as c_custkey.
func unprefixed(name words) words {
	if len(name) > 1 && len(name[0]) <= 2 && name[0] != "id" {
		return name[1:]
	}
	return name
}

func (in *inference) parentIn(c referrer, other relative) parent {
	key, hasKey := other.key, other.hasKey
	p := parent{container: other, key: key, rank: unrelated}
	if other.Name == in.container.Name {
		if hasKey && key.Name != c.name &&
			c.words.has("parent manager supervisor reports boss mentor referrer referred") {
			p.rank = namesOwnRow
		}
		return p
	}
	rank := rankByContainer(c, other)
	// A field of the same name beats the key, as country_code does beside a numeric id.
	if rank == namesContainer && c.isKey {
		if same, ok := other.Field(c.name); ok {
			return parent{other, same, rank}
		}
	}
	isOwnKey := in.own.hasKey && in.own.key.Name == c.name && c.distinctShare() > 0.9
	switch keyName := other.keyName; {
	case !hasKey:
	case rank == namesContainer || rank == endsInContainer && !isOwnKey:
		p.rank = rank
	case isOwnKey:
	case keyName == unprefixed(c.words).joined() &&
		!slices.Contains([]string{"id", "key", "code", "no", "number", "index"}, keyName):
		p.rank = namesKey
	case c.typ == schema.UUID:
		p.rank = unnamed
	}
	return p
}
