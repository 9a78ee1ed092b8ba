package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/recur"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/apply"
	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/service/runner"
	"github.com/assay-dq/assay/internal/service/schedules"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// The demo's datastore and user.
const (
	Datastore = "shop"
	User      = "demo"
)

// MaxDays leaves the first scan a few weeks of orders to learn from.
const MaxDays = shopDays - 28

// marker tells a folder that the demo made, and may empty, from any other.
const marker = ".assay-demo"

//go:embed checks.yaml
var checks []byte

// Demo is a folder that holds the shop's data, its checks and a workspace of its own.
type Demo struct {
	Folder string
	// Days is how many days of history come before today's scan.
	Days    int
	Sources source.Registry
	// Progress hears of each day's scan.
	Progress func(day time.Time)
}

// Config opens the demo's workspace.
func (d Demo) Config() service.Config {
	return service.Config{Home: filepath.Join(d.Folder, "state"), Sources: d.Sources}
}

// Data is the folder of the shop's files.
func (d Demo) Data() string { return filepath.Join(d.Folder, Datastore) }

// Checks is the path of the shop's checks file.
func (d Demo) Checks() string { return filepath.Join(d.Folder, "checks.yaml") }

// Run makes everything anew. For each day up to now it writes the files as they then stood and scans them, with
// the workspace's clock set back to that day. It returns the last scan.
func (d Demo) Run(ctx context.Context, now time.Time) (result report.Result, err error) {
	if d.Days < 0 || d.Days > MaxDays {
		return result, problem.New(problem.Invalid, "the demo cannot have %d days of history", d.Days).
			WithCure("give 0 to %d", MaxDays)
	}
	if err := d.clear(); err != nil {
		return result, err
	}
	shop := NewShop(now)
	shop.PlantFaults()
	var behind time.Duration
	config := d.Config()
	config.Now = func() time.Time { return time.Now().Add(-behind) }
	workspace, err := service.Open(ctx, config)
	if err != nil {
		return result, err
	}
	defer workspace.Close()
	ctx = auth.LocalAs(ctx, User)
	var datastoreID int64
	for days := d.Days; days >= 0; days-- {
		at := shop.daysAgo(days)
		behind = time.Since(now) + time.Duration(days)*day
		d.Progress(at)
		if err := shop.Export(d.Data(), at); err != nil {
			return result, err
		}
		if days == d.Days {
			if datastoreID, err = d.setUp(ctx, workspace); err != nil {
				return result, err
			}
		}
		result, err = workspace.Operations.Run(ctx, datastoreID, runner.RunRequest{})
		if err != nil || ctx.Err() != nil {
			return result, errors.Join(err, ctx.Err())
		}
	}
	return result, d.moveIn(ctx, workspace, datastoreID)
}

func (d Demo) clear() error {
	entries, err := os.ReadDir(d.Folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return problem.New(problem.Unreadable, "%w", err).WithCure("give another folder with --dir")
	}
	isMarker := func(entry fs.DirEntry) bool { return entry.Name() == marker }
	if len(entries) > 0 && !slices.ContainsFunc(entries, isMarker) {
		return problem.New(problem.Conflict, "%s holds files that are not the demo's", d.Folder).
			WithCure("give an empty or new folder with --dir")
	}
	err = errors.Join(os.RemoveAll(d.Data()), os.RemoveAll(d.Config().Home), os.MkdirAll(d.Folder, 0o700),
		os.WriteFile(filepath.Join(d.Folder, marker), nil, 0o600), os.WriteFile(d.Checks(), checks, 0o600))
	if err != nil {
		return fmt.Errorf("prepare the demo's folder: %w", err)
	}
	return nil
}

func (d Demo) setUp(ctx context.Context, workspace *service.Workspace) (int64, error) {
	datastore, err := workspace.Datastores.Add(ctx, datastores.NewDatastore{
		Name: Datastore, Target: d.Data(), Description: "A small coffee shop's exports, with planted faults",
	})
	if err != nil {
		return 0, err
	}
	files, err := checkfile.Load(d.Checks())
	if err != nil {
		return 0, err
	}
	_, err = workspace.Apply.Files(ctx, datastore.ID, apply.ApplyRequest{Files: files})
	return datastore.ID, err
}

// moveIn leaves the workspace as a team would have it: a user, a schedule, and an anomaly that is being worked on.
func (d Demo) moveIn(ctx context.Context, workspace *service.Workspace, datastoreID int64) error {
	admin := auth.NewUser{Name: User, Role: auth.Admin}
	if _, err := auth.NewAccounts(workspace.Store()).AddUser(ctx, admin); err != nil {
		return err
	}
	nightly := schedules.ScheduleInput{
		Name:     "nightly",
		Rule:     recur.Rule{Every: recur.Daily, At: "06:00"},
		Settings: operation.Settings{Type: operation.Scan},
	}
	if _, err := workspace.Schedules.Create(ctx, datastoreID, nightly); err != nil {
		return err
	}
	filter := store.AnomalyFilter{DatastoreID: datastoreID, Search: "still_arriving"}
	late, err := workspace.Anomalies.List(ctx, filter, store.Page{Limit: 1})
	if err != nil || len(late.Items) == 0 {
		return err
	}
	return workspace.Anomalies.Triage(ctx, anomalies.Triage{
		IDs: []int64{late.Items[0].ID}, Status: store.Acknowledged, Assignee: new(User),
		Comment: "The payment export has stopped. Looking into it.",
	})
}
