package operation

import "slices"

// Selection is the way in which containers are chosen.
type Selection string

// The selections.
const (
	All      Selection = "all"
	Specific Selection = "specific"
	Tag      Selection = "tag"
)

// Category is a group of rule types.
type Category string

// The categories.
const (
	Metadata      Category = "metadata"
	DataIntegrity Category = "data-integrity"
)

// ProfileMode says which of the selected containers are profiled.
type ProfileMode string

// The profile modes.
const (
	ProfileOff   ProfileMode = "off"
	ProfileSmart ProfileMode = "smart" // those that are new or whose schema changed
	ProfileFull  ProfileMode = "full"
)

// InferOff is the inference level that proposes no checks.
const InferOff = "off"

// InferLevels lists the levels of inference, each of which adds to the one before.
func InferLevels() []string { return []string{InferOff, "basic", "standard", "thorough"} }

// The values of the settings that are left out.
const (
	DefaultMaxAnomalies = 10
	DefaultExamples     = 10
	DefaultInfer        = "standard"
)

// MaxExamples bounds both the examples and the record anomalies of one check.
const MaxExamples = 100_000

// Settings is everything that can be chosen for an operation. What is left out takes its default in Resolve.
type Settings struct {
	Type Type `json:"type,omitempty"`

	// Select follows from Tables and Tags when it is left out.
	Select Selection `json:"select,omitempty"`
	Tables []string  `json:"tables,omitempty"`
	Tags   []string  `json:"tags,omitempty"`
	// Schemas, Include and Exclude narrow this run. Bare names resolve in the first schema.
	Schemas []string `json:"schemas,omitempty"`
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// File is one file to judge with its pattern's checks and history.
	File string `json:"file,omitempty"`
	// Fields narrows a Profile to some fields.
	Fields []string `json:"fields,omitempty"`

	// Categories means both when it is nil. An empty list is an error.
	Categories []Category `json:"categories,omitzero"`
	// Checks picks checks by name, or by CheckRef in one container. Nil means all; an empty list is an error.
	Checks []string `json:"checks,omitzero"`
	// ChecksFiles keeps the scan to what these applied files hold.
	ChecksFiles []ChecksFile `json:"checks_files,omitempty"`

	Incremental bool `json:"incremental,omitempty"`
	// Since is a time or a batch number that replaces the stored starting point for this run.
	Since string `json:"since,omitempty"`
	// AsOf is the time that all rules take for now. One without an offset is in the datastore's zone.
	AsOf string `json:"as_of,omitempty"`
	// Limit bounds the new records read from each container; 0 means no limit.
	Limit int64 `json:"limit,omitempty"`

	MaxAnomalies  *int        `json:"max_anomalies,omitempty"`
	Examples      *int        `json:"examples,omitempty"`
	NoAutoResolve bool        `json:"no_auto_resolve,omitempty"`
	Profile       ProfileMode `json:"profile,omitempty"`
	RefreshStale  bool        `json:"refresh_stale,omitempty"`
	Infer         string      `json:"infer,omitempty"`
	// Period is how far back a Report goes, such as 7d.
	Period string `json:"period,omitempty"`
	// Vars are the values of ${name} placeholders in checks.
	Vars map[string]string `json:"vars,omitempty"`
}

// ChecksFile is a checks file that has been applied.
type ChecksFile struct {
	// ID is the name under which the file owns its checks.
	ID         string   `json:"id"`
	Path       string   `json:"path,omitempty"`
	Containers []string `json:"containers,omitempty"`
}

// CheckRef names one container's check in Settings.Checks.
func CheckRef(container, check string) string { return container + ":" + check }

// Covers reports whether checks of a category are asserted.
func (s Settings) Covers(category Category) bool {
	return s.Categories == nil || slices.Contains(s.Categories, category)
}

// MetadataOnly reports whether s is a scan that fetches no records.
func (s Settings) MetadataOnly() bool { return s.Covers(Metadata) && !s.Covers(DataIntegrity) }

// FetchedRows is how many failing rows of a check a scan fetches. Each record anomaly needs its row.
func (s Settings) FetchedRows() int {
	if s.Examples == nil || s.MaxAnomalies == nil || *s.Examples == 0 {
		return 0
	}
	return max(*s.Examples, *s.MaxAnomalies)
}
