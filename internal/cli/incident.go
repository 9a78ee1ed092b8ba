package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/service/incidents"
	"github.com/assay-dq/assay/internal/store"
)

func incidentCommand() *cobra.Command {
	return group("incident", "Work through faults, each with all the anomalies that it caused",
		incidentList(),
		formatted(verb("show ID", "Show an incident with its cause, what it affects and its history",
			withID("incident", showIncident), "assay incident show 7")),
		incidentStatus("acknowledge", "Say that someone knows of them; they stay open", store.Acknowledged),
		incidentStatus("resolve", "Close them as mended; one that is still there opens again", store.Resolved),
		incidentStatus("invalidate", "Close them as no fault; their anomalies then stay quiet", store.Invalid),
		incidentStatus("discard", "Close them without a verdict; one that is still there opens again", store.Discarded),
		incidentStatus("reopen", "Make them active again; accepting one is undone", store.Active),
		incidentAssign(),
		verb("comment ID TEXT", "Add a comment", func(ctx context.Context, c *call) error {
			return c.triageIncidents(ctx, c.args[:1], incidents.IncidentChange{Comment: c.args[1]}, "Commented on %s.")
		}, "assay incident comment 7 'The export job is fixed.'"),
		incidentSnooze(),
		verb("unsnooze ID...", "End their snooze", unsnoozeIncidents, "assay incident unsnooze 7"),
		incidentAccept(),
		formatted(verb("merge ID OTHER...", "Make incidents one, which keeps the first id", mergeIncidents,
			"assay incident merge 7 9")),
		formatted(verb("split ID ANOMALY...", "Move some of its anomalies into a new incident",
			withID("incident", splitIncident), "assay incident split 7 41 42")),
	)
}

func unsnoozeIncidents(ctx context.Context, c *call) error {
	change := incidents.IncidentChange{SnoozeUntil: new("")}
	return c.triageIncidents(ctx, c.args, change, "Ended the snooze of %s.")
}

func incidentList() *cobra.Command {
	var filter store.IncidentFilter
	var in within
	var all bool
	run := func(ctx context.Context, c *call) error {
		if err := in.resolve(ctx, c); err != nil {
			return err
		}
		if filter.DatastoreID, filter.ContainerID = in.datastoreID, in.containerID; all {
			filter.Statuses = incidents.Statuses()
		}
		listed, err := fetch(c, func(page store.Page) (store.Listing[incidents.Incident], error) {
			return c.Incidents.List(ctx, filter, page)
		})
		if err != nil {
			return err
		}
		header := "id status owner anomalies summary"
		return printList(c, listed, "No incidents.", header, func(i incidents.Incident) []string {
			summary := wordIf(in.datastoreID == 0, i.Datastore+": ") + i.Summary
			status := string(i.Status) + wordIf(i.Severity == rule.Warn, " warning")
			return []string{fmt.Sprint(i.ID), status, i.Owner, console.Number(len(i.Anomalies)), summary}
		})
	}
	command := verb("list [TARGET]", "List incidents, the newest first; by default the open ones", run,
		"assay incident list shop", "assay incident list shop --owner finance --format json")
	flags := command.Flags()
	choicesFlag(command, &filter.Statuses, "status", "only this status; repeats", incidents.Statuses()...)
	flags.BoolVar(&all, "all", false, "closed ones too")
	choiceFlag(command, &filter.Severity, "severity", "only this severity", rule.Error, rule.Warn)
	flags.StringVar(&filter.Owner, "owner", "", "only those of the owner of this `NAME`")
	flags.StringVar(&filter.Search, "search", "", "look for `WORDS` in their summaries")
	flags.StringVar(&in.table, "table", "", "only those that involve the container of this `NAME`")
	return paged(command)
}

