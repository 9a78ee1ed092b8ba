package catalog

import (
	"context"
	"fmt"

	"github.com/assay-dq/assay/internal/base/mask"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/sql/local"
	"github.com/assay-dq/assay/internal/store"
)

// Pair is two containers that are open for reading. Those of one datastore share a session, and so its snapshot.
type Pair struct {
	Sides [2]Opened
	Local *local.Engine

	folders [2]*mask.Folders
}

// MaskPaths hides the masked values in the paths of both containers' files, wherever a text has them.
func (p *Pair) MaskPaths(text string) string { return p.folders[0].Mask(p.folders[1].Mask(text)) }

// WithPair opens two containers by name outside any operation, calls work, and closes them. Unlike a check's ref,
// neither is recorded as having been read by the other.
func (s *Syncer) WithPair(
	ctx context.Context, datastores [2]store.Datastore, names [2]string, purpose string, work func(*Pair) error,
) error {
	pair := &Pair{Local: local.New(local.Options{})}
	defer pair.Local.Close()
	var in [2]*openDatastore
	// Both are opened before either is read, so that one embedded engine may read the files of both.
	for side, datastore := range datastores {
		if side > 0 && datastore.ID == datastores[0].ID {
			in[side] = in[0]
			continue
		}
		conn, err := s.Opener.OpenOn(ctx, datastore, "assay "+purpose, pair.Local)
		if err != nil {
			return err
		}
		defer conn.Close()
		in[side] = &openDatastore{conn: conn}
	}
	for side, datastore := range in {
		var err error
		if datastore.session == nil {
			if datastore.catalog, err = s.List(ctx, datastore.conn, Filter{}); err != nil {
				return err
			}
			if datastore.session, err = datastore.conn.Source.Begin(ctx); err != nil {
				return err
			}
			defer datastore.session.Close()
		}
		entry, err := datastore.catalog.Lookup(names[side])
		if err != nil {
			return fmt.Errorf("in %s: %w", datastores[side].Name, err)
		}
		if pair.Sides[side], err = s.openEntry(ctx, datastore, entry); err != nil {
			return err
		}
		target := pair.Sides[side].Target
		pair.folders[side] = s.Purger.Folders(target.Container, target.Mask)
	}
	return work(pair)
}

// openEntry inspects a container of an open datastore, and gives it with its mask.
func (s *Syncer) openEntry(ctx context.Context, in *openDatastore, entry *Entry) (Opened, error) {
	if err := s.Inspect(ctx, in.conn, entry); err != nil {
		return Opened{}, fmt.Errorf("open %q: %w", entry.Name, err)
	}
	stored, definition := entry.Snapshot()
	gate, err := labels.Gate(ctx, s.Store.Queries, stored)
	target := scan.Target{
		Source: in.conn.Source, Session: in.session, Container: definition, Zone: in.conn.Zone, Mask: gate,
	}
	return Opened{Container: stored, Target: target}, err
}
