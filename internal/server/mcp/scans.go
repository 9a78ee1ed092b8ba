package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/assay-dq/assay/internal/base/clock"
	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/runner"
)

// maxWait stays below the minute after which many clients and proxies give up on a call.
const maxWait = 45 * time.Second

func (t tools) addScans() {
	add(t, "run_scan", startsWork,
		"Scan a datastore, and give the verdict with the checks that need attention. "+
			"New containers are profiled and get inferred checks. "+
			"The results are stored: they open and close incidents, and may send alerts. "+
			`While the verdict is "running", call get_scan. It needs the editor role.`,
		t.runScan)
	add(t, "get_scan", readsState, "Wait for a scan to end, and give its result as run_scan does.", t.getScan)
	add(t, "abort_scan", stopsWork,
		"Stop a scan. The containers that it has finished keep their results. It needs the editor role.",
		t.abortScan)
}

type waiting struct {
	WaitSeconds *int `json:"wait_seconds,omitempty" jsonschema:"How long to wait for the scan to end; 45 by default"`
}

func (w waiting) duration() time.Duration {
	if w.WaitSeconds == nil {
		return maxWait
	}
	return time.Duration(*w.WaitSeconds) * time.Second
}

type scanRequest struct {
	Datastore   string                `json:"datastore" jsonschema:"A datastore's name. An admin may give a path or a URL, which is then registered"`
	Containers  []string              `json:"containers,omitempty" jsonschema:"Only these containers"`
	Tags        []string              `json:"tags,omitempty" jsonschema:"Only what has or inherits one of these tags"`
	Incremental bool                  `json:"incremental,omitempty" jsonschema:"Read only the rows that are new since the last scan"`
	Profile     operation.ProfileMode `json:"profile,omitempty" jsonschema:"smart (the default) profiles what is new or has another schema, full everything, and off nothing"`
	Vars        map[string]string     `json:"vars,omitempty" jsonschema:"The values of the checks' ${name} placeholders"`
	waiting
}

type scanRef struct {
	ID int64 `json:"id" jsonschema:"The id of the scan's operation, from run_scan"`
}

type scanQuery struct {
	scanRef
	waiting
}

// scanResult is a result without the checks that passed.
type scanResult struct {
	// Verdict is pass, fail or error, as the command line's exit code is 0, 1 or 2. Until the end it is running.
	Verdict    string                        `json:"verdict"`
	Summary    string                        `json:"summary"`
	Operation  report.Operation              `json:"operation"`
	Notes      []string                      `json:"notes,omitempty"`
	Incidents  report.List[report.Incident]  `json:"incidents"`
	Containers report.List[report.Container] `json:"containers_needing_attention"`
}

var verdicts = map[int]string{report.ExitOK: "pass", report.ExitFailed: "fail", report.ExitError: "error"}

func (t tools) runScan(ctx context.Context, in scanRequest) (scanResult, error) {
	settings := operation.Settings{
		Type: operation.Scan, Tables: in.Containers, Tags: in.Tags,
		Incremental: in.Incremental, Profile: in.Profile, Vars: in.Vars,
	}
	if _, err := settings.Resolve(); err != nil { // a mistake must not register a datastore
		return scanResult{}, err
	}
	datastore, err := t.svc.Datastores.Resolve(ctx, datastores.Target{Text: in.Datastore})
	if err != nil {
		return scanResult{}, err
	}
	id, err := t.startScan(ctx, datastore.ID, settings)
	if err != nil {
		return scanResult{}, err
	}
	return t.getScan(ctx, scanQuery{scanRef{id}, in.waiting})
}

func (t tools) getScan(ctx context.Context, in scanQuery) (scanResult, error) {
	if err := t.awaitScan(ctx, in.ID, in.duration()); err != nil {
		return scanResult{}, err
	}
	result, err := t.svc.Operations.Result(ctx, in.ID)
	if err != nil {
		return scanResult{}, err
	}
	verdict := "running"
	if operation.Status(result.Operation.Status).Ended() {
		verdict = verdicts[result.ExitCode(false)]
	}
	troubled := result.Troubled()
	for _, container := range troubled {
		for i := range container.Checks {
			container.Checks[i].SQL = "" // it can be longer than all the rest, and get_anomaly has it
		}
	}
	return scanResult{
		Verdict: verdict, Summary: result.Summary(), Operation: result.Operation, Notes: result.Notes,
		Incidents: result.Incidents, Containers: troubled,
	}, nil
}

// awaitScan returns when a scan has ended or the time is up.
func (t tools) awaitScan(ctx context.Context, id int64, patience time.Duration) error {
	const firstPause, longestPause = 20 * time.Millisecond, 500 * time.Millisecond
	deadline := time.Now().Add(patience)
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		op, err := t.svc.Operations.Get(ctx, id)
		if err == nil && op.Type != operation.Scan { // its success would read as a pass
			err = problem.New(problem.Invalid, "operation %d is a %s, not a scan", id, op.Type).
				WithCure("give the id that run_scan gave")
		}
		if err != nil || op.Status.Ended() || !time.Now().Before(deadline) {
			return err
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (t tools) abortScan(ctx context.Context, in scanRef) (scanResult, error) {
	if err := t.awaitScan(ctx, in.ID, 0); err != nil { // it refuses other kinds of operation
		return scanResult{}, err
	}
	if err := t.svc.Operations.Abort(ctx, in.ID); err != nil {
		return scanResult{}, err
	}
	return t.getScan(ctx, scanQuery{scanRef: in})
}

// scanStarter starts a scan that goes on after the call, and gives the id of its operation.
type scanStarter func(ctx context.Context, datastoreID int64, settings operation.Settings) (int64, error)

// enqueueScan leaves scans to the server's workers.
func enqueueScan(svc *service.Workspace) scanStarter {
	return func(ctx context.Context, datastoreID int64, settings operation.Settings) (int64, error) {
		op, err := svc.Operations.Enqueue(ctx, datastoreID, settings)
		return op.ID, err
	}
}

// localScans runs scans in this process, for as long as lifetime lasts and as its principal.
type localScans struct {
	svc      *service.Workspace
	lifetime context.Context
	after    func(context.Context)
	running  sync.WaitGroup
}

func (l *localScans) start(_ context.Context, datastoreID int64, settings operation.Settings) (id int64, err error) {
	started := make(chan struct{})
	var once sync.Once
	tell := func(operationID int64, refusal error) {
		once.Do(func() { id, err = operationID, refusal; close(started) })
	}
	// The first event has the id. What fails after it is stored with the operation.
	progress := func(event operation.Event) { tell(event.OperationID, nil) }
	request := runner.RunRequest{Settings: settings, Progress: progress}
	l.running.Go(func() {
		result, err := l.svc.Operations.Run(l.lifetime, datastoreID, request)
		tell(result.Operation.ID, err)
		l.after(context.WithoutCancel(l.lifetime))
	})
	<-started
	return id, err
}
