package avrofile

// A decoded value does not say which branch of a union it is, so two records with the same fields look alike. Where a
// schema has such a union, the decoder wraps the value of every union as {"tag": value}, and the needless tags are
// then taken off.

// shape says where the unions lie in the values of a type.
type shape struct {
	// tag is the type's name as a branch of a union.
	tag     string
	isNamed bool
	// A record has members, a list or a map an item, and a union branches, which are by their tags.
	members  map[string]*shape
	item     *shape
	branches map[string]*shape
	// keepsNames marks a union whose branches keep their tags, but for those of primitive types.
	keepsNames bool
}

func (c column) shaped(s *shape) column {
	c.shape = s
	return c
}

func unionShape(branches []column) *shape {
	union, alike := &shape{branches: map[string]*shape{}}, 0
	for _, branch := range branches {
		if branch.shape == nil {
			continue
		}
		union.branches[branch.shape.tag] = branch.shape
		if branch.shape.isNamed || branch.shape.tag == "map" {
			alike++
		}
	}
	union.keepsNames = alike > 1
	return union
}

// dropTags takes the needless tags off a decoded value, which it changes in place.
func (s *shape) dropTags(value any) any {
	if s == nil {
		return value
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = s.item.dropTags(item)
		}
	case map[string]any:
		for key, inner := range value {
			switch {
			case s.branches != nil:
				value[key] = s.branches[key].dropTags(inner)
				if !s.keepsNames || s.branches[key] == nil {
					return value[key]
				}
			case s.members != nil:
				value[key] = s.members[key].dropTags(inner)
			default:
				value[key] = s.item.dropTags(inner)
			}
		}
	}
	return value
}
