// Package entity finds clusters of records that describe one entity. It follows Fellegi and Sunter: each field's
// agreement is evidence, worth the odds of seeing it in a true match against seeing it by chance. Both are learned
// from the data. Records and candidate pairs stay in the embedded engine, which spills to disk; only the links between
// records are held in memory.
package entity

import (
	"context"
	"fmt"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/local"
)

// Request is one resolution.
type Request struct {
	Fields []Field
	// Records adds each record as its id, a value for each of Fields, and a text to hand back in Member.Row.
	Records func(add func([]schema.Value) error) error
	// Threshold is the probability from which two records are linked.
	Threshold float64
	// Examples bounds Result.Members.
	Examples int
}

// Field says how one field is compared.
type Field struct {
	// Weight multiplies the field's evidence.
	Weight float64
	// Exact means that near values are no evidence.
	Exact bool
}

// Result describes the clusters that hold more than one id.
type Result struct {
	Clusters, Records int64
	Members           []Member
}

// Member is a record of such a cluster. Clusters are numbered from 1.
type Member struct {
	Cluster int64
	Row     string
}

// resolver holds one resolution's tables: records, then words, then candidates, then labels.
type resolver struct {
	ctx      context.Context
	conn     *local.Conn
	fields   []Field
	records  float64
	comparer *comparer
}

// Resolve clusters the records. The same records give the same result in any order.
func Resolve(ctx context.Context, engine *local.Engine, request Request) (Result, error) {
	conn, err := engine.Conn(ctx)
	if err != nil {
		return Result{}, err
	}
	defer conn.Close()
	r := &resolver{ctx: ctx, conn: conn, fields: request.Fields}
	if err := r.load(request.Records); err != nil || r.records < 2 {
		return Result{}, err
	}
	if err := r.countWords(); err != nil {
		return Result{}, err
	}
	if err := r.block(); err != nil {
		return Result{}, err
	}
	learned, err := r.learn()
	if err != nil {
		return Result{}, err
	}
	labels, err := r.cluster(learned, request.Threshold)
	if err != nil {
		return Result{}, err
	}
	return r.report(labels, request.Examples)
}

// each spells something for every field, with {} standing for its number, and joins the spellings.
func (r *resolver) each(template, separator string) string {
	spelled := make([]string, len(r.fields))
	for i := range r.fields {
		spelled[i] = numbered(template, i)
	}
	return strings.Join(spelled, separator)
}

func numbered(template string, field int) string {
	return strings.ReplaceAll(template, "{}", fmt.Sprint(field))
}

// numbers runs a query whose values are all numbers. NULL is read as 0.
func (r *resolver) numbers(sql string) ([][]float64, error) {
	var rows [][]float64
	err := r.conn.Rows(r.ctx, sql, func(row []schema.Value) error {
		numbers := make([]float64, len(row))
		for i, value := range row {
			numbers[i], _ = value.Float()
		}
		rows = append(rows, numbers)
		return nil
	})
	return rows, err
}

func (r *resolver) report(labels string, examples int) (Result, error) {
	err := r.conn.Exec(r.ctx, `
		CREATE TEMP TABLE failing AS
		SELECT label, count(*) AS size, row_number() OVER (ORDER BY label) AS cluster
		FROM `+labels+` JOIN records USING (n) GROUP BY label HAVING min(id) <> max(id)`)
	if err != nil {
		return Result{}, err
	}
	totals, err := r.numbers("SELECT count(*), sum(size) FROM failing")
	if err != nil {
		return Result{}, err
	}
	result := Result{Clusters: int64(totals[0][0]), Records: int64(totals[0][1])}
	members := fmt.Sprintf(
		"SELECT cluster, kept FROM failing JOIN %s USING (label) JOIN records USING (n) ORDER BY cluster, n LIMIT %d",
		labels, examples)
	err = r.conn.Rows(r.ctx, members, func(row []schema.Value) error {
		cluster, _ := row[0].Int()
		result.Members = append(result.Members, Member{Cluster: cluster, Row: row[1].Text})
		return nil
	})
	return result, err
}
