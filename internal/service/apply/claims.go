package apply

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

// A claim records which settings of a container a checks file has given, so that they can be cleared when their
// lines are removed from the file. In a claim, these prefixes go before a field's name.
const typeOfField, unmaskingOfField, descriptionOfField = "the type of ", "the unmasking of ", "the description of "

// claimOf lists the settings that are not empty, as JSON by name.
// Masking is not among them, since only an admin may end that.
func claimOf(c checkfile.Container) store.Claim {
	claim := store.Claim{}
	put := func(name string, value any) {
		encoded, _ := json.Marshal(value) // plain data always marshals
		if !slices.Contains([]string{`""`, "null", "[]"}, string(encoded)) {
			claim[name] = string(encoded)
		}
	}
	for name, value := range membersOf(c.Settings) {
		put(name, value)
	}
	delete(claim, "types")
	for field, typ := range c.Settings.Types {
		put(typeOfField+field, typ)
	}
	for name, value := range map[string]any{
		"description": c.Description, "key": c.Key, "incremental": c.Incremental, "lookback": c.Lookback,
	} {
		put(name, value)
	}
	if !c.Loads.IsZero() {
		put("loads", c.Loads)
	}
	for _, field := range c.Fields {
		put(descriptionOfField+strings.ToLower(field.Name), field.Description)
		if field.Masked != nil && !*field.Masked {
			put(unmaskingOfField+strings.ToLower(field.Name), true)
		}
	}
	return claim
}

func membersOf(settings schema.FileSettings) (members map[string]json.RawMessage) {
	encoded, _ := json.Marshal(settings) // settings always marshal, and leave out what is empty
	_ = json.Unmarshal(encoded, &members)
	return members
}

// currentSettings lists a container's stored settings in the form of a claim.
func currentSettings(c store.Container, notes []store.FieldNote) store.Claim {
	return claimOf(checkfile.Container{
		Description: c.Description, Key: c.Key, Incremental: c.Identifier, Lookback: c.Lookback,
		Settings: c.FileSettings,
		Loads:    c.LoadSettings,
		Fields: lists.Map(notes, func(note store.FieldNote) checkfile.Field {
			return checkfile.Field{Name: note.Name, Description: note.Description, Masked: note.Masked}
		}),
	})
}

// claimsAfter gives the containers whose claims the files change, with the claims that each then has.
func (a *applier) claimsAfter(files []checkfile.File) map[*catalog.Entry]map[string]store.Claim {
	after := map[*catalog.Entry]map[string]store.Claim{}
	for _, file := range files {
		said := map[*catalog.Entry]store.Claim{}
		for _, c := range file.Containers {
			if e, unknown := a.cat.FindInFile(c.Name); unknown == nil {
				claim := claimOf(c)
				maps.Copy(claim, said[e])
				said[e] = claim
			}
		}
		for _, e := range a.cat.All {
			before := e.Claims[file.ID]
			claim, named := said[e]
			if glob, defines := before["glob"]; defines && !named { // without it, the container would be lost
				claim = store.Claim{"glob": glob}
			}
			if maps.Equal(claim, before) || !named && !a.cat.Filter.MatchesSchema(e.Definition) {
				continue
			}
			if after[e] == nil {
				after[e] = map[string]store.Claim{}
				maps.Copy(after[e], e.Claims)
			}
			if after[e][file.ID] = claim; len(claim) == 0 {
				delete(after[e], file.ID)
			}
		}
	}
	return after
}

func (a *applier) recordClaims(ctx context.Context, q *store.Queries, files []checkfile.File) error {
	for e, claims := range a.claimsAfter(files) {
		e.Claims = claims
		if err := q.UpdateContainerClaims(ctx, e.Container); err != nil {
			return err
		}
	}
	return nil
}

// withdrawSettings ends the settings that no file claims any more, unless a person has changed them since.
func (a *applier) withdrawSettings(ctx context.Context, files []checkfile.File) error {
	after := a.claimsAfter(files)
	for _, e := range a.cat.All {
		if after[e] == nil || len(e.Claims) == 0 {
			continue
		}
		withdraw := func(q *store.Queries) error { return a.withdraw(ctx, q, e, after[e]) }
		if err := a.s.Store.Write(ctx, withdraw); err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) withdraw(
	ctx context.Context, q *store.Queries, e *catalog.Entry, remaining map[string]store.Claim,
) error {
	notes, err := q.FieldNotes(ctx, e.ID)
	if err != nil {
		return err
	}
	ended := map[string]bool{}
	for name, value := range currentSettings(e.Container, notes) {
		gave := func(claim store.Claim) bool { return strings.EqualFold(claim[name], value) }
		gives := func(claim store.Claim) bool { return claim[name] != "" }
		if slices.ContainsFunc(slices.Collect(maps.Values(e.Claims)), gave) &&
			!slices.ContainsFunc(slices.Collect(maps.Values(remaining)), gives) {
			ended[name] = true
		}
	}
	if len(ended) == 0 {
		return nil
	}
	names := strings.Join(slices.Sorted(maps.Keys(ended)), ", ")
	a.addDifference(Changed, e.Name, "", checkfile.Position{}, "no longer set: "+names)
	if _, err := containers.ChangeEntry(ctx, q, e, clearSettings(e.FileSettings, ended)); err != nil {
		return err
	}
	for _, note := range notes {
		if err := a.withdrawFrom(ctx, q, e.Container, note, ended); err != nil {
			return err
		}
	}
	return nil
}

func clearSettings(settings schema.FileSettings, ended map[string]bool) containers.ContainerChange {
	change := containers.ContainerChange{FileSettings: &schema.FileSettings{}, ProposeIdentifier: ended["incremental"]}
	settings.Types = maps.Clone(settings.Types)
	maps.DeleteFunc(settings.Types, func(field string, _ schema.Type) bool { return ended[typeOfField+field] })
	members := membersOf(settings)
	maps.DeleteFunc(members, func(name string, _ json.RawMessage) bool { return ended[name] })
	encoded, _ := json.Marshal(members) // they have just been settings
	_ = json.Unmarshal(encoded, change.FileSettings)
	if ended["description"] {
		change.Description = new("")
	}
	if ended["key"] {
		change.Key = &[]string{}
	}
	if ended["loads"] {
		change.Loads = &load.Settings{}
	}
	if ended["lookback"] {
		change.Lookback = new("")
	}
	return change
}

func (a *applier) withdrawFrom(
	ctx context.Context, q *store.Queries, c store.Container, note store.FieldNote, ended map[string]bool,
) error {
	name := strings.ToLower(note.Name)
	if ended[descriptionOfField+name] {
		note.Description = ""
	}
	remasks := ended[unmaskingOfField+name]
	if remasks {
		note.Masked = nil
	}
	if err := q.SaveFieldNote(ctx, note); err != nil || !remasks {
		return err
	}
	if err := a.s.Purger.AfterMasking(ctx, q, labels.OnField(c, note.Name)); err != nil {
		return err
	}
	return auth.Audit(ctx, q, "field.update", c.Name+"."+note.Name, "no longer unmasked")
}

// hasClaims reports whether any of the files has given settings to a datastore's containers.
func (s *Service) hasClaims(ctx context.Context, datastoreID int64, files []checkfile.File) (bool, error) {
	containers, err := s.Store.ContainersOf(ctx, datastoreID)
	return slices.ContainsFunc(containers, func(c store.Container) bool {
		return slices.ContainsFunc(files, func(file checkfile.File) bool { return c.Claims[file.ID] != nil })
	}), err
}
