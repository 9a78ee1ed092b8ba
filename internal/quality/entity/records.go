package entity

import (
	"fmt"

	"github.com/assay-dq/assay/internal/base/schema"
)

// maxVocabulary bounds the words whose frequency is kept in memory. The others count as rare.
const maxVocabulary = 500_000

// load makes the table of records: a number n, the id, and for each field its shape and words t, their letters and
// digits v, and the count c of records that share v. The column packed holds what parseRecord reads. The table places
// has each record's place in the order of its values.
func (r *resolver) load(records func(add func([]schema.Value) error) error) error {
	columns := []schema.Field{{Name: "id", Type: schema.Text}}
	for i := range r.fields {
		columns = append(columns, schema.Field{Name: numbered("raw{}", i), Type: schema.Text})
	}
	columns = append(columns, schema.Field{Name: "kept", Type: schema.Text})
	raw, err := r.conn.Load(r.ctx, columns, func(add func([]schema.Value) error) error {
		var normal []schema.Value
		return records(func(row []schema.Value) error {
			normal = append(normal[:0], row...)
			for i, field := range r.fields {
				normal[i+1] = schema.TextValue(normalize(row[i+1].Text, field.Exact))
			}
			return add(normal)
		})
	})
	if err != nil {
		return err
	}
	err = r.conn.Exec(r.ctx, fmt.Sprintf(`
		CREATE TEMP TABLE numbered AS
		SELECT CAST(row_number() OVER (ORDER BY length(id), id, %[1]s, kept) AS INTEGER) AS n, *
		FROM (SELECT id, kept, %[2]s FROM %[3]s);
		DROP TABLE %[3]s;
		CREATE TEMP TABLE forms AS SELECT n, %[4]s FROM numbered;
		CREATE TEMP TABLE records AS SELECT *, concat_ws('|', %[5]s) AS packed FROM forms %[6]s JOIN numbered USING (n);
		CREATE TEMP TABLE places AS SELECT n, row_number() OVER (ORDER BY %[7]s, n) AS sorted FROM forms;
		DROP TABLE numbered; DROP TABLE forms`,
		r.each("t{}", ", "), r.each("strip_accents(raw{}) AS t{}", ", "), raw.Path[0],
		r.each("nullif(replace(t{}[2:], ' ', ''), '') AS v{}", ", "),
		r.each("concat(coalesce(c{}, 0), ':', t{})", ", "),
		r.each("LEFT JOIN (SELECT v{}, count(*) AS c{} FROM forms GROUP BY v{}) USING (v{})", " "),
		r.each("v{}", ", ")))
	if err != nil {
		return err
	}
	size, err := r.numbers("SELECT count(*) FROM records")
	if err != nil {
		return err
	}
	r.records = size[0][0]
	return nil
}

// countWords makes the table of the words of phrases, each with its frequency, and the comparer that weighs by them.
func (r *resolver) countWords() error {
	c := &comparer{fields: r.fields, population: r.records + imaginedRecords}
	for range r.fields {
		c.frequency = append(c.frequency, map[string]float64{})
	}
	r.comparer = c
	words := fmt.Sprintf(`
		SELECT n, {} AS field, unnest(list_distinct(string_split(t{}[2:], ' ')[:%d])) AS word
		FROM records WHERE starts_with(t{}, '%s')`, maxWords, phraseShape)
	err := r.conn.Exec(r.ctx, fmt.Sprintf(`
		CREATE TEMP TABLE words AS SELECT *, count(*) OVER (PARTITION BY field, word) AS frequency FROM (%s) QUALIFY frequency > 1`,
		r.each(words, " UNION ALL ")))
	if err != nil {
		return err
	}
	common := fmt.Sprintf(`
		SELECT DISTINCT frequency, field, word FROM words WHERE frequency > 2 ORDER BY ALL DESC LIMIT %d`, maxVocabulary)
	err = r.conn.Rows(r.ctx, common, func(row []schema.Value) error {
		field, _ := row[1].Int()
		c.frequency[field][row[2].Text], _ = row[0].Float()
		return nil
	})
	if err != nil {
		return err
	}
	c.share, err = r.informationShares()
	return err
}

// informationShares divides a record's information among its fields, by the entropy of their values and their weights.
func (r *resolver) informationShares() ([]float64, error) {
	// Rounding keeps the order of a parallel sum out of the result.
	entropy := fmt.Sprintf("round(sum(ln(%[1]f / greatest(c{}, 1))) FILTER (c{} > 0) / %[1]f, 4)", r.records+1)
	rows, err := r.numbers("SELECT " + r.each(entropy, ", ") + " FROM records")
	if err != nil {
		return nil, err
	}
	shares, total := rows[0], 1e-9
	for i, field := range r.fields {
		shares[i] *= field.Weight
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares, nil
}

// comparePairs compares the records of each pair (a, b) that a query gives. The agreements are reused between calls.
func (r *resolver) comparePairs(pairs, orderBy string, each func(a, b int32, agreements []agreement)) error {
	var left, right []value
	var agreements []agreement
	query := "SELECT a, b, x.packed, y.packed FROM (" + pairs +
		") JOIN records x ON x.n = a JOIN records y ON y.n = b " + orderBy
	return r.conn.Rows(r.ctx, query, func(row []schema.Value) error {
		left, right = parseRecord(row[2].Text, left), parseRecord(row[3].Text, right)
		agreements = r.comparer.compareRecords(left, right, agreements)
		each(recordNumber(row[0]), recordNumber(row[1]), agreements)
		return nil
	})
}

func recordNumber(v schema.Value) int32 {
	n, _ := v.Int()
	return int32(n)
}
