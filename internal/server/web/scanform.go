package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
)

// The steps of the scan dialog.
const (
	stepTables = iota + 1
	stepCategories
	stepReading
	stepSettings
	stepSchedule
)

func stepTitles() []string {
	return []string{"Select Tables", "Select Check Categories", "Read Settings", "Scan Settings", "Schedule Options"}
}

// scanForm is all that has been chosen in the scan dialog, as it was typed. It travels in the form as JSON, so
// the server keeps nothing between requests.
type scanForm struct {
	Step int
	// ContainerID is the container from whose page the dialog was opened; ScheduleID is the schedule being edited.
	ContainerID, ScheduleID int64

	Select       operation.Selection
	Tables, Tags []string

	Metadata, DataIntegrity bool
	SpecificChecks          bool
	Checks                  []string
	// SetAside holds the picked checks that the tables and categories leave out. They return when those do.
	SetAside []string
	// Retick means that the tags have changed, so Specific checks start again from all that they select.
	Retick bool

	Incremental  bool
	Since, Limit string

	MaxAnomalies, Examples                      string
	AutoResolve, Profiling, Smart, RefreshStale bool
	Infer                                       string
	// Vars has a name=value on each line.
	Vars string

	Timing scheduleForm

	// Search and Page place the step's list, and Shown holds the values that can be ticked on that page.
	Search string
	Page   uint16
	Shown  []string
}

// scanFormOf starts the dialog from resolved settings.
func scanFormOf(s operation.Settings) scanForm {
	ch := scanForm{
		Step: stepTables, Select: s.Select, Tables: s.Tables, Tags: s.Tags,
		Metadata: s.Covers(operation.Metadata), DataIntegrity: s.Covers(operation.DataIntegrity),
		SpecificChecks: s.Checks != nil, Checks: s.Checks, Incremental: s.Incremental, Since: s.Since,
		MaxAnomalies: itoa(*s.MaxAnomalies), Examples: itoa(*s.Examples), AutoResolve: !s.NoAutoResolve,
		Profiling: s.Profile != operation.ProfileOff, Smart: s.Profile != operation.ProfileFull,
		RefreshStale: s.RefreshStale, Infer: s.Infer, Vars: varsText(s.Vars),
	}
	if s.Limit > 0 {
		ch.Limit = itoa(s.Limit)
	}
	return ch
}

func varsText(vars map[string]string) string {
	pairs := lists.Map(slices.Sorted(maps.Keys(vars)), func(name string) string { return name + "=" + vars[name] })
	return strings.Join(pairs, "\n")
}

func (ch scanForm) firstStep() int {
	if ch.ContainerID != 0 {
		return stepCategories
	}
	return stepTables
}

func (ch scanForm) metadataOnly() bool { return ch.Metadata && !ch.DataIntegrity }

// read takes in the inputs of the step that was on show, and the button of its list that was pressed.
func (ch *scanForm) read(c *request) {
	if search := c.text("search"); search != ch.Search {
		ch.Search, ch.Page = search, 0
	}
	switch c.text("list") {
	case "previous":
		ch.Page = max(1, ch.Page) - 1
	case "next":
		ch.Page++
	}
	switch ch.Step {
	case stepTables:
		ch.readTables(c)
	case stepCategories:
		ch.readCategories(c)
	case stepReading:
		ch.Incremental, ch.Since, ch.Limit = c.text("reading") == "incremental", c.text("since"), c.text("limit")
	case stepSettings:
		ch.readSettings(c)
	case stepSchedule:
		ch.Timing = c.scheduleForm()
	}
	if ch.metadataOnly() {
		ch.Incremental, ch.Limit = false, ""
	}
	if !ch.Incremental {
		ch.Since = ""
	}
}

func (ch *scanForm) readTables(c *request) {
	switch selection := operation.Selection(c.text("select")); {
	case selection != ch.Select:
		ch.Select, ch.Tables, ch.Tags, ch.Search, ch.Page = selection, nil, nil, "", 0
	case selection == operation.Specific:
		ch.Tables = ch.updatePicks(c, ch.Tables)
	case selection == operation.Tag:
		tags := slices.Sorted(slices.Values(c.r.Form["tag"]))
		ch.Retick = ch.Retick || !slices.Equal(tags, slices.Sorted(slices.Values(ch.Tags)))
		ch.Tags = tags
	}
}

func (ch *scanForm) readCategories(c *request) {
	ch.Metadata, ch.DataIntegrity = c.checked("metadata"), c.checked("integrity")
	if specific := c.text("checks") == "specific"; specific != ch.SpecificChecks {
		ch.SpecificChecks, ch.Checks, ch.Retick, ch.Search, ch.Page = specific, nil, true, "", 0
		ch.SetAside = nil
		return
	}
	if c.text("list") == "clear" {
		ch.SetAside = nil
	}
	ch.Checks = ch.updatePicks(c, ch.Checks)
}

