package operationtest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/output/report"
	"github.com/assay-dq/assay/internal/service/anomalies"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/store"
)

var modelSeeds = flag.Uint64("seeds", 0, "how many random sequences to run on each kind of table, in place of the usual ones")

// seeds gives the sequences to run. The usual ones edit keyless rows in awkward ways, with and without roll-ups.
func seeds() []uint64 {
	if *modelSeeds == 0 {
		return []uint64{18, 19}
	}
	all := make([]uint64, *modelSeeds)
	for i := range all {
		all[i] = uint64(i)
	}
	return all
}

// payment is a row. ref tells it apart for the test, and is a key only where the table is keyed.
type payment struct {
	ref, status, city, note string
	amount                  int
	seen                    time.Time
}

func (p payment) String() string {
	return fmt.Sprintf("%s(%s,%d,%s,%s)", p.ref, p.status, p.amount, p.city, p.note)
}

// fault is one check failing on one row.
type fault struct{ check, ref string }

// allowance is what accepting one anomaly has allowed.
type allowance struct {
	anomalyID int64
	status    string
	amount    int
	// cityless is the row that may lack a city, as it was. Its note is empty if that was masked.
	cityless *payment
}

// faultModel drives one table through random steps, and works out by itself which faults it has.
type faultModel struct {
	*workspace
	random *rand.Rand
	keyed  bool
	// limit is the most record anomalies that a check may have open.
	limit int

	rows       []payment
	serial     int
	allowances []allowance
	noteMasked bool
	// edits counts each row's changes since the last full scan, and owners holds the anomaly that each fault had then.
	edits  map[string]int
	owners map[fault]int64
}

const ampleLimit = 1000

func (m *faultModel) faults() map[fault]bool {
	faults := map[fault]bool{}
	for _, row := range m.rows {
		status, amount, city := row.status == "paid", row.amount <= 100, row.city != ""
		for _, a := range m.allowances {
			status, amount = status || a.status == row.status, amount || row.amount <= a.amount
			city = city || a.cityless != nil && m.isSameRecord(*a.cityless, row)
		}
		for check, passes := range map[string]bool{"status": status, "amount": amount, "city": city} {
			if !passes {
				faults[fault{check, row.ref}] = true
			}
		}
	}
	return faults
}

func (m *faultModel) isSameRecord(accepted, row payment) bool {
	if accepted.note == "" {
		row.note = ""
	}
	return accepted == row || m.keyed && accepted.ref == row.ref
}

// open gives the anomalies that are open for each fault. A roll-up is a fault with no ref.
func (m *faultModel) open() map[fault][]int64 {
	open := map[fault][]int64{}
	for _, check := range must(m.Store().ChecksOf(m.ctx, m.id))(m.t) {
		for _, finding := range must(m.Store().OpenFindings(m.ctx, []int64{check.ID}))(m.t) {
			found := fault{check: check.Name}
			if finding.Kind == store.Record {
				found.ref = finding.Examples[0].Row[0].Value.Text
			}
			open[found] = append(open[found], finding.AnomalyID)
		}
	}
	listed := lists.Map(m.anomalies(), func(a anomalies.Anomaly) int64 { return a.ID })
	equal(m.t, listed, slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(open))...)))))
	return open
}

func (m *faultModel) require(holds bool, format string, args ...any) {
	m.t.Helper()
	if !holds {
		m.t.Fatalf("%s\nrows: %v\nopen: %v", fmt.Sprintf(format, args...), m.rows, m.open())
	}
}

// store writes the rows to the source, in their order.
func (m *faultModel) store() {
	format := "%s,%s,%d,%s,%s,%s\n"
	if m.db != nil {
		format = "INSERT INTO t VALUES ('%s', '%s', %d, nullif('%s', ''), '%s', '%s');"
	}
	text := strings.Join(lists.Map(m.rows, func(r payment) string {
		return fmt.Sprintf(format, r.ref, r.status, r.amount, r.city, r.note, r.seen.Format(time.DateTime))
	}), "")
	if m.db != nil {
		m.exec("DELETE FROM t;" + text)
		return
	}
	m.write("t.csv", "ref,status,amount,city,note,seen\n"+text)
}

