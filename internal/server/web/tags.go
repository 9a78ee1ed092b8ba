package web

import (
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/tags"
)

func (a *app) listTags(c *request) error {
	tags, err := a.Workspace.Tags.List(c.ctx)
	if err != nil {
		return err
	}
	return c.render(tagsPage(tags))
}

func (a *app) createTag(c *request) error {
	tag := tags.NewTag{
		Name: c.text("name"), Color: c.text("color"), Description: c.text("description"),
		Sensitive: c.checked("sensitive"),
	}
	if _, err := a.Workspace.Tags.Create(c.ctx, tag); err != nil {
		return err
	}
	return c.redirectWithFlash("/tags", "Tag created.")
}

func (a *app) updateTag(c *request) error {
	all, err := a.Workspace.Tags.List(c.ctx)
	if err != nil {
		return err
	}
	if tag := editedTag(all, c.id()); tag.ID != 0 { // the service refuses an unknown one
		if err := c.mergeForm(tagInputs(tag)); err != nil {
			return err
		}
	}
	change := tags.TagChange{
		Name: new(c.text("name")), Color: new(c.text("color")), Description: new(c.text("description")),
		Sensitive: c.toggled("sensitive"),
	}
	ctx, purged := c.trackPurge()
	if _, err := a.Workspace.Tags.Update(ctx, c.id(), change); err != nil {
		return c.askToPurge(err)
	}
	return c.redirectWithFlash("/tags", withPurged("Tag saved.", purged))
}

func (a *app) deleteTag(c *request) error {
	if err := a.Workspace.Tags.Delete(c.ctx, c.id()); err != nil {
		return err
	}
	return c.redirectWithFlash("/tags", "Tag deleted.")
}

// editTags puts one tag on, or takes it off, all the things that the form names.
func (a *app) editTags(c *request) error {
	edit := tags.TagEdit{Datastores: c.ids("datastore"), Containers: c.ids("container"), Checks: c.ids("check")}
	for _, name := range c.r.Form["field"] {
		edit.Fields = append(edit.Fields, labels.FieldRef{ContainerID: c.optionalID("of"), Field: name})
	}
	confirmation := "Tag put on "
	if tag := []string{c.text("tag")}; c.checked("untag") {
		edit.Remove, confirmation = tag, "Tag taken off "
	} else {
		edit.Add = tag
	}
	ctx, purged := c.trackPurge()
	changed, err := a.Workspace.Tags.Edit(ctx, edit)
	if err != nil {
		return c.askToPurge(err)
	}
	return c.reloadWithFlash(withPurged(confirmation+countOf(changed, "item")+".", purged))
}

// suggestTags fills a tag box's list when it is first used, so that pages need not carry every tag.
func (a *app) suggestTags(c *request) error {
	tags, err := a.Workspace.Tags.List(c.ctx)
	if err != nil {
		return err
	}
	return c.render(tagSuggestions(tags))
}
