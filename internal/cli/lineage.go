package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/lineage"
	"github.com/assay-dq/assay/internal/service/runner"
)

func lineageCommand() *cobra.Command {
	return group("lineage", "See what a container is built from, and what is built on it",
		formatted(verb("show TARGET CONTAINER", "List what is upstream and downstream of a container",
			withContainer(showLineage), "assay lineage show warehouse staging.orders")),
		formatted(verb("import TARGET FILE", "Take lineage, owners, tags and descriptions from dbt's manifest.json",
			importLineage, "assay lineage import warehouse target/manifest.json")),
	)
}

func showLineage(ctx context.Context, c *call, container containers.ContainerDetail) error {
	shown, err := c.Lineage.Show(ctx, container.ID)
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, shown)
	}
	c.printFacts(fact{"container", container.Name + " in " + container.Datastore}, fact{"kind", string(container.Kind)},
		fact{"owner", shown.Container.Owner})
	const header = "steps container kind owner anomalies reads"
	row := func(n lineage.Node) []string {
		anomalies := wordIf(n.OpenAnomalies > 0, console.Number(n.OpenAnomalies))
		return []string{fmt.Sprint(n.Distance), n.Name, string(n.Kind), n.Owner, anomalies, commas(n.Reads)}
	}
	printSection(c, "Upstream", shown.Upstream, header, row)
	printSection(c, "Downstream", shown.Downstream, header, row)
	switch {
	case shown.Partial:
		c.hint("It may read more: the source does not show all that its views read.")
	case len(shown.Upstream)+len(shown.Downstream) == 0:
		c.hint("Nothing is known to be upstream or downstream. For tables that dbt builds, use `assay lineage import`.")
	}
	return nil
}

func importLineage(ctx context.Context, c *call) error {
	manifest, err := readManifest(c.args[1])
	if err != nil {
		return err
	}
	datastore, err := c.register(ctx, c.args[0], nil)
	if err != nil {
		return err
	}
	// dbt may have built tables since the last Sync.
	request := runner.RunRequest{Settings: operation.Settings{Type: operation.Sync}}
	if _, err := c.Operations.Run(ctx, datastore.ID, request); err != nil {
		return err
	}
	imported, err := c.Lineage.Import(ctx, datastore.ID, manifest)
	if err != nil {
		return err
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, imported)
	}
	c.say("%s", imported.Sentence())
	return nil
}

func readManifest(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > lineage.MaxManifestBytes {
		return nil, problem.New(problem.Invalid, "%s is larger than %d MiB", path, lineage.MaxManifestBytes>>20)
	}
	manifest, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New(problem.Unreadable, "read the manifest: %w", err).
			WithCure("dbt writes it to target/manifest.json")
	}
	return manifest, nil
}