// edit gives one cell of a row a random value, which may be a fault.
func (m *faultModel) edit(row *payment, cell int) {
	m.serial++
	isBad := m.random.IntN(3) == 0
	switch cell {
	case 0:
		if row.status = "paid"; isBad {
			row.status = fmt.Sprint("odd", m.random.IntN(4))
		}
	case 1:
		if row.amount = 1 + m.random.IntN(100); isBad {
			row.amount += 100
		}
	case 2:
		if row.city = fmt.Sprint("town", m.serial); isBad {
			row.city = ""
		}
	default:
		row.note = fmt.Sprint("note", m.serial)
	}
	row.seen = m.pass(time.Hour).Truncate(time.Second)
	m.edits[row.ref]++
}

func (m *faultModel) insert() {
	row := payment{ref: fmt.Sprint("r", m.serial)}
	for cell := range 4 {
		m.edit(&row, cell)
	}
	m.rows = append(m.rows, row)
}

func (m *faultModel) change() {
	switch at := m.random.IntN(len(m.rows)); m.random.IntN(8) {
	case 0, 1:
		m.insert()
	case 2:
		if len(m.rows) > 2 {
			m.rows = slices.Delete(m.rows, at, at+1)
		}
	case 3:
		m.random.Shuffle(len(m.rows), func(i, j int) { m.rows[i], m.rows[j] = m.rows[j], m.rows[i] })
	default:
		m.edit(&m.rows[at], m.random.IntN(4))
	}
	m.store()
}

func (m *faultModel) settings(incremental bool) settings {
	return settings{Tables: []string{"t"}, Incremental: incremental, MaxAnomalies: &m.limit, Examples: &m.limit}
}

// scan holds what any scan must: that every fault is open, and that none which is there was called mended.
func (m *faultModel) scan(incremental bool) {
	before := m.open()
	result := m.run(m.settings(incremental))
	faults, open := m.faults(), m.open()
	for f := range faults {
		m.require(open[f] != nil || open[fault{check: f.check}] != nil, "%v is not open", f)
		for _, id := range before[f] {
			m.require(slices.Contains(open[f], id) || !m.wasCalledMended(id, f.check), "%v was called mended in #%d", f, id)
		}
	}
	m.require(len(faults) == 0 || result.ExitCode(false) == report.ExitFailed, "exit %d with faults", result.ExitCode(false))
}

func (m *faultModel) wasCalledMended(anomalyID int64, check string) bool {
	for _, event := range slices.Backward(must(m.Anomalies.Get(m.ctx, anomalyID))(m.t).History) {
		if event.Check == check {
			return event.Text == mended
		}
	}
	return false
}

func (m *faultModel) scanNewRows() { m.scan(true) }

// scanAll also holds that nothing else is open, and that a fault keeps its anomaly through an edit of its row.
func (m *faultModel) scanAll() {
	hasKept := m.open()
	m.scan(false)
	faults, owners := m.faults(), map[fault]int64{}
	for f, ids := range m.open() {
		if f.ref == "" {
			isOfCheck := func(other fault) bool { return other.check == f.check }
			m.require(slices.ContainsFunc(slices.Collect(maps.Keys(faults)), isOfCheck), "%v is open with no fault", f)
			continue
		}
		m.require(faults[f] && len(ids) == 1, "%v is open in %v, and is a fault: %t", f, ids, faults[f])
		owner, known := m.owners[f]
		canFollow := m.edits[f.ref] <= 1 && m.limit == ampleLimit && slices.Equal(hasKept[f], []int64{owner})
		m.require(!known || owner == ids[0] || !m.keyed && !canFollow, "%v moved from #%d to #%d", f, owner, ids[0])
		owners[f] = ids[0]
	}
	m.owners, m.edits = owners, map[string]int{}
}

func (m *faultModel) outage() {
	before := m.open()
	if m.db != nil {
		m.exec(`ALTER TABLE t RENAME TO away`)
		defer m.exec(`ALTER TABLE away RENAME TO t`)
	} else {
		ok(m.t, os.Rename(m.folder, m.folder+"-away"))
		defer func() { ok(m.t, os.Rename(m.folder+"-away", m.folder)) }()
	}
	result, err := m.try(m.settings(m.random.IntN(2) == 0))
	m.require(err != nil || result.ExitCode(false) == report.ExitError, "an outage was no error")
	equal(m.t, m.open(), before)
}

