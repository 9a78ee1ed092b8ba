// Package periodic holds the report on a period of a datastore, such as a week, and writes it for a manager. It has
// names, counts and times, and never a value from a source.
package periodic

import (
	"time"

	"github.com/assay-dq/assay/internal/quality/rule"
)

// Report is what happened in a datastore from Since up to Until.
type Report struct {
	Datastore string    `json:"datastore"`
	Since     time.Time `json:"since"`
	Until     time.Time `json:"until"`
	Scores
	Dimensions []Dimension     `json:"dimensions"`
	Incidents  IncidentFigures `json:"incidents"`
	// Noisiest are the checks that most often began to fail or were dismissed.
	Noisiest []NoisyCheck `json:"noisiest_checks"`
	Cost     Cost         `json:"cost"`
}

// Scores are shares of verdicts that passed, from 0 to 100. One is nil where nothing was judged.
type Scores struct {
	Score *float64 `json:"score"`
	// Previous is the score of an equally long period just before.
	Previous *float64 `json:"previous_score"`
}

// Dimension is the part of the score that the checks of one dimension make.
type Dimension struct {
	Name rule.Dimension `json:"name"`
	Scores
	// Checks counts those that were judged, and Troubled those of them that failed or were in error at least once.
	Checks   int64 `json:"checks"`
	Troubled int64 `json:"troubled_checks"`
}

// IncidentFigures count a period's incidents.
type IncidentFigures struct {
	Opened int64 `json:"opened"`
	// Mended counts those that a scan found gone, and Closed those that a person closed, also by changing a check.
	Mended int64 `json:"mended"`
	Closed int64 `json:"closed"`
	// Open counts all that are open at the end, also those from before the period.
	Open int64 `json:"open"`
	// The times to mend are those of the mended ones, and nil without any.
	MedianSecondsToMend  *float64 `json:"median_seconds_to_mend"`
	LongestSecondsToMend *float64 `json:"longest_seconds_to_mend"`
	// Oldest are the first of the open ones.
	Oldest []OpenIncident `json:"oldest_open"`
}

// OpenIncident is an incident that is still open.
type OpenIncident struct {
	ID       int64     `json:"id"`
	Summary  string    `json:"summary"`
	Owner    string    `json:"owner,omitempty"`
	OpenedAt time.Time `json:"opened_at"`
}

// NoisyCheck is a check that has often asked for attention.
type NoisyCheck struct {
	ID        int64  `json:"id"`
	Container string `json:"container"`
	Name      string `json:"name"`
	// Alarms counts the times that it began to fail, and Dismissed its findings that people marked invalid.
	Alarms    int64 `json:"alarms"`
	Dismissed int64 `json:"dismissed"`
	// Failed counts the scans in which it failed, of Judged.
	Failed int64 `json:"failed"`
	Judged int64 `json:"judged"`
}

// Cost is what the scans and profiles asked of the source.
type Cost struct {
	Scans int64 `json:"scans"`
	// Incomplete counts the scans that failed or could not evaluate something.
	Incomplete int64 `json:"incomplete_scans"`
	Profiles   int64 `json:"profiles"`
	Records    int64 `json:"records"`
	// Seconds adds up the time spent on each container, also where several were read at once.
	Seconds   float64         `json:"seconds"`
	Costliest []ContainerCost `json:"costliest_containers"`
}

// ContainerCost is one container's part of the cost.
type ContainerCost struct {
	Container string  `json:"container"`
	Runs      int64   `json:"runs"`
	Seconds   float64 `json:"seconds"`
}
