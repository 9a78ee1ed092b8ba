package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/loads"
	"github.com/assay-dq/assay/internal/store"
)

func loadsCommand() *cobra.Command {
	var check string
	run := func(ctx context.Context, c *call) error {
		datastore, err := c.register(ctx, c.args[0], nil)
		if err != nil {
			return err
		}
		container, err := c.findContainer(ctx, datastore.ID, c.args[1])
		if err != nil {
			return err
		}
		found, err := c.Loads.Get(ctx, container.ID, check)
		if err == nil && len(found.Items) == 0 && check == "" {
			c.hint("No scan has judged the loads of %s, so they are read from the source. Nothing is stored.",
				container.Name)
			found, err = c.Loads.Measure(ctx, container.ID)
		}
		if err != nil {
			return err
		}
		return c.printLoads(found)
	}
	command := verb("loads TARGET CONTAINER", "List a container's loads with their rows and verdicts, the newest last",
		run, "assay loads shop orders", "assay loads exports/ sales --format json")
	command.Flags().StringVar(&check, "check", "", "as the load_drift check of this `NAME` knows them")
	passwordFlags(command)
	return paged(command)
}

func (c *call) printLoads(found loads.Loads) error {
	newestFirst := slices.Clone(found.Items)
	slices.Reverse(newestFirst)
	shown, err := fetch(c, func(page store.Page) (store.Listing[loads.Load], error) {
		return store.Listing[loads.Load]{Items: newestFirst[page.Offset:], Total: int64(len(newestFirst))}, nil
	})
	if err != nil {
		return err
	}
	slices.Reverse(shown)
	if found.Plan != nil && !c.wantsJSON() {
		c.say("A load is %s.", describeLoads(found.Plan))
	}
	if c.cutShort {
		c.cutShort = false
		defer c.hint("These are the last %d; --limit 0 lists all.", len(shown))
	}
	if found.Needs > 0 && len(shown) > 0 {
		defer c.hint("It needs %s before one is judged.", console.Count(found.Needs, "more load"))
	}
	return printList(c, shown, "No loads.", "load rows verdict anomaly message", func(l loads.Load) []string {
		anomaly := wordIf(l.AnomalyID != 0, fmt.Sprint(l.AnomalyID))
		message := strings.TrimPrefix(l.Message, l.Name+": ")
		return []string{l.Name, console.Number(l.Rows), string(l.Verdict), anomaly, message}
	})
}

func describeLoads(plan *containers.LoadPlan) string {
	rewritten := "; not judged, as they change after a row arrives: " + commas(plan.Rewritten)
	return plan.Description + wordIf(len(plan.Rewritten) > 0, rewritten)
}

// loadsFact says what a container's loads are.
func loadsFact(k containers.ContainerDetail) fact {
	settings := k.LoadSettings
	var parts []string
	switch {
	case settings.Off:
		return fact{"loads", "off"}
	case k.Loads != nil:
		parts = append(parts, describeLoads(k.Loads))
	case !settings.SameLoads(load.Settings{}):
		chosen := []string{
			wordIf(settings.By != "", "by "+settings.By),
			wordIf(settings.Every != "", "every "+string(settings.Every)),
		}
		chosen = append(chosen, wordIf(settings.Segments != nil, "segments ["+commas(settings.Segments)+"]"))
		parts = append(parts, commas(slices.DeleteFunc(chosen, func(text string) bool { return text == "" })))
	}
	if settings.Calendar != "" {
		parts = append(parts, "holidays of "+settings.Calendar)
	}
	if settings.Sensitivity != "" {
		parts = append(parts, string(settings.Sensitivity)+" sensitivity")
	}
	return fact{"loads", strings.Join(parts, "; ")}
}

// loadFlags adds the flags of `assay container set` that change its loads.
func loadFlags(command *cobra.Command, given *load.Settings, on *string) {
	choiceFlag(command, on, "loads", "whether its loads are judged", "on", "off")
	command.Flags().StringVar(&given.By, "load-by", "", "the time `FIELD` or batch number that tells loads apart")
	choiceFlag(command, &given.Every, "load-every", "the time that one load covers",
		load.Hour, load.Day, load.Week, load.Month)
	addSegment := func(field string) error {
		if given.Segments = append([]string{}, given.Segments...); field != "" {
			given.Segments = append(given.Segments, field)
		}
		return nil
	}
	funcFlag(command, "segment", "FIELD", "a field whose values are judged apart, or '' for none; repeats", addSegment)
	command.Flags().StringVar(&given.Calendar, "calendar", "",
		"the `COUNTRY` whose public holidays loads are allowed for, such as US")
	choiceFlag(command, &given.Sensitivity, "sensitivity", "how readily a load raises an alarm",
		load.Low, load.Normal, load.High)
}

// changeLoads lays the flags over a container's load settings.
func (e *containerEdit) changeLoads(settings load.Settings) error {
	isReset := slices.Contains(e.reset, "loads")
	if !isReset && e.loadsOn == "" && e.loads.IsZero() {
		return nil
	}
	if isReset {
		settings = load.Settings{}
	}
	if e.loadsOn != "" {
		settings.Off = e.loadsOn == "off"
	}
	e.change.Loads = &settings
	return overlay(&settings, e.loads)
}

func anomalyExplain() *cobra.Command {
	return formatted(verb("explain ID", "Say in which load and segment an anomaly's fault lies",
		withID("anomaly", explainAnomaly), "assay anomaly explain 41"))
}

func explainAnomaly(ctx context.Context, c *call, id int64) error {
	explanation, err := c.Loads.Explain(ctx, id)
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, explanation)
	}
	for _, part := range explanation.Checks {
		c.say("%s: %s", part.Check, part.Message)
		header := "figure rows value usually"
		printSection(c, "What moved in "+part.Load, part.Figures, header, func(f load.Comparison) []string {
			return []string{f.Figure, f.Rows, f.Value, f.Usually}
		})
	}
	return nil
}