func (m *faultModel) acceptOne() {
	m.scanAll()
	ids := slices.Sorted(maps.Values(m.owners))
	if len(ids) == 0 {
		return
	}
	allowed := allowance{anomalyID: ids[m.random.IntN(len(ids))]}
	for _, row := range m.rows {
		if m.owners[fault{"status", row.ref}] == allowed.anomalyID {
			allowed.status = row.status
		}
		if m.owners[fault{"amount", row.ref}] == allowed.anomalyID {
			allowed.amount = row.amount
		}
		if m.owners[fault{"city", row.ref}] == allowed.anomalyID {
			if allowed.cityless = &row; m.noteMasked {
				row.note = ""
			}
		}
	}
	m.accept(allowed.anomalyID)
	m.allowances = append(m.allowances, allowed)
	faults, open := m.faults(), m.open()
	for f := range m.owners {
		m.require(faults[f] == (open[f] != nil), "after accepting #%d, %v is a fault: %t", allowed.anomalyID, f, faults[f])
	}
}

// undoOne undoes the latest acceptance of a random anomaly.
func (m *faultModel) undoOne() {
	if len(m.allowances) == 0 {
		return
	}
	id := m.allowances[m.random.IntN(len(m.allowances))].anomalyID
	for i, a := range slices.Backward(m.allowances) {
		if a.anomalyID == id {
			must(m.Accept.Undo(m.ctx, id))(m.t)
			m.allowances = slices.Delete(m.allowances, i, i+1)
			break
		}
	}
}

// maskNote masks a field that no check judges. A keyless row was accepted by all its values, so that is taken back.
func (m *faultModel) maskNote() {
	m.maskField("note")
	for i := range m.allowances {
		if !m.keyed && !m.noteMasked {
			m.allowances[i].cityless = nil
		}
	}
	m.allowances = slices.DeleteFunc(m.allowances, func(a allowance) bool { return a == allowance{anomalyID: a.anomalyID} })
	m.noteMasked = true
}

func (m *faultModel) restart() {
	before := m.open()
	ok(m.t, m.Close())
	m.Workspace = m.reopen()
	equal(m.t, m.open(), before)
}

func (m *faultModel) play(steps int) {
	for range 5 {
		m.insert()
	}
	m.store()
	m.add("name: status, rule: expected_values, field: status, values: [paid]",
		"name: amount, rule: max_value, field: amount, value: 100", "name: city, rule: not_null, field: city")
	var change containers.ContainerChange
	if m.db != nil {
		change.Identifier = new("seen")
	}
	if m.keyed {
		change.Key = &[]string{"ref"}
	}
	must(m.Containers.Update(m.ctx, m.container("t").ID, change))(m.t)
	actions := map[string]func(){
		"change": m.change, "full": m.scanAll, "incremental": m.scanNewRows, "outage": m.outage,
		"accept": m.acceptOne, "undo": m.undoOne, "mask": m.maskNote, "restart": m.restart,
	}
	odds := strings.Fields(strings.Repeat("change ", 10) + strings.Repeat("full incremental ", 3) + "accept accept undo outage mask restart")
	for range steps {
		name := odds[m.random.IntN(len(odds))]
		actions[name]()
		m.t.Log("did:", name, m.rows)
	}
	m.scanAll()
}

func TestAnAnomalyIsOpenExactlyWhileItsFaultIsThere(t *testing.T) {
	sources := map[string]func(*testing.T) *workspace{
		"file": func(t *testing.T) *workspace { return onFiles(t, "t.csv", "ref\n") },
		"table": func(t *testing.T) *workspace {
			return onPostgres(t, `CREATE TABLE t (ref text, status text, amount int, city text, note text, seen timestamp)`)
		},
	}
	for name, start := range sources {
		for _, keyed := range []bool{true, false} {
			for _, seed := range seeds() {
				t.Run(fmt.Sprintf("%s keyed %t seed %d", name, keyed, seed), func(t *testing.T) {
					m := &faultModel{
						workspace: start(t), random: rand.New(rand.NewPCG(seed, 13)), keyed: keyed,
						limit: []int{ampleLimit, 2}[seed%2], edits: map[string]int{},
					}
					m.play(50)
				})
			}
		}
	}
}