func showIncident(ctx context.Context, c *call, id int64) error {
	incident, err := c.Incidents.Get(ctx, id)
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, incident)
	}
	status := string(incident.Status) + wordIf(incident.MergedInto != 0, fmt.Sprint(" into ", incident.MergedInto))
	c.printFacts(
		fact{"incident", fmt.Sprint(id)},
		fact{"summary", incident.Summary},
		fact{"container", incident.Container + " in " + incident.Datastore},
		fact{"status", status},
		fact{"snoozed until", wordIf(incident.Status == store.Snoozed, when(incident.SnoozedUntil))},
		fact{"severity", string(incident.Severity)},
		fact{"owner", incident.Owner},
		fact{"opened", when(incident.OpenedAt)},
		fact{"last seen", when(incident.LastSeen)},
		fact{"closed", when(incident.ClosedAt)},
		fact{"masked", commas(incident.Masked)},
	)
	if incident.Cause != nil {
		c.printFinding(*incident.Cause)
	}
	header := "container check open rows anomalies"
	printSection(c, "Affected", incident.Failures, header, func(f incidents.Failure) []string {
		const maxIDs = 12
		ids := fmt.Sprint(f.Anomalies[:min(len(f.Anomalies), maxIDs)])
		ids = ids[1:len(ids)-1] + wordIf(len(f.Anomalies) > maxIDs, " ...")
		failing := wordIf(f.Failing > 0, console.Number(f.Failing))
		return []string{f.Container, cmp.Or(f.Check, "unreadable"), cmp.Or(wordIf(f.Open, "yes"), "no"), failing, ids}
	})
	printSection(c, "History", incident.History, "", func(e store.IncidentEvent) []string {
		return []string{when(e.At), cmp.Or(e.Actor, "a scan"), string(e.Kind), e.Text}
	})
	return nil
}

// triageIncidents makes a change, and confirms it with a format that takes their count.
func (c *call) triageIncidents(
	ctx context.Context, texts []string, change incidents.IncidentChange, format string, args ...any,
) error {
	ids, err := parseIDs("incident", texts)
	if err != nil {
		return err
	}
	if err := c.Incidents.Triage(ctx, incidents.IncidentTriage{IDs: ids, IncidentChange: change}); err != nil {
		return err
	}
	c.say(format, append([]any{console.Count(len(ids), "incident")}, args...)...)
	c.deliverAlerts(ctx)
	return nil
}

// incidentVerb makes a command that changes incidents, and takes a comment to go with that.
func incidentVerb(use, short string, change *incidents.IncidentChange, run action, example ...string) *cobra.Command {
	command := verb(use, short, run, example...)
	command.Flags().StringVar(&change.Comment, "comment", "", "add this `TEXT` to their history")
	return command
}

func incidentStatus(name, short string, status store.AnomalyStatus) *cobra.Command {
	change := incidents.IncidentChange{Status: status}
	return incidentVerb(name+" ID...", short, &change, func(ctx context.Context, c *call) error {
		return c.triageIncidents(ctx, c.args, change, "Marked %s as %s.", status)
	}, "assay incident "+name+" 7 --comment 'See ticket 118'")
}

func incidentAssign() *cobra.Command {
	var change incidents.IncidentChange
	run := func(ctx context.Context, c *call) error {
		assignee := cmp.Or(*change.Assignee, "the owner of the cause")
		return c.triageIncidents(ctx, c.args, change, "Assigned %s to %s.", assignee)
	}
	command := incidentVerb("assign ID...", "Give incidents to a person or a team", &change, run,
		"assay incident assign 7 --to ana", "assay incident assign 7 --to ''")
	optionalFlag(command, &change.Assignee, "to", "NAME",
		"a user or an owner; empty gives it back to the owner of its cause")
	command.MarkFlagsOneRequired("to")
	return command
}

func incidentSnooze() *cobra.Command {
	var change incidents.IncidentChange
	run := func(ctx context.Context, c *call) error {
		return c.triageIncidents(ctx, c.args, change, "Snoozed %s (%s).", cmp.Or(*change.SnoozeUntil, "until now"))
	}
	command := incidentVerb("snooze ID...", "Keep them out of alerts and the inbox for a time", &change, run,
		"assay incident snooze 7 --until 2d", "assay incident snooze 7 --until '2030-03-14 09:00'")
	optionalFlag(command, &change.SnoozeUntil, "until", "TIME",
		"a date, a time in the datastore's zone, or a duration such as 4h")
	command.MarkFlagsOneRequired("until")
	return command
}

func mergeIncidents(ctx context.Context, c *call) error {
	ids, err := parseIDs("incident", c.args)
	if err != nil {
		return err
	}
	merged, err := c.Incidents.Merge(ctx, ids)
	return c.printArranged(ctx, merged, err, "Merged them into incident %d: %s")
}

func splitIncident(ctx context.Context, c *call, id int64) error {
	anomalyIDs, err := parseIDs("anomaly", c.args[1:])
	if err != nil {
		return err
	}
	created, err := c.Incidents.Split(ctx, id, anomalyIDs)
	return c.printArranged(ctx, created, err, "Moved them into incident %d: %s")
}

func (c *call) printArranged(ctx context.Context, incident incidents.IncidentDetail, err error, format string) error {
	if err != nil {
		return err
	}
	defer c.deliverAlerts(ctx)
	if c.wantsJSON() {
		return report.WriteJSON(c.out, incident)
	}
	c.say(format, incident.ID, incident.Summary)
	return nil
}
