package api

import (
	"context"
	"strings"

	"github.com/assay-dq/assay/internal/store"
)

// ByID is the id in a path.
type ByID struct {
	ID int64 `path:"id" minimum:"1"`
}

// Paging is the part of a listing that is wanted.
type Paging struct {
	Offset int `query:"offset" minimum:"0" maximum:"1000000000" doc:"How many items to skip"`
	Limit  int `query:"limit" minimum:"1" maximum:"1000" default:"50" doc:"The most items to give"`
}

func (p Paging) page() store.Page { return store.Page{Offset: p.Offset, Limit: p.Limit} }

// Searching is the words that every item must hold.
type Searching struct {
	Search string `query:"search" maxLength:"200" doc:"Words that must all be found, in any letter case"`
}

// InDatastore narrows a listing to one datastore.
type InDatastore struct {
	DatastoreID int64  `query:"datastore_id" minimum:"1"`
	Datastore   string `query:"datastore" doc:"A datastore's name, in place of its id"`
}

// WithTag narrows a listing to what has or inherits a tag.
type WithTag struct {
	Tag string `query:"tag" doc:"A tag's name"`
}

type (
	nothing         struct{}
	withBody[T any] struct{ Body T }
	idAndPage       struct {
		ByID
		Paging
	}
	idAndBody[T any] struct {
		ByID
		Body T
	}
	// patch keeps the body as it came, so that it can be decoded again over the settings that it changes.
	patch[T any] struct {
		ByID
		Body    T
		RawBody []byte
	}
)

// filterIDs gives the ids that a listing is narrowed to, or 0.
func (r routes) filterIDs(ctx context.Context, in InDatastore, with WithTag) (datastoreID, tagID int64, err error) {
	if datastoreID = in.DatastoreID; in.Datastore != "" {
		d, err := r.svc.Datastores.Find(ctx, in.Datastore)
		if err != nil {
			return 0, 0, err
		}
		datastoreID = d.ID
	}
	if with.Tag == "" {
		return datastoreID, 0, nil
	}
	tag, err := r.svc.Tags.Find(ctx, with.Tag)
	return datastoreID, tag.ID, err
}

// splitValues reads a parameter that may be repeated, or hold several words with commas between them.
func splitValues[T ~string](values []string) (list []T) {
	for _, value := range values {
		for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' }) {
			list = append(list, T(word))
		}
	}
	return list
}

// listingOf makes a listing of a list that is never paged.
func listingOf[T any](items []T, err error) (store.Listing[T], error) {
	return store.Listing[T]{Items: append([]T{}, items...), Total: int64(len(items))}, err
}

// pageOf cuts a page from a list that is short enough to be read whole.
func pageOf[T any](items []T, p Paging, err error) (store.Listing[T], error) {
	listing, _ := listingOf(items, nil)
	listing.Items = listing.Items[min(p.Offset, len(items)):min(p.Offset+p.Limit, len(items))]
	return listing, err
}
