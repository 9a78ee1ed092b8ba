package bigquery

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

// minBilled is charged for each table that a query reads anything of.
const minBilled = 10 << 20

type jobReference struct {
	ProjectID string `json:"projectId"`
	JobID     string `json:"jobId,omitempty"`
	Location  string `json:"location,omitempty"`
}

type datasetReference struct {
	ProjectID string `json:"projectId"`
	DatasetID string `json:"datasetId"`
}

type jobRequest struct {
	JobReference  jobReference `json:"jobReference"`
	Configuration struct {
		DryRun       bool              `json:"dryRun"`
		JobTimeoutMs int64             `json:"jobTimeoutMs,string"`
		Labels       map[string]string `json:"labels"`
		Query        struct {
			Query              string            `json:"query"`
			UseLegacySQL       bool              `json:"useLegacySql"`
			DefaultDataset     *datasetReference `json:"defaultDataset,omitempty"`
			MaximumBytesBilled int64             `json:"maximumBytesBilled,string,omitempty"`
		} `json:"query"`
	} `json:"configuration"`
}

type job struct {
	JobReference jobReference
	Status       struct {
		State       string
		ErrorResult *apiError
	}
	Statistics struct {
		Query struct {
			StatementType       string
			TotalBytesProcessed int64 `json:",string"`
			TotalBytesBilled    int64 `json:",string"`
			ReferencedTables    []tableReference
			Schema              tableSchema
		}
	}
}

func (j job) estimate() int64 {
	planned := j.Statistics.Query
	if planned.TotalBytesProcessed == 0 {
		return 0
	}
	return max(planned.TotalBytesProcessed, minBilled*int64(max(1, len(planned.ReferencedTables))))
}

type resultPage struct {
	JobComplete bool
	PageToken   string
	Schema      tableSchema
	Rows        []struct{ F []struct{ V any } }
}

// conn runs each query as a job of its own, so there is no snapshot.
type conn struct {
	*client
	dataset string
}

func (c *conn) request(query string) (r jobRequest) {
	r.JobReference.ProjectID = c.billingProject
	r.Configuration.JobTimeoutMs = (c.timeout + sqlsource.FarewellLimit).Milliseconds()
	r.Configuration.Labels = map[string]string{"application": "assay"}
	r.Configuration.Query.Query = query // a comment with the run's number would keep it from BigQuery's cache
	if c.dataset != "" {
		r.Configuration.Query.DefaultDataset = &datasetReference{c.project, c.dataset}
	}
	return r
}

func (c *conn) insert(ctx context.Context, r jobRequest) (inserted job, err error) {
	body, err := json.Marshal(r)
	if err == nil {
		err = c.call(ctx, http.MethodPost, pathOf(c.billingProject, "jobs"), body, &inserted)
	}
	if refusal := inserted.Status.ErrorResult; err == nil && refusal != nil {
		err = refusal.problem()
	}
	return inserted, err
}

// dryRun plans a query, which is free, and refuses any other statement.
func (c *conn) dryRun(ctx context.Context, query string) (job, error) {
	r := c.request(query)
	r.Configuration.DryRun = true
	planned, err := c.insert(ctx, r)
	if kind := planned.Statistics.Query.StatementType; err == nil && kind != "SELECT" {
		err = problem.New(problem.Rejected,
			"BigQuery takes the query for a statement of the kind %q, and Assay only reads", kind).
			WithCure("write one SELECT")
	}
	return planned, err
}

func (c *conn) Fields(ctx context.Context, query string) ([]schema.Field, error) {
	planned, err := c.dryRun(ctx, query)
	return lists.Map(planned.Statistics.Query.Schema.Fields, fieldOf), err
}

func (c *conn) Query(ctx context.Context, query string, each func(cells []any) error) error {
	planned, err := c.dryRun(ctx, query)
	if err != nil {
		return err
	}
	r := c.request(query)
	// With an id of our own, the job can be cancelled even if the answer to its start is lost.
	r.JobReference.JobID, r.JobReference.Location = "assay_"+rand.Text(), planned.JobReference.Location
	if r.Configuration.Query.MaximumBytesBilled, err = c.budget.reserve(planned.estimate()); err != nil {
		return err
	}
	if _, err = c.insert(ctx, r); err == nil {
		err = c.readResult(ctx, r.JobReference, each)
	}
	billed := c.finish(ctx, r.JobReference, planned.estimate())
	c.budget.settle(planned.estimate(), billed)
	source.Charge(ctx, billed)
	return err
}

func (c *conn) readResult(ctx context.Context, started jobReference, each func(cells []any) error) error {
	// The server holds each request until the job ends, or for the timeout.
	parameters := url.Values{
		"location":                        {started.Location},
		"timeoutMs":                       {"10000"},
		"formatOptions.useInt64Timestamp": {"true"},
	}
	for {
		var page resultPage
		if err := c.get(ctx, pathOf(c.billingProject, "queries", started.JobID), parameters, &page); err != nil {
			return err
		}
		var cells []any
		for _, row := range page.Rows {
			cells = cells[:0]
			for i, column := range page.Schema.Fields[:min(len(row.F), len(page.Schema.Fields))] {
				cells = append(cells, cell(row.F[i].V, column))
			}
			if err := each(cells); err != nil {
				return err
			}
		}
		if page.JobComplete && page.PageToken == "" {
			return nil
		}
		if page.JobComplete {
			parameters.Set("pageToken", page.PageToken)
		}
	}
}

// finish gives what a job was billed. One that has not ended is cancelled, and may still cost its estimate.
func (c *conn) finish(ctx context.Context, started jobReference, estimate int64) (billed int64) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sqlsource.FarewellLimit)
	defer cancel()
	path, where := pathOf(c.billingProject, "jobs", started.JobID), url.Values{"location": {started.Location}}
	var ended job
	switch err := c.get(ctx, path, where, &ended); {
	case err == nil && ended.Status.State == "DONE":
		return ended.Statistics.Query.TotalBytesBilled
	case problem.Is(err, problem.NotFound): // it never started
		return 0
	}
	_ = c.call(ctx, http.MethodPost, path+"/cancel?"+where.Encode(), nil, &ended) // its own time limit remains
	return estimate
}

func (*conn) Reset(context.Context) error { return nil }

func (*conn) Close() error { return nil }
