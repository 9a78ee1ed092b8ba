package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/checks"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/labels"
	"github.com/assay-dq/assay/internal/store"
)

func checkCommand() *cobra.Command {
	command := group("check", "Manage checks and checks files",
		checkList(),
		formatted(verb("show TARGET CHECK", "Show a check and its last verdict", withCheck(showCheck),
			"assay check show shop orders:id_unique")),
		checkAdd(), checkSet(),
		checkStatus("activate", "Have checks scanned", store.CheckActive),
		checkStatus("draft", "Keep checks without scanning them", store.CheckDraft),
		checkStatus("archive", "Retire checks, and close their anomalies", store.CheckArchived),
		checkApply(), checkExport(), checkImport(), checkValidate(), checkSchema(),
	)
	command.Long = command.Short +
		".\n\nA CHECK is its name, or CONTAINER:NAME where several containers have a check of that name."
	return command
}

func showCheck(_ context.Context, c *call, check checks.Check) error {
	return c.printCheck(check, nil)
}

// findChecks finds one check for each pick, archived ones included.
func (c *call) findChecks(ctx context.Context, datastoreID int64, picks []string) ([]checks.Check, error) {
	statuses := []store.CheckStatus{store.CheckActive, store.CheckDraft, store.CheckArchived}
	filter := store.CheckFilter{DatastoreID: datastoreID, Statuses: statuses}
	all, err := c.Checks.List(ctx, filter, store.Page{})
	if err != nil {
		return nil, err
	}
	found := make([]checks.Check, len(picks))
	for i, pick := range picks {
		if found[i], err = pickCheck(pick, all.Items); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func pickCheck(pick string, all []checks.Check) (checks.Check, error) {
	ref := func(check checks.Check) string { return operation.CheckRef(check.Container, check.Name) }
	matching := slices.DeleteFunc(slices.Clone(all), func(check checks.Check) bool {
		return !strings.EqualFold(pick, check.Name) && !strings.EqualFold(pick, ref(check))
	})
	isArchived := func(check checks.Check) bool { return check.Status == store.CheckArchived }
	if live := slices.DeleteFunc(slices.Clone(matching), isArchived); len(live) > 0 {
		matching = live
	}
	if i := slices.IndexFunc(matching, func(check checks.Check) bool { return ref(check) == pick }); i >= 0 {
		return matching[i], nil
	}
	switch len(matching) {
	case 0:
		plainNames := lists.Map(all, func(check checks.Check) string { return check.Name })
		names := slices.Concat(plainNames, lists.Map(all, ref))
		if problem.Nearest(pick, names) == "" {
			return checks.Check{}, problem.New(problem.NotFound, "there is no check %q", pick).
				WithCure("`assay check list` shows them")
		}
		return checks.Check{}, problem.New(problem.NotFound, "there is no check %q", pick).
			WithCure("%s", problem.Suggest(pick, names))
	case 1:
		return matching[0], nil
	}
	return checks.Check{}, problem.New(problem.Invalid, "%d checks are named %q", len(matching), pick).
		WithCure("name one with its container, as in %s", ref(matching[0]))
}

func checkIDs(list []checks.Check) []int64 {
	return lists.Map(list, func(check checks.Check) int64 { return check.ID })
}

func withCheck(run func(context.Context, *call, checks.Check) error) action {
	return withDatastore(func(ctx context.Context, c *call, datastore datastores.Datastore) error {
		checks, err := c.findChecks(ctx, datastore.ID, c.args[1:2])
		if err != nil {
			return err
		}
		return run(ctx, c, checks[0])
	})
}

func checkList() *cobra.Command {
	var filter store.CheckFilter
	var in within
	run := func(ctx context.Context, c *call) error {
		if err := in.resolve(ctx, c); err != nil {
			return err
		}
		filter.DatastoreID, filter.ContainerID, filter.TagID = in.datastoreID, in.containerID, in.tagID
		listed, err := fetch(c, func(page store.Page) (store.Listing[checks.Check], error) {
			return c.Checks.List(ctx, filter, page)
		})
		if err != nil {
			return err
		}
		header := "container check origin status outcome expects"
		return printList(c, listed, "No checks.", header, func(k checks.Check) []string {
			container := wordIf(in.datastoreID == 0, k.Datastore+"/") + k.Container
			return []string{container, k.Name, string(k.Origin), string(k.Status), string(k.Outcome), k.Expects}
		})
	}
	command := verb("list [TARGET]", "List checks; by default those that are not archived", run,
		"assay check list shop", "assay check list shop --table orders --origin inferred --outcome fail")
	in.flags(command)
	command.Flags().StringVar(&filter.Field, "field", "", "only those that judge this `FIELD`")
	command.Flags().StringVar(&filter.Rule, "rule", "", "only those of this `RULE`")
	command.Flags().StringVar(&filter.Search, "search", "", "look for `WORDS` in their names, rules and fields")
	choicesFlag(command, &filter.Statuses, "status", "only this status; repeats",
		store.CheckActive, store.CheckDraft, store.CheckArchived)
	choiceFlag(command, &filter.Origin, "origin", "only this origin", store.Authored, store.Inferred)
	choiceFlag(command, &filter.Outcome, "outcome", "only this last outcome",
		scan.Pass, scan.Fail, scan.Error, scan.Skipped)
	return paged(command)
}

func (c *call) printCheck(k checks.Check, err error) error {
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, k)
	}
	c.printFacts(
		fact{"check", k.Name + " on " + k.Container + " in " + k.Datastore},
		fact{"description", k.Description},
		fact{"expects", k.Expects},
		fact{"rule", checkfile.Check{Spec: k.Spec}.String()},
		fact{"status", string(k.Status) + wordIf(k.Invalid, " as invalid")},
		fact{"origin", string(k.Origin)},
		fact{"evidence", k.Evidence},
		fact{"written at", k.Place.String()},
		fact{"tags", tagNames(k.Tags)},
		fact{"scanned", when(k.ScannedAt)},
		fact{"outcome", string(k.Outcome)},
		fact{"message", k.Message},
	)
	return nil
}

