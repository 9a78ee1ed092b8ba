package schema

// FileMode says which files of a pattern are judged, and how.
type FileMode string

// The file modes. The empty mode means AllFiles.
const (
	AllFiles   FileMode = "all"
	LatestFile FileMode = "latest"
	EachFile   FileMode = "each"
)

// FileSettings says how a pattern's files are read. What is empty is worked out from the files.
type FileSettings struct {
	Glob        string   `json:"glob,omitempty"` // defines the pattern, relative to the root
	Files       FileMode `json:"files,omitempty"`
	Encoding    string   `json:"encoding,omitempty"`
	Separator   string   `json:"separator,omitempty"`
	HeaderRow   *int     `json:"header_row,omitempty"`   // counted from 1; 0 means no header
	FooterRows  *int     `json:"footer_rows,omitempty"`  // rows below the table that are notes
	Records     string   `json:"records,omitempty"`      // the member of a JSON document that holds the records
	DateOrder   string   `json:"date_order,omitempty"`   // dmy, mdy or ymd
	DecimalMark string   `json:"decimal_mark,omitempty"` // "." or ","
	NullValues  []string `json:"null_values,omitempty"`
	// UnitsRow says whether the row below the header gives units, and so is no record.
	UnitsRow *bool `json:"units_row,omitempty"`
	// Trim drops the spaces round cells. It is worked out as true for a file that is padded throughout.
	Trim *bool `json:"trim,omitempty"`
	// Types fixes the type of a text file's field.
	Types map[string]Type `json:"types,omitempty"`
}

// JudgesFilesApart reports whether each file is a snapshot of its own, rather than a part of one table.
func (s FileSettings) JudgesFilesApart() bool { return s.Files == LatestFile || s.Files == EachFile }
