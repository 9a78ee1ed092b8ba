package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/store"
)

func anomalyCommand() *cobra.Command {
	return group("anomaly", "Work through what failed checks have left",
		anomalyList(),
		formatted(verb("show ID", "Show an anomaly with its rows, its SQL and its history",
			withID("anomaly", showAnomaly), "assay anomaly show 41")),
		anomalyExplain(),
		anomalyStatus("acknowledge", "Say that someone knows of them; they stay open", store.Acknowledged),
		anomalyStatus("resolve", "Close them as mended; one that returns is reactivated", store.Resolved),
		anomalyStatus("invalidate", "Close them as no fault; they then stay quiet", store.Invalid),
		anomalyStatus("discard", "Close them without a verdict; one that returns is reactivated", store.Discarded),
		anomalyStatus("reopen", "Make them active again; accepting one is undone", store.Active),
		anomalyAssign(),
		verb("comment ID TEXT", "Add a comment", withID("anomaly", commentOnAnomaly),
			"assay anomaly comment 41 'The export job is fixed.'"),
		anomalyAccept(),
		verb("unaccept ID", "Undo accepting it, and open again what that resolved", withID("anomaly", undoAccept),
			"assay anomaly unaccept 41"),
	)
}

func commentOnAnomaly(ctx context.Context, c *call, id int64) error {
	triage := anomalies.Triage{IDs: []int64{id}, Comment: c.args[1]}
	return c.done(c.Anomalies.Triage(ctx, triage), "Commented on anomaly %d.", id)
}

func anomalyList() *cobra.Command {
	var filter store.AnomalyFilter
	var in within
	var all bool
	run := func(ctx context.Context, c *call) error {
		if err := in.resolve(ctx, c); err != nil {
			return err
		}
		if filter.DatastoreID, filter.ContainerID, filter.TagID = in.datastoreID, in.containerID, in.tagID; all {
			filter.Statuses = store.AnomalyStatuses()
		}
		listed, err := fetch(c, func(page store.Page) (store.Listing[anomalies.Anomaly], error) {
			return c.Anomalies.List(ctx, filter, page)
		})
		if err != nil {
			return err
		}
		header := "id status kind container checks seen message"
		return printList(c, listed, "No anomalies.", header, func(a anomalies.Anomaly) []string {
			container := wordIf(in.datastoreID == 0, a.Datastore+"/") + a.Container
			return []string{
				fmt.Sprint(a.ID), string(a.Status), string(a.Kind), container, commas(a.Checks), when(a.LastSeen),
				a.Message,
			}
		})
	}
	command := verb("list [TARGET]", "List anomalies, the newest first; by default the open ones", run,
		"assay anomaly list shop", "assay anomaly list shop --table orders --status resolved --format json")
	flags := command.Flags()
	choicesFlag(command, &filter.Statuses, "status", "only this status; repeats", store.AnomalyStatuses()...)
	flags.BoolVar(&all, "all", false, "closed ones too")
	choiceFlag(command, &filter.Kind, "kind", "only this kind", store.Record, store.Shape)
	choiceFlag(command, &filter.Severity, "severity", "only this severity", rule.Error, rule.Warn)
	flags.Int64Var(&filter.IncidentID, "incident", 0, "only those of the incident with this `ID`")
	flags.StringVar(&filter.Assignee, "assignee", "", "only those of this `USER`")
	flags.StringVar(&filter.Field, "field", "", "only those on this `FIELD`")
	flags.StringVar(&filter.Search, "search", "", "look for `WORDS` in the names of containers, checks and fields")
	in.flags(command)
	return paged(command)
}

func showAnomaly(ctx context.Context, c *call, id int64) error {
	a, err := c.Anomalies.Get(ctx, id)
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, a)
	}
	c.printFacts(
		fact{"anomaly", fmt.Sprintf("%d, %s", a.ID, a.Kind)},
		fact{"container", a.Container + " in " + a.Datastore},
		fact{"status", string(a.Status)},
		fact{"severity", string(a.Severity)},
		fact{"assignee", a.Assignee},
		fact{"first seen", when(a.FirstSeen)},
		fact{"last seen", when(a.LastSeen)},
		fact{"incident", wordIf(a.IncidentID != 0, fmt.Sprint(a.IncidentID))},
		fact{"masked", commas(a.Masked)},
	)
	for _, finding := range a.Findings {
		c.printFinding(finding)
	}
	printSection(c, "History", a.History, "", func(e store.AnomalyEvent) []string {
		actor := cmp.Or(e.Actor, fmt.Sprint("scan ", e.OperationID))
		return []string{when(e.At), actor, cmp.Or(string(e.Status), string(e.Kind)), e.Check, e.Text}
	})
	return nil
}

