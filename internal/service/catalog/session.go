package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/increment"
	"github.com/assay-dq/assay/internal/quality/profile"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/connection"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Session reads one container, and the containers that its checks refer to. All queries on its datastore share
// one snapshot where the engine has them. It is not safe for concurrent use.
type Session struct {
	Conn *connection.Conn
	// Container is the stored container, as it was at the last call of LoadMask or Open.
	Container store.Container
	// Target is what is profiled or scanned. LoadMask sets its Mask, and Open the rest.
	Target scan.Target
	// Refs holds the containers that Resolve has opened, each with the mask that it had then.
	Refs []Opened

	// masked collects the values that Target.Mask hides.
	masked mask.Recorder

	syncer *Syncer
	entry  *Entry
	own    *openDatastore
	// others are the datastores that refs have named, by the name in the ref.
	others map[string]*openDatastore
}

// Opened is a stored container with the target through which it was read.
type Opened struct {
	Container store.Container
	Target    scan.Target
}

type openDatastore struct {
	conn    *connection.Conn
	catalog *Catalog
	session source.Session
}

// NewSession prepares to read an entry of cat. It does not reach the source yet.
func (s *Syncer) NewSession(conn *connection.Conn, cat *Catalog, entry *Entry) *Session {
	session := &Session{Conn: conn, syncer: s, entry: entry, own: &openDatastore{conn: conn, catalog: cat}}
	session.Container, _ = entry.Snapshot()
	return session
}

// WithSession opens one container outside any operation, calls work, and closes it. The purpose is shown to the
// source's administrators.
func (s *Syncer) WithSession(
	ctx context.Context, container store.Container, purpose string, work func(*Session) error,
) error {
	datastore, err := s.Store.Datastore(ctx, container.DatastoreID)
	if err != nil {
		return err
	}
	conn, cat, err := s.connectAndList(ctx, datastore, "assay "+purpose, Filter{})
	if err != nil {
		return err
	}
	defer conn.Close()
	entry, err := cat.Lookup(container.Name)
	if err != nil {
		return err
	}
	index, err := labels.Load(ctx, s.Store.Queries, entry.ID)
	if err != nil {
		return err
	}
	session := s.NewSession(conn, cat, entry)
	defer session.Close()
	if err := session.LoadMask(ctx, index); err != nil {
		return err
	}
	if err := session.Open(ctx); err != nil {
		return err
	}
	return session.Folders().MaskError(work(session))
}

// LoadMask sets which fields are masked. It must come before Open, whose errors may quote values.
func (s *Session) LoadMask(ctx context.Context, index *labels.Index) error {
	s.Container, _ = s.entry.Snapshot()
	gate, err := labels.WithInputs(ctx, s.syncer.Store.Queries, s.Container, index.Gate(s.Conn.Datastore, s.Container))
	s.Target.Mask = gate.Recording(&s.masked)
	return err
}

// Folders gives the mask for the paths of the container's files.
func (s *Session) Folders() *mask.Folders {
	_, definition := s.entry.Snapshot()
	return s.syncer.Purger.Folders(definition, s.Target.Mask)
}

// MaskRefPaths masks the folders that a message names of the containers that Resolve has opened.
func (s *Session) MaskRefPaths(message string) string {
	for _, ref := range s.Refs {
		if ref.Container.ID != s.Container.ID && strings.Contains(message, "=") {
			message = s.syncer.Purger.Folders(ref.Target.Container, ref.Target.Mask).Mask(message)
		}
	}
	return message
}

// MaskingPaths gives the context in which to store and load what scans find in the container. See store.WithPathMask.
func (s *Session) MaskingPaths(ctx context.Context) context.Context {
	if folders := s.Folders(); folders != nil {
		return store.WithPathMask(ctx, folders)
	}
	return ctx
}

// SaveMaskedValues stores digests of the values that the session has masked.
func (s *Session) SaveMaskedValues(ctx context.Context, q *store.Queries) error {
	return s.syncer.Purger.SaveRecorded(ctx, q, s.Container.ID, &s.masked)
}

// Open inspects the container and begins the source's session. It may be called again after Close.
func (s *Session) Open(ctx context.Context) error {
	err := s.syncer.Inspect(ctx, s.Conn, s.entry)
	s.Container, s.Target.Container = s.entry.Snapshot()
	if err == nil && s.Container.Kind == schema.Computed { // inspecting it may have masked some of its fields
		s.Target.Mask, err = labels.Gate(ctx, s.syncer.Store.Queries, s.Container)
		s.Target.Mask = s.Target.Mask.Recording(&s.masked)
	}
	if err != nil {
		return err
	}
	session, err := s.Conn.Source.Begin(ctx)
	if err != nil {
		return err
	}
	s.own.session, s.others, s.Refs = session, map[string]*openDatastore{}, nil
	s.Target.OpenQuery = s.openQuery
	s.Target.Source, s.Target.Session, s.Target.Zone = s.Conn.Source, session, s.Conn.Zone
	return nil
}