func (ch *scanForm) readSettings(c *request) {
	ch.MaxAnomalies, ch.Examples, ch.AutoResolve = c.text("anomalies"), c.text("examples"), c.checked("resolve")
	ch.Vars = c.text("vars")
	if ch.metadataOnly() {
		return
	}
	if ch.Profiling { // its options were on show
		ch.Smart, ch.Infer = c.checked("smart"), c.text("infer")
		ch.RefreshStale = ch.Smart && c.checked("stale")
	}
	ch.Profiling = c.checked("profiling")
}

// updatePicks changes only the picks of the page that was on show, unless all are cleared.
func (ch scanForm) updatePicks(c *request, picks []string) []string {
	ticked := c.r.Form["pick"]
	switch c.text("list") {
	case "clear":
		return nil
	case "all":
		ticked = ch.Shown
	case "none":
		ticked = nil
	}
	kept := slices.DeleteFunc(picks, func(pick string) bool { return slices.Contains(ch.Shown, pick) })
	return slices.Compact(slices.Sorted(slices.Values(append(kept, ticked...))))
}

// settingsUpTo lays the choices of the steps up to last over base. Its error says why one of them is not valid.
func (ch scanForm) settingsUpTo(last int, base operation.Settings) (operation.Settings, error) {
	s := base
	s.Categories, s.Checks = nil, nil
	steps := []func(*operation.Settings) error{ch.setTables, ch.setCategories, ch.setReading, ch.setLimits}
	for _, set := range steps[:min(last, len(steps))] {
		if err := set(&s); err != nil {
			return s, err
		}
	}
	return s.Resolve()
}

func (ch scanForm) setTables(s *operation.Settings) error {
	s.Select, s.Tables, s.Tags = ch.Select, ch.Tables, ch.Tags
	return nil
}

func (ch scanForm) categories() []operation.Category {
	categories := []operation.Category{}
	if ch.Metadata {
		categories = append(categories, operation.Metadata)
	}
	if ch.DataIntegrity {
		categories = append(categories, operation.DataIntegrity)
	}
	return categories
}

func (ch scanForm) setCategories(s *operation.Settings) error {
	if s.Categories = ch.categories(); len(s.Categories) == 0 {
		return problem.New(problem.Invalid,
			"select at least one check category: with neither, the scan would assert nothing")
	}
	if ch.SpecificChecks {
		s.Checks = append([]string{}, ch.Checks...)
	}
	return nil
}

func (ch scanForm) setReading(s *operation.Settings) (err error) {
	s.Incremental, s.Since = ch.Incremental, ch.Since
	if s.Limit, err = parseCount("limit", ch.Limit); err == nil && s.Limit == 0 && ch.Limit != "" {
		return invalidInput("limit", "a record limit of 0 would read nothing; leave it empty to read all")
	}
	return err
}

func (ch scanForm) setLimits(s *operation.Settings) error {
	anomalies, badAnomalies := parseCount("anomalies", cmp.Or(ch.MaxAnomalies, itoa(operation.DefaultMaxAnomalies)))
	examples, badExamples := parseCount("examples", cmp.Or(ch.Examples, itoa(operation.DefaultExamples)))
	s.MaxAnomalies, s.Examples, s.NoAutoResolve = new(int(anomalies)), new(int(examples)), !ch.AutoResolve
	s.Infer, s.RefreshStale = ch.Infer, ch.Profiling && ch.RefreshStale
	switch {
	case !ch.Profiling:
		s.Profile = operation.ProfileOff
	case ch.Smart:
		s.Profile = operation.ProfileSmart
	default:
		s.Profile = operation.ProfileFull
	}
	return cmp.Or(badAnomalies, badExamples, ch.setVars(s))
}

func (ch scanForm) setVars(s *operation.Settings) (err error) {
	if slices.Equal(splitLines(ch.Vars), splitLines(varsText(s.Vars))) {
		return nil // an untouched value keeps its outer spaces and line breaks
	}
	s.Vars, err = parseVars(ch.Vars)
	return err
}

// parseVars undoes varsText.
func parseVars(text string) (map[string]string, error) {
	vars := map[string]string{}
	for _, line := range splitLines(text) {
		name, value, found := strings.Cut(line, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return nil, invalidInput("vars", "write each variable as name=value, on a line of its own")
		}
		vars[name] = strings.TrimSpace(value)
	}
	return vars, nil
}

// goTo moves to a step. Going back is always allowed; going on stops at the first step that is not valid.
func (ch *scanForm) goTo(step int, base operation.Settings) {
	step = min(max(step, ch.firstStep()), stepSchedule)
	for next := ch.Step; next < step; next++ {
		if _, err := ch.settingsUpTo(next, base); err != nil {
			step = next
		}
	}
	if step != ch.Step {
		ch.Step, ch.Search, ch.Page = step, "", 0
	}
}
