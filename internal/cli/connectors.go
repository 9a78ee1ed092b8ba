package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/connectors"
)

type connectorListing struct {
	Name     string                      `json:"name"`
	Title    string                      `json:"title"`
	Schemes  report.List[string]         `json:"schemes"`
	Example  string                      `json:"example"`
	TestedOn report.Nullable             `json:"tested_on"`
	Settings report.List[source.Setting] `json:"settings"`
}

func (l connectorListing) tested() string { return cmp.Or(string(l.TestedOn), "no live server") }

func connectorsCommand() *cobra.Command {
	command := formatted(stateless("connectors [CONNECTOR]", "List the kinds of source, or describe one",
		listConnectors, "assay connectors", "assay connectors postgres"))
	command.AddCommand(connectorsVerify())
	return command
}

func listConnectors(_ context.Context, c *call) error {
	registry := connectors.All()
	if name := c.arg(0); name != "" {
		connector, err := registry.Lookup(name)
		if err != nil {
			return err
		}
		registry = source.Registry{connector}
	}
	listings := lists.Map(registry, func(k source.Connector) connectorListing {
		return connectorListing{k.Name, k.Title, k.Schemes, k.Example, report.Nullable(k.TestedOn), k.Settings}
	})
	if c.arg(0) == "" || c.wantsJSON() {
		return printList(c, listings, "", "connector tested-on example", func(l connectorListing) []string {
			return []string{l.Name, l.tested(), l.Example}
		})
	}
	one := listings[0]
	c.printFacts(
		fact{"connector", one.Name},
		fact{"reads", one.Title},
		fact{"example", one.Example},
		fact{"tested on", one.tested()},
	)
	printSection(c, "Settings", one.Settings, "name default meaning", func(s source.Setting) []string {
		meaning := strings.TrimSuffix(s.Hint+": "+commas(s.Choices), ": ")
		defaultValue := s.Default + wordIf(s.Required && s.Default == "", "(required)")
		return []string{s.Name, defaultValue, meaning + wordIf(s.Secret, " (secret)")}
	})
	return nil
}
