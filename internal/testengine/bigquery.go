package testengine

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// BigQuery stands in for the HTTP API of the project "acme", as its documents describe it. It runs no SQL itself.
// Set its fields before it is used.
type BigQuery struct {
	// URL is a target for Assay, for the dataset "shop". More parameters may follow it.
	URL string
	// Tables holds the JSON of the dataset's tables by name, without the reference.
	Tables map[string]string
	// Answer gives the types and the rows of a query's result.
	// An error's text is the API's reason, a colon, and its message.
	Answer func(query string) (types []string, rows [][]any, err error)
	// Bytes is what each query that names the dataset is estimated at and billed.
	Bytes int64
	// Hangs keeps every job running until it is cancelled.
	Hangs bool

	mu   sync.Mutex
	jobs []*BigQueryJob
}

// BigQueryJob is a query that was started.
type BigQueryJob struct {
	ID, Query, Dataset, MaximumBytesBilled string
	Cancelled                              bool
	polls                                  int
}

// StartBigQuery runs a stand-in for the length of a test.
func StartBigQuery(t testing.TB) *BigQuery {
	const token, project = "stand-in-token", "/bigquery/v2/projects/acme"
	b, routes := &BigQuery{}, http.NewServeMux()
	for route, answer := range map[string]func(*http.Request) (any, error){
		"GET /datasets":                  b.listDatasets,
		"GET /datasets/shop/tables":      b.listTables,
		"GET /datasets/shop/tables/{id}": b.getTable,
		"POST /jobs":                     b.insertJob,
		"GET /jobs/{id}":                 b.getJob,
		"POST /jobs/{id}/cancel":         b.getJob,
		"GET /queries/{id}":              b.getResults,
	} {
		routes.HandleFunc(strings.Replace(route, " ", " "+project, 1), func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			body, err := answer(r)
			if err != nil {
				reason, message, _ := strings.Cut(err.Error(), ": ")
				w.WriteHeader(http.StatusBadRequest)
				body = object{"error": object{"errors": []object{{"reason": reason, "message": message}}}}
			}
			_ = json.NewEncoder(w).Encode(body) // the client may have gone
		})
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	b.URL = "bigquery://acme/shop?endpoint=" + server.URL + "&token=" + token
	return b
}

// Jobs gives the queries that have been started, and so paid for.
func (b *BigQuery) Jobs() (jobs []BigQueryJob) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, job := range b.jobs {
		jobs = append(jobs, *job)
	}
	return jobs
}

type object = map[string]any

func (*BigQuery) listDatasets(*http.Request) (any, error) {
	return object{"datasets": []object{{"datasetReference": object{"projectId": "acme", "datasetId": "shop"}}}}, nil
}

func tableNamed(name string) object {
	return object{"tableReference": object{"projectId": "acme", "datasetId": "shop", "tableId": name}, "type": "TABLE"}
}

func (b *BigQuery) listTables(*http.Request) (any, error) {
	var tables []object
	for name := range b.Tables {
		tables = append(tables, tableNamed(name))
	}
	return object{"tables": tables}, nil
}

func (b *BigQuery) getTable(r *http.Request) (any, error) {
	table := tableNamed(r.PathValue("id"))
	if err := json.Unmarshal([]byte(b.Tables[r.PathValue("id")]), &table); err != nil {
		return nil, fmt.Errorf("accessDenied: Access Denied: Table %s", r.PathValue("id"))
	}
	return table, nil
}

func (b *BigQuery) bytesOf(query string) string {
	if !strings.Contains(query, "shop") {
		return "0"
	}
	return strconv.FormatInt(b.Bytes, 10)
}

func schemaOf(types []string) object {
	var fields []object
	for i, name := range types {
		fields = append(fields, object{"name": fmt.Sprintf("f%d_", i), "type": name})
	}
	return object{"fields": fields}
}

func (b *BigQuery) insertJob(r *http.Request) (any, error) {
	var request struct {
		JobReference  struct{ JobID string }
		Configuration struct {
			DryRun bool
			Query  struct {
				Query, MaximumBytesBilled string
				DefaultDataset            struct{ DatasetID string }
			}
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return nil, fmt.Errorf("invalid: %w", err)
	}
	query := request.Configuration.Query
	if !request.Configuration.DryRun {
		b.jobs = append(b.jobs, &BigQueryJob{
			ID: request.JobReference.JobID, Query: query.Query, Dataset: query.DefaultDataset.DatasetID,
			MaximumBytesBilled: query.MaximumBytesBilled,
		})
		return object{"status": object{"state": "RUNNING"}}, nil
	}
	planned := object{"statementType": "SELECT", "totalBytesProcessed": b.bytesOf(query.Query)}
	if query.Query != "SELECT 1" {
		types, _, err := b.Answer(query.Query)
		if err != nil {
			return nil, err
		}
		planned["schema"] = schemaOf(types)
	}
	return object{"jobReference": object{"location": "asia-east1"}, "statistics": object{"query": planned}}, nil
}

// findJob needs the location, as the API does outside the US and the EU.
func (b *BigQuery) findJob(r *http.Request) (*BigQueryJob, error) {
	for _, job := range b.jobs {
		if job.ID == r.PathValue("id") && r.FormValue("location") == "asia-east1" {
			return job, nil
		}
	}
	return nil, fmt.Errorf("notFound: Not found: Job %s", r.PathValue("id"))
}

func (b *BigQuery) getJob(r *http.Request) (any, error) {
	job, err := b.findJob(r)
	if err != nil {
		return nil, err
	}
	if job.Cancelled = job.Cancelled || r.Method == http.MethodPost; b.Hangs {
		return object{"status": object{"state": "RUNNING"}}, nil
	}
	statistics := object{"query": object{"totalBytesBilled": b.bytesOf(job.Query)}}
	return object{"status": object{"state": "DONE"}, "statistics": statistics}, nil
}

// getResults has a job still running at first, and then gives one row on each page.
func (b *BigQuery) getResults(r *http.Request) (any, error) {
	job, err := b.findJob(r)
	if err != nil {
		return nil, err
	}
	if job.polls++; job.polls == 1 || b.Hangs {
		return object{"jobComplete": false}, nil
	}
	types, rows, err := b.Answer(job.Query)
	page := object{"jobComplete": true, "schema": schemaOf(types)}
	at, _ := strconv.Atoi(r.FormValue("pageToken")) // the first page has none
	if at < len(rows) {
		var cells []object
		for _, value := range rows[at] {
			cells = append(cells, object{"v": value})
		}
		page["rows"] = []object{{"f": cells}}
	}
	if at+1 < len(rows) {
		page["pageToken"] = strconv.Itoa(at + 1)
	}
	return page, err
}