// Close ends whatever was opened. Sessions only read, so an error on closing loses nothing.
func (s *Session) Close() {
	for _, other := range s.others {
		_, _ = other.session.Close(), other.conn.Close()
	}
	if s.own.session != nil {
		_ = s.own.session.Close()
	}
	s.own.session, s.others = nil, nil
}

// Resolve opens the container that a check refers to, by its stored name. An empty datastore means the session's.
func (s *Session) Resolve(ctx context.Context, datastore, container string) (scan.Target, error) {
	in, err := s.datastore(ctx, datastore)
	if err != nil {
		return scan.Target{}, err
	}
	entry, err := in.catalog.Lookup(container)
	if err != nil {
		return scan.Target{}, err
	}
	if err := s.recordRef(ctx, entry); err != nil {
		return scan.Target{}, err
	}
	if err := s.syncer.Inspect(ctx, in.conn, entry); err != nil {
		return scan.Target{}, fmt.Errorf("open %q: %w", entry.Name, err)
	}
	stored, definition := entry.Snapshot()
	gate, err := labels.Gate(ctx, s.syncer.Store.Queries, stored)
	if err != nil {
		return scan.Target{}, err
	}
	target := scan.Target{
		Source: in.conn.Source, Session: in.session, Container: definition, Zone: in.conn.Zone, Mask: gate,
	}
	if !slices.ContainsFunc(s.Refs, func(ref Opened) bool { return ref.Container.ID == stored.ID }) {
		s.Refs = append(s.Refs, Opened{Container: stored, Target: target})
	}
	return target, nil
}

// recordRef notes that the container's results may show another's values, for those who mask or may not see that one.
func (s *Session) recordRef(ctx context.Context, other *Entry) error {
	read, _ := other.Snapshot()
	ref := store.ContainerRef{ContainerID: s.Container.ID, RefDatastoreID: read.DatastoreID, RefContainerID: read.ID}
	known, err := s.syncer.Store.RefsFrom(ctx, s.Container.ID)
	if err != nil || slices.Contains(known, ref) {
		return err
	}
	return s.syncer.Store.Write(ctx, func(q *store.Queries) error { return q.AddContainerRef(ctx, ref) })
}

func (s *Session) datastore(ctx context.Context, name string) (*openDatastore, error) {
	if name == "" {
		return s.own, nil
	}
	if other := s.others[name]; other != nil {
		return other, nil
	}
	datastore, err := s.syncer.Opener.FindReferred(ctx, s.syncer.Store.Queries, name)
	if err != nil || datastore.ID == s.Conn.Datastore.ID {
		return s.own, err
	}
	other := &openDatastore{}
	if other.conn, err = s.syncer.Opener.OpenOn(ctx, datastore, s.Conn.Tag, s.Conn.Local); err != nil {
		return nil, err
	}
	if other.catalog, err = s.syncer.List(ctx, other.conn, Filter{}); err == nil {
		other.session, err = other.conn.Source.Begin(ctx)
	}
	if err != nil {
		_ = other.conn.Close() // the first error says more
		return nil, err
	}
	s.others[name] = other
	return other, nil
}

// ProfileRequest reads the rows that are typical of the container. That is all of them, except where each file is
// a snapshot of its own: then it is the latest file.
func (s *Session) ProfileRequest() profile.Request {
	request, container := profile.Request{Target: s.Target, Local: s.Conn.Local}, s.Target.Container
	if len(container.Files) > 0 && container.Settings.JudgesFilesApart() {
		request.Files = []string{increment.InOrder(container.Files)[len(container.Files)-1].Path}
	}
	return request
}

// RecordKey names the fields that identify a record: those that a person chose, else the declared primary key,
// else the inferred ones. A key counts only while the container has all of its fields.
func (s *Session) RecordKey(inferred []string) []string {
	for _, key := range [][]string{s.Container.Key, s.Target.Container.PrimaryKey, inferred} {
		if own := FieldsAmong(s.Target.Container, key); len(key) > 0 && len(own) == len(key) {
			return own
		}
	}
	return nil
}

// FieldsAmong gives those of the names that are fields of the container, as it spells them.
func FieldsAmong(container schema.Container, names []string) (own []string) {
	for _, name := range names {
		if field, found := container.Field(name); found {
			own = append(own, field.Name)
		}
	}
	return own
}
