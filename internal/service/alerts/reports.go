package alerts

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"

	"github.com/assay-dq/assay/internal/base/operation"
	"github.com/assay-dq/assay/internal/output/alert"
	"github.com/assay-dq/assay/internal/service/reports"
	"github.com/assay-dq/assay/internal/store"
)

// queueReport sends the report that an operation stands for to each alert that asks for reports.
func (s *Service) queueReport(ctx context.Context, q *store.Queries, op store.Operation) error {
	rows, err := q.Alerts(ctx)
	rows = slices.DeleteFunc(rows, func(row store.AlertRow) bool { return row.Reports == alert.NoReports })
	if err != nil || op.Status != operation.Success {
		return err
	}
	if len(rows) == 0 {
		op.Notes = append(op.Notes,
			"no alert asks for reports, so it was sent to nobody; see `assay alert edit --help`")
		return q.SaveOperation(ctx, op)
	}
	datastore, err := q.Datastore(ctx, op.DatastoreID)
	if err != nil {
		return err
	}
	period := cmp.Or(op.Settings.Period, reports.DefaultPeriod)
	made, err := reports.Build(ctx, q, datastore, period, op.EndedAt)
	if err != nil {
		return err
	}
	address, err := s.address(ctx, q)
	if err != nil {
		return err
	}
	for _, row := range rows {
		message := alert.Message{
			ID: rand.Text(), Kind: alert.PeriodReport, At: op.EndedAt, Alert: row.Name,
			Datastore: datastore.Name, OperationID: op.ID,
			Report:     &made,
			ReportLink: fmt.Sprint(address, "/datastores/", datastore.ID, "/report?since=", url.QueryEscape(period)),
		}
		delivery := store.Delivery{
			AlertID: row.ID, OperationID: op.ID, DatastoreID: datastore.ID, Message: message,
			Status: store.Waiting, NextTry: op.EndedAt,
		}
		if err := q.AddDelivery(ctx, delivery); err != nil {
			return err
		}
	}
	return nil
}

func wantsOnlyReports(row store.AlertRow) bool { return row.Reports == alert.OnlyReports }
