// Package operation describes a Sync, a Profile or a Scan: what is asked for, and how far it has come.
package operation

// Type is the kind of an operation.
type Type string

// The types of operation.
const (
	Sync    Type = "sync"
	Profile Type = "profile"
	Scan    Type = "scan"
	Report  Type = "report" // sends the report on a period to the alerts that ask for it
)

// Status says where an operation, or one of its containers, stands.
type Status string

// The statuses. A check that fails is a result, so its operation still succeeds.
const (
	Queued  Status = "queued"
	Running Status = "running"
	Success Status = "success"
	Failure Status = "failure"
	Aborted Status = "aborted"
)

// Ended reports whether nothing more will happen unless somebody resumes it.
func (s Status) Ended() bool { return s != Queued && s != Running }

// Stage is a part of an operation.
type Stage string

// The stages, in the order in which they run.
const (
	Listing   Stage = "sync"
	Profiling Stage = "profile"
	Inferring Stage = "infer"
	Scanning  Stage = "scan"
)

// Event is one step of an operation's progress.
type Event struct {
	OperationID int64 `json:"operation_id"`
	Stage       Stage `json:"stage"`
	// Container is empty for a step of the whole operation.
	Container string `json:"container,omitempty"`
	// Step says in a few words what is being done now.
	Step string `json:"step,omitempty"`
	// Finished means that this stage is over for Container.
	Finished bool `json:"finished,omitempty"`
	// Done counts the containers that are finished, of Total.
	Done  int `json:"done"`
	Total int `json:"total"`
}
