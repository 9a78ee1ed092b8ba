package web

import (
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/service/tags"
)

func (a *app) tags(c *call) error {
	tags, err := a.Workspace.Tags.List(c.ctx)
	if err != nil {
		return err
	}
	return c.show(tagsPage(tags))
}

func (a *app) createTag(c *call) error {
	tag := tags.NewTag{Name: c.text("name"), Color: c.text("color"), Description: c.text("description"), Sensitive: c.ticked("sensitive")}
	if _, err := a.Workspace.Tags.Create(c.ctx, tag); err != nil {
		return err
	}
	return c.done("/tags", "Tag created.")
}

func (a *app) updateTag(c *call) error {
	change := tags.TagChange{
		Name: new(c.text("name")), Color: new(c.text("color")), Description: new(c.text("description")), Sensitive: new(c.ticked("sensitive")),
	}
	if _, err := a.Workspace.Tags.Update(c.ctx, c.id(), change); err != nil {
		return err
	}
	return c.done("/tags", "Tag saved.")
}

func (a *app) deleteTag(c *call) error {
	if err := a.Workspace.Tags.Delete(c.ctx, c.id()); err != nil {
		return err
	}
	return c.done("/tags", "Tag deleted.")
}

// editTags puts one tag on, or takes it off, all the things that the form names.
func (a *app) editTags(c *call) error {
	edit := tags.TagEdit{Datastores: c.ids("datastore"), Containers: c.ids("container"), Checks: c.ids("check")}
	for _, name := range c.r.Form["field"] {
		edit.Fields = append(edit.Fields, labels.FieldRef{ContainerID: c.optionalID("of"), Field: name})
	}
	confirmation := "Tag put on "
	if tag := []string{c.text("tag")}; c.ticked("untag") {
		edit.Remove, confirmation = tag, "Tag taken off "
	} else {
		edit.Add = tag
	}
	changed, err := a.Workspace.Tags.Edit(c.ctx, edit)
	if err != nil {
		return err
	}
	return c.doneHere(confirmation + counted(changed, "item") + ".")
}

// suggestTags fills a tag box's list when it is first used, so that pages need not carry every tag.
func (a *app) suggestTags(c *call) error {
	tags, err := a.Workspace.Tags.List(c.ctx)
	if err != nil {
		return err
	}
	return c.show(tagSuggestions(tags))
}
