package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/store"
)

// formatted gives a command --format text or json.
func formatted(command *cobra.Command) *cobra.Command {
	choiceFlag(command, new(report.Text), "format", "how to print", report.Text, report.JSON)
	return command
}

// paged gives a listing --limit.
func paged(command *cobra.Command) *cobra.Command {
	command.Flags().Uint("limit", 0, "list at most `N` (default 50 on a terminal, else all)")
	return formatted(command)
}

func (c *call) wantsJSON() bool {
	return c.command.Flags().Lookup("format").Value.String() == string(report.JSON)
}

func (c *call) style() console.Style { return console.StyleOf(c.out) }

// fetch reads the pages of a listing up to --limit.
func fetch[T any](c *call, page func(store.Page) (store.Listing[T], error)) ([]T, error) {
	const pageSize, screenful = 500, 50
	limit, _ := c.command.Flags().GetUint("limit") // 0 for a command without the flag
	if !c.given("limit") && c.command.Flags().Lookup("limit") != nil && c.style().IsTerminal() && !c.wantsJSON() {
		limit = screenful
	}
	var items []T
	for {
		listing, err := page(store.Page{Offset: len(items), Limit: pageSize})
		items = append(items, listing.Items...)
		if limit > 0 && len(items) > int(limit) {
			c.cutShort = true
			return items[:limit], err
		}
		if err != nil || len(listing.Items) == 0 || !listing.More && int64(len(items)) >= listing.Total {
			return items, err
		}
	}
}

// printList prints items as a JSON array, or as a table under a header whose titles are parted by spaces.
func printList[T any](c *call, items []T, none, header string, row func(T) []string) error {
	if c.cutShort {
		defer c.hint("These are the first %d; --limit 0 lists all.", len(items))
	}
	if c.wantsJSON() {
		return report.WriteJSON(c.out, report.List[T](items))
	}
	if len(items) == 0 {
		c.hint("%s", none)
		return nil
	}
	printTable(c, "", items, header, row)
	return nil
}

func printTable[T any](c *call, indent string, items []T, header string, row func(T) []string) {
	table := &console.Table{Header: strings.Fields(header), Indent: indent, Prose: true}
	for _, item := range items {
		table.Add(row(item)...)
	}
	table.Write(c.out, c.style())
}

// printSection prints a titled table, unless it would be empty.
func printSection[T any](c *call, title string, items []T, header string, row func(T) []string) {
	if len(items) > 0 {
		c.title(title)
		printTable(c, "  ", items, header, row)
	}
}

func (c *call) title(text string) {
	fmt.Fprintf(c.out, "\n%s\n", c.style().Paint(console.Bold, console.Safe(text)))
}

// fact is a label and its value.
type fact [2]string

// printFacts prints the facts that have a value, one under the other.
func (c *call) printFacts(facts ...fact) {
	const labelWidth = 14
	for _, f := range facts {
		if f[1] == "" {
			continue
		}
		label := f[0]
		for _, line := range console.Wrap(console.Safe(f[1]), c.style().Columns-labelWidth-1) {
			fmt.Fprintln(c.out, c.style().Paint(console.Faint, fmt.Sprintf("%-*s", labelWidth, label)), line)
			label = ""
		}
	}
}

func when(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Local().Format("2006-01-02 15:04")
}

func commas(words []string) string { return strings.Join(words, ", ") }

func wordIf(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}
