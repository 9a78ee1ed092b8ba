package labels

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/lineage"
	"github.com/assay-dq/assay/internal/store"
)

// inheritance works out which fields may show a masked field of another container: those of views, of computed
// containers, and of tables that share rows through inheritance.
type inheritance struct {
	index       *Index
	graph       *lineage.Graph
	containers  map[string]store.Container
	definitions map[string]schema.Container
	// manual holds the gates of the containers in which a person has masked something, and masking names those.
	manual  map[string]*mask.Gate
	masking []string
	// isMaskedName says of each table's field, in lower case, whether a person has masked one of that name.
	isMaskedName map[string]bool
	known        map[lineage.Field]maskCause
	// families gives, for a table, the sets of tables that hold some of its rows: each is an heir and its ancestors.
	families map[string][][]string
}

// maskCause is why a field is masked. The zero cause means that it is not.
type maskCause struct {
	reason string
	// automatic means that only a profile's finding of personal data is behind it.
	automatic bool
}

// Inherit records which fields of a datastore are masked with those that they may show. It gives the containers that
// mask more than before.
func Inherit(ctx context.Context, q *store.Queries, datastoreID int64) (maskingMore []store.Container, err error) {
	if may, err := q.MayInheritMasks(ctx, datastoreID); err != nil || !may {
		return nil, err
	}
	d, err := q.Datastore(ctx, datastoreID)
	if err != nil {
		return nil, err
	}
	containers, err := q.ContainersOf(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	in, err := loadInheritance(ctx, q, d, containers)
	if err != nil {
		return nil, err
	}
	for _, c := range containers {
		before, masksMore := in.index.Gate(d, c), false
		for _, field := range in.definitions[c.Name].Fields {
			note := in.index.Note(c.ID, field.Name)
			reason := in.inherited(lineage.Field{Container: c.Name, Name: field.Name}).reason
			if reason == note.Inherited {
				continue
			}
			masksMore = masksMore || reason != "" && note.Masked == nil && !before.Masked(field.Name)
			note.Inherited = reason
			if err := q.SaveFieldNote(ctx, note); err != nil {
				return nil, err
			}
		}
		if masksMore {
			maskingMore = append(maskingMore, c)
		}
	}
	return maskingMore, nil
}

func loadInheritance(
	ctx context.Context, q *store.Queries, d store.Datastore, containers []store.Container,
) (*inheritance, error) {
	stored, err := q.DefinitionsOf(ctx, d.ID)
	if err != nil {
		return nil, err
	}
	index, err := Load(ctx, q, lists.Map(containers, func(c store.Container) int64 { return c.ID })...)
	if err != nil {
		return nil, err
	}
	in := &inheritance{
		index: index, containers: map[string]store.Container{}, definitions: map[string]schema.Container{},
		manual: map[string]*mask.Gate{}, isMaskedName: map[string]bool{}, known: map[lineage.Field]maskCause{},
		families: map[string][][]string{},
	}
	definitions := make([]schema.Container, len(containers))
	for i, c := range containers {
		definition, gate := stored[c.ID], index.ManualGate(d, c)
		definition.Name, definition.Kind, definition.Query = c.Name, c.Kind, cmp.Or(definition.Query, c.Query)
		definitions[i], in.containers[c.Name], in.definitions[c.Name] = definition, c, definition
		if len(definition.Ancestors) > 0 {
			family := append([]string{c.Name}, definition.Ancestors...)
			for _, name := range family {
				in.families[name] = append(in.families[name], family)
			}
		}
		if gate.MasksAny() {
			in.manual[c.Name], in.masking = gate, append(in.masking, c.Name)
		}
		for _, field := range definition.Fields {
			if name := strings.ToLower(field.Name); !c.Kind.IsDerived() {
				in.isMaskedName[name] = in.isMaskedName[name] || gate.Masked(name)
			}
		}
	}
	in.graph = lineage.NewGraph(definitions)
	return in, nil
}

// cause says why a field that another one reads is masked.
func (in *inheritance) cause(field lineage.Field) maskCause {
	own := in.ownCause(field)
	if own.reason != "" && !own.automatic || in.note(field).Masked != nil {
		return own
	}
	return cmp.Or(in.inherited(field), own)
}

// ownCause says why a field is masked, apart from what it inherits.
func (in *inheritance) ownCause(field lineage.Field) maskCause {
	note := in.note(field)
	isManual := in.manual[field.Container].Masked(field.Name)
	if !isManual && (note.Masked != nil || note.Holds == "") {
		return maskCause{}
	}
	reason := fmt.Sprintf("it may show %s.%s, which is masked", field.Container, field.Name)
	return maskCause{reason: reason, automatic: !isManual}
}

func (in *inheritance) note(field lineage.Field) store.FieldNote {
	return in.index.Note(in.containers[field.Container].ID, field.Name)
}

// shared says why a table's field is masked with that of a table which holds some of the same rows. That does not
// pass on, since two heirs of one parent share no row.
func (in *inheritance) shared(field lineage.Field) (found maskCause) {
	for _, family := range in.families[field.Container] {
		for _, name := range family {
			if _, has := in.definitions[name].Field(field.Name); !has || name == field.Container {
				continue
			}
			cause := in.ownCause(lineage.Field{Container: name, Name: field.Name})
			if cause.reason != "" && !cause.automatic {
				return cause
			}
			found = cmp.Or(found, cause)
		}
	}
	return found
}

// inherited says why a field is masked with what it reads.
func (in *inheritance) inherited(field lineage.Field) maskCause {
	if cause, done := in.known[field]; done {
		return cause
	}
	if !in.containers[field.Container].Kind.IsDerived() {
		in.known[field] = in.shared(field)
		return in.known[field]
	}
	in.known[field] = maskCause{} // names that are not qualified can make views seem to read each other
	in.known[field] = in.follow(field)
	return in.known[field]
}

func (in *inheritance) follow(field lineage.Field) (found maskCause) {
	origin, definition := in.graph.Origin(field), in.definitions[field.Container]
	own, _ := definition.Field(field.Name)
	for _, from := range origin.Fields {
		cause := in.cause(from)
		if cause.reason != "" && !cause.automatic {
			return cause
		}
		// Personal data is recognised again wherever it is whole, so only text that is made from it is masked.
		if cause.reason != "" && origin.Exact && own.Type == schema.Text {
			found = cause
		}
	}
	othersMask := slices.ContainsFunc(in.masking, func(name string) bool { return name != field.Container })
	if origin.Complete || !othersMask {
		return found
	}
	// A view that no Sync has given a lineage yet goes by its fields' names until one does.
	isMasked, isKnown := in.isMaskedName[strings.ToLower(field.Name)]
	if definition.Kind != schema.Computed && definition.Lineage == nil && isKnown && !isMasked {
		return found
	}
	reason := fmt.Sprintf("what %s reads is not fully known, and the datastore has masked fields", field.Container)
	return maskCause{reason: reason}
}