func (c *call) printFinding(finding anomalies.Finding) {
	c.title(fmt.Sprintf("%s (%s)", cmp.Or(finding.Check, "unreadable"), finding.Status))
	c.say("  %s", finding.Message)
	if finding.Gathering != "" {
		c.say("  %s", finding.Gathering)
	}
	if finding.Suspect {
		c.say("  suspect: %s", finding.Evidence)
	}
	if finding.Suggestion != "" {
		c.say("  suggestion: %s", finding.Suggestion)
	}
	check := report.Check{Fields: finding.Fields}
	for _, example := range finding.Examples {
		shown := report.Example{Row: example.Row, File: example.File, Line: example.Line}
		check.Examples = append(check.Examples, shown)
	}
	table := report.Container{}.Grid(check).Table()
	table.Indent = "    "
	table.Write(c.out, c.style())
	if finding.SQL != "" {
		fmt.Fprintln(c.out, " ", c.style().Paint(console.Cyan, console.SafeLines(finding.SQL)))
	}
}

func parseIDs(noun string, texts []string) ([]int64, error) {
	ids := make([]int64, len(texts))
	for i, text := range texts {
		var err error
		if ids[i], err = parseID(noun, text); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func anomalyStatus(name, short string, status store.AnomalyStatus) *cobra.Command {
	triage, check := anomalies.Triage{Status: status}, ""
	command := verb(name+" ID...", short, func(ctx context.Context, c *call) (err error) {
		if triage.IDs, err = parseIDs("anomaly", c.args); err != nil {
			return err
		}
		if check != "" {
			if triage.CheckID, err = c.failingCheck(ctx, triage.IDs[0], check); err != nil {
				return err
			}
		}
		done, err := c.Anomalies.TriageAndReport(ctx, triage)
		if err != nil {
			return err
		}
		defer c.deliverAlerts(ctx) // that may have closed an incident
		c.printReverted(done.Reverted)
		for _, id := range done.StayClosed {
			c.hint("Anomaly %d is closed, and stays so; `assay anomaly reopen %[1]d` opens it.", id)
		}
		c.say("Marked %s as %s.", console.Count(len(triage.IDs)-len(done.StayClosed), "anomaly"), status)
		return nil
	}, "assay anomaly "+name+" 41 42 --comment 'See ticket 118'")
	command.Flags().StringVar(&triage.Comment, "comment", "", "add this `TEXT` to their history")
	command.Flags().StringVar(&check, "check", "", "only for the check of this `NAME`, where a row fails several")
	return command
}

func (c *call) failingCheck(ctx context.Context, anomalyID int64, name string) (int64, error) {
	anomaly, err := c.Anomalies.Get(ctx, anomalyID)
	if err != nil {
		return 0, err
	}
	checkName := func(f anomalies.Finding) string { return f.Check }
	finding, err := pickNamed("failing check", name, anomaly.Findings, checkName)
	return finding.CheckID, err
}

func anomalyAssign() *cobra.Command {
	var assignee string
	command := verb("assign ID...", "Give anomalies to someone", func(ctx context.Context, c *call) error {
		ids, err := parseIDs("anomaly", c.args)
		if err != nil {
			return err
		}
		done, err := c.Anomalies.TriageAndReport(ctx, anomalies.Triage{IDs: ids, Assignee: &assignee})
		if err == nil && done.UncheckedAssignee {
			c.hint("warning: there is no user %q, as this workspace has no users; the name is kept as a label",
				assignee)
		}
		return c.done(err, "Assigned %s to %s.", console.Count(len(ids), "anomaly"), cmp.Or(assignee, "nobody"))
	}, "assay anomaly assign 41 42 --to ana", "assay anomaly assign 41 --to ''")
	command.Flags().StringVar(&assignee, "to", "", "the `USER`; empty takes the assignee off")
	command.MarkFlagsOneRequired("to")
	return command
}