func checkAdd() *cobra.Command {
	return formatted(verb("add TARGET CONTAINER YAML", "Add one check, written as in a checks file",
		withContainer(addCheck), "assay check add shop orders 'rule: between, field: amount, min: 0, max: 10000'"))
}

func addCheck(ctx context.Context, c *call, container containers.ContainerDetail) error {
	check, err := checkfile.ParseCheck(c.args[2])
	if err != nil {
		return err
	}
	return c.printCheck(c.Checks.Create(ctx, checks.NewCheck{
		ContainerID: container.ID, Name: check.Name, Description: check.Description, Spec: check.Spec,
		Status: store.CheckStatus(check.Status), Tags: check.Tags,
	}))
}

func checkSet() *cobra.Command {
	return formatted(verb("set TARGET CHECK YAML", "Change some keys of a check; null takes a key away",
		withCheck(setCheck),
		"assay check set shop orders:amount_range 'max: 20000, severity: warn'",
		"assay check set shop amount_range 'filter: null'"))
}

func setCheck(ctx context.Context, c *call, old checks.Check) error {
	own := slices.DeleteFunc(slices.Clone(old.Tags), func(tag labels.TagUse) bool { return tag.Inherited })
	ownNames := lists.Map(own, func(tag labels.TagUse) string { return tag.Name })
	check := checkfile.Check{Name: old.Name, Description: old.Description, Spec: old.Spec, Tags: ownNames}
	check, err := check.Edit(c.args[2])
	if err != nil {
		return err
	}
	change := checks.CheckChange{
		Description: &check.Description, Spec: &check.Spec, Status: store.CheckStatus(check.Status), Tags: &check.Tags,
	}
	if check.Name != old.Name {
		change.Name = &check.Name
	}
	if old.Owner != "" {
		c.hint("The next time that %s is applied, it sets this check back.", old.Place.File)
	}
	return c.printCheck(c.Checks.Update(ctx, old.ID, change))
}

func checkStatus(name, short string, status store.CheckStatus) *cobra.Command {
	var invalid bool
	run := func(ctx context.Context, c *call, datastore datastores.Datastore) error {
		checks, err := c.findChecks(ctx, datastore.ID, c.args[1:])
		if err != nil {
			return err
		}
		err = c.Checks.SetStatus(ctx, checkIDs(checks), status, invalid)
		return c.done(err, "Marked %s as %s.", console.Count(len(checks), "check"), status)
	}
	command := verb(name+" TARGET CHECK...", short, withDatastore(run), "assay check "+name+" shop orders:amount_range")
	if status == store.CheckArchived {
		command.Flags().BoolVar(&invalid, "invalid", false, "it was wrong: never infer it again")
	}
	return command
}
