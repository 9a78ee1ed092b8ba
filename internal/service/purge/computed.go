package purge

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// inputFields are the fields of the containers that a query names, in lower case.
type inputFields struct {
	// masked says of each field whether a person has masked it, directly or by a tag.
	masked map[string]bool
	// namesMasked means that the query also names a masked field, so any field that it computes may show its values.
	namesMasked bool
}

func (in inputFields) mayShowMasked(field string) bool {
	masked, isInput := in.masked[strings.ToLower(field)]
	return masked || !isInput && in.namesMasked
}

// mentions reports whether a query, in lower case, has the last part of a name as a word.
func mentions(query, name string) bool {
	word := strings.ToLower(name[strings.LastIndex(name, ".")+1:])
	return strings.Contains(query, word) && regexp.MustCompile(`(^|[^\pL\pN_])`+regexp.QuoteMeta(word)+`($|[^\pL\pN_])`).MatchString(query)
}

func inputsOf(ctx context.Context, q *store.Queries, computed store.Container) (inputFields, error) {
	in, query := inputFields{masked: map[string]bool{}}, strings.ToLower(computed.Query)
	d, err := q.Datastore(ctx, computed.DatastoreID)
	if err != nil {
		return in, err
	}
	containers, err := q.ContainersOf(ctx, d.ID)
	if err != nil {
		return in, err
	}
	for _, c := range containers {
		if c.Kind == schema.Computed || !mentions(query, c.Name) {
			continue
		}
		l, err := labels.Load(ctx, q, c.ID)
		if err != nil {
			return in, err
		}
		definition, err := labels.KnownFields(ctx, q, c.ID)
		if err != nil {
			return in, err
		}
		gate := l.ManualGate(d, c) // a profile finds personal data in the computed container too
		for _, name := range definition.FieldNames() {
			masked := gate.Masked(name)
			in.masked[strings.ToLower(name)] = in.masked[strings.ToLower(name)] || masked
			in.namesMasked = in.namesMasked || masked && mentions(query, name)
		}
	}
	return in, nil
}

// MaskComputed masks the fields of a computed container that may show a masked field of its inputs, unless a person
// has decided on them.
func (s *Purger) MaskComputed(ctx context.Context, q *store.Queries, c store.Container) error {
	in, err := inputsOf(ctx, q, c)
	if err != nil {
		return err
	}
	definition, err := q.Definition(ctx, c.ID)
	if err != nil {
		return err
	}
	gate, err := labels.Gate(ctx, q, c)
	if err != nil {
		return err
	}
	changed := false
	for _, name := range slices.DeleteFunc(definition.FieldNames(), func(name string) bool { return gate.Masked(name) || !in.mayShowMasked(name) }) {
		note, err := q.FieldNote(ctx, c.ID, name)
		if err == nil && note.Masked == nil {
			note.Masked, changed = new(true), true
			err = q.SaveFieldNote(ctx, note)
		}
		if err != nil {
			return err
		}
	}
	if !changed {
		return nil
	}
	comparisons, err := comparisonsIn(ctx, q)
	if err != nil {
		return err
	}
	return s.purgeContainer(ctx, q, c, comparisons)
}

func (s *Purger) maskAllComputed(ctx context.Context, q *store.Queries, datastoreID int64) error {
	containers, err := q.ComputedContainers(ctx, datastoreID)
	for i := 0; err == nil && i < len(containers); i++ {
		err = s.MaskComputed(ctx, q, containers[i])
	}
	return err
}
