package files

import (
	"context"
	"slices"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source/files/sheet"
)

// contents are the sheets of a pattern's workbooks.
type contents struct {
	// names are in the order in which they were seen, and tables are those that are no mere notes.
	names  []string
	tables map[string]bool
	// holds has each workbook's sheets, and nil for one that is empty or cannot be opened.
	holds   [][]string
	several bool
}

// findSheets makes a container of each sheet. A workbook that is empty or cannot be opened stays in all of them.
func (d *datastore) findSheets(ctx context.Context, whole found, known []schema.Container) ([]found, error) {
	signal := signalOf(whole.files)
	if len(known) > 0 && !slices.ContainsFunc(known, func(c schema.Container) bool { return c.DataSignal != signal }) {
		same := make([]found, len(known))
		for i, c := range known {
			same[i] = found{path: c.Path, files: whole.files}
		}
		return same, nil
	}
	all, err := d.contentsOf(ctx, whole.files)
	switch {
	case err != nil:
		return nil, err
	case len(known) == 1 && !all.several: // the only sheet may be named anew in each workbook
		whole.path = known[0].Path
		return []found{whole}, nil
	case len(known) == 0 && !all.several:
		whole.path = append(whole.path, all.names[max(0, len(all.names)-1):]...)
		return []found{whole}, nil
	}
	unopened := slices.ContainsFunc(all.holds, func(sheets []string) bool { return sheets == nil })
	for _, c := range known {
		if unopened && !slices.Contains(all.names, sheetOf(c)) {
			all.names = append(all.names, sheetOf(c))
		}
	}
	sheets := make([]found, len(all.names))
	for n, name := range all.names {
		sheets[n] = found{Candidate: whole.Candidate, path: []string{whole.path[0], name}}
		if len(known) > 0 || len(all.tables) != 1 || !all.tables[name] { // else it is named for the workbook alone
			sheets[n].Sheet = name
		}
		for i, file := range whole.files {
			if all.holds[i] == nil || slices.Contains(all.holds[i], name) {
				sheets[n].files = append(sheets[n].files, file)
			}
		}
	}
	return sheets, nil
}

func (d *datastore) contentsOf(ctx context.Context, files []schema.File) (contents, error) {
	all := contents{tables: map[string]bool{}, holds: make([][]string, len(files))}
	for i, file := range files {
		var sheets []sheet.Sheet
		err := d.holding(ctx, files[i:i+1], func() (err error) {
			sheets, err = d.sheetsOf(ctx, file)
			return err
		})
		if err != nil && !problem.Is(err, problem.Unreadable) {
			return contents{}, err
		}
		all.several = all.several || len(sheets) > 1
		for _, s := range sheets {
			if all.holds[i] = append(all.holds[i], s.Name); !slices.Contains(all.names, s.Name) {
				all.names = append(all.names, s.Name)
			}
			if s.Wide {
				all.tables[s.Name] = true
			}
		}
	}
	return all, ctx.Err()
}

func (d *datastore) sheetsOf(ctx context.Context, file schema.File) ([]sheet.Sheet, error) {
	path, err := d.storage.Fetch(ctx, file)
	if err != nil {
		return nil, err
	}
	workbook, err := sheet.Open(path)
	if err != nil {
		return nil, err
	}
	defer workbook.Close()
	return workbook.Sheets()
}

func sheetOf(c schema.Container) string {
	if len(c.Path) < 2 {
		return ""
	}
	return c.Path[1]
}
