package incidents

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/quality/rule"
	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/service/catalog"
	"github.com/assay-dq/assay/internal/service/grouping"
	"github.com/assay-dq/assay/internal/service/lineage"
	"github.com/assay-dq/assay/internal/store"
)

// reader turns the stored anomalies of one datastore into symptoms.
type reader struct {
	q        *store.Queries
	graph    *lineage.Graph
	catalog  *catalog.Catalog
	topology *grouping.Topology
	// parents is the topology's. A container is entered when its checks are read.
	parents   map[string][]string
	checks    map[int64]store.Check
	histories map[int64]*load.History
	// findings gives each symptom's own.
	findings map[*grouping.Symptom][]store.Finding
}

func newReader(ctx context.Context, q *store.Queries, datastoreID int64) (*reader, error) {
	graph, err := lineage.Load(ctx, q, datastoreID)
	if err != nil {
		return nil, err
	}
	r := &reader{
		q: q, graph: graph, catalog: catalog.New(lists.Map(graph.Names(), graph.Container), catalog.Filter{}),
		parents: map[string][]string{}, checks: map[int64]store.Check{}, histories: map[int64]*load.History{},
		findings: map[*grouping.Symptom][]store.Finding{},
	}
	r.topology = grouping.NewTopology(graph, r.parents)
	return r, nil
}

// readChecks reads the checks of containers, and notes what those containers refer to.
func (r *reader) readChecks(ctx context.Context, containerIDs []int64) error {
	var unread []int64
	for _, id := range containerIDs {
		if e := r.catalog.ByID(id); r.parents[e.Name] == nil {
			unread = append(unread, id)
			referenced := lists.Map(e.Definition.References, func(ref schema.Reference) string { return ref.Container })
			r.parents[e.Name] = append([]string{}, referenced...)
		}
	}
	checks, err := r.q.ChecksOn(ctx, unread...)
	for _, check := range checks {
		r.checks[check.ID] = check
		name := r.catalog.ByID(check.ContainerID).Name
		if check.Rule == "exists_in" && check.Status == store.CheckActive {
			r.parents[name] = append(r.parents[name], r.refOf(check.Spec))
		}
	}
	return err
}

// refOf names the container of this datastore that a rule reads, if there is one.
func (r *reader) refOf(spec rule.Spec) string {
	if spec.Ref == nil || spec.Ref.Datastore != "" {
		return ""
	}
	if e, err := r.catalog.Lookup(spec.Ref.Container); err == nil {
		return e.Name
	}
	return ""
}

// symptomKey is what the findings of one symptom share.
type symptomKey struct {
	containerID, checkID, incidentID, firstScan int64
	// load tells apart the faults of a load_drift check.
	load   string
	closed bool
}

// symptoms gives those of some members. For a member that has no onset it works that out.
func (r *reader) symptoms(ctx context.Context, members []store.Member) ([]*grouping.Symptom, error) {
	byAnomaly := make(map[int64]store.Member, len(members))
	for _, m := range members {
		byAnomaly[m.AnomalyID] = m
	}
	findings, err := r.q.FindingsOfAnomalies(ctx, lists.Map(members, func(m store.Member) int64 { return m.AnomalyID }))
	containerIDs := lists.Map(members, func(m store.Member) int64 { return m.ContainerID })
	if err := cmp.Or(err, r.readChecks(ctx, containerIDs)); err != nil {
		return nil, err
	}
	var symptoms []*grouping.Symptom
	byKey, onsets := map[symptomKey]*grouping.Symptom{}, map[onsetKey]store.Onset{}
	for _, f := range findings {
		m, closed := byAnomaly[f.AnomalyID], !f.Status.IsOpen()
		// A row's earlier faults have no part in its present incident.
		if closed && (m.IncidentID == 0 || f.LastSeen.Before(m.Since)) {
			continue
		}
		// A check that fails later on a row of an incident has an onset of its own.
		if m.Since.IsZero() || f.FirstSeen.After(m.Since) {
			if m.Onset, err = r.onsetOf(ctx, f, onsets); err != nil {
				return nil, err
			}
		}
		key := symptomKey{f.ContainerID, f.CheckID, m.IncidentID, m.FirstScan, "", closed}
		if r.checks[f.CheckID].Rule == rule.LoadDrift {
			key.load = f.Load
		}
		s := byKey[key]
		if s == nil {
			s = r.newSymptom(f, m)
			byKey[key], symptoms = s, append(symptoms, s)
		}
		s.Anomalies, r.findings[s] = append(s.Anomalies, f.AnomalyID), append(r.findings[s], f)
		if f.Failing != nil {
			s.Failing += *f.Failing
		}
	}
	for _, s := range symptoms {
		if err := r.addDirection(ctx, s); err != nil {
			return nil, err
		}
	}
	return symptoms, nil
}

type onsetKey struct {
	checkID int64
	since   time.Time
}

func (r *reader) onsetOf(
	ctx context.Context, f store.Finding, known map[onsetKey]store.Onset,
) (onset store.Onset, err error) {
	key := onsetKey{f.CheckID, f.FirstSeen}
	if f.Status == store.Active && !f.StatusAt.After(f.LastSeen) { // it may have returned
		key.since = f.StatusAt
	}
	if f.CheckID == 0 { // every scan reads the files
		return store.Onset{
			Since: key.since, FirstScan: f.OperationID, PriorScan: max(f.OperationID-1, 0), FailedBefore: true,
		}, nil
	}
	onset, found := known[key]
	if !found {
		onset, err = r.q.OnsetOf(ctx, f.CheckID, key.since)
		known[key] = onset
	}
	return onset, err
}

func (r *reader) newSymptom(f store.Finding, m store.Member) *grouping.Symptom {
	check, e := r.checks[f.CheckID], r.catalog.ByID(f.ContainerID)
	s := &grouping.Symptom{
		Container: e.Name, CheckID: check.ID, CheckName: check.Name, Spec: check.Spec,
		Fields: f.Fields, Ref: r.refOf(check.Spec),
		Incident: m.IncidentID, Warning: cmp.Or(f.Severity, check.Spec.Severity) == rule.Warn,
		Closed: !f.Status.IsOpen(),
		Since:  m.Since, FirstScan: m.FirstScan, PriorScan: m.PriorScan, FailedBefore: m.FailedBefore,
	}
	if len(s.Fields) == 0 && check.Rule != rule.LoadDrift {
		s.Fields = catalog.FieldsAmong(e.Definition, check.Spec.Reads())
	}
	s.Numeric = slices.ContainsFunc(s.Fields, func(name string) bool {
		field, _ := e.Definition.Field(name)
		return field.Type.IsNumeric()
	})
	return s
}

// addDirection finds out whether rows are missing or in surplus, and a load's fault.
func (r *reader) addDirection(ctx context.Context, s *grouping.Symptom) (err error) {
	f := r.findings[s][0]
	switch s.Direction = grouping.DirectionOf(s.Spec); {
	case s.Spec.Rule == rule.LoadDrift:
		if r.histories[s.CheckID] == nil {
			if r.histories[s.CheckID], err = r.q.LoadHistory(ctx, s.CheckID); err != nil {
				return err
			}
		}
		if began := r.histories[s.CheckID].Load(f.Load); began != nil {
			isOfLoad := func(fault load.Fault) bool { return fault.Since == f.Load }
			if i := slices.IndexFunc(began.Faults, isOfLoad); i >= 0 {
				s.Fault, s.Direction = &began.Faults[i], grouping.Direction(began.Faults[i].RowDirection())
			}
		}
	case s.Spec.ComparesRowCounts() && s.Ref != "":
		rows, isCounted := f.Observed.Int()
		if theirs := r.graph.Container(s.Ref).Records; isCounted && theirs != nil {
			s.Direction = grouping.Direction(s.Spec.RowSurplus(rows, *theirs))
		}
	case s.Spec.Rule == "volumetric" && s.Direction == 0:
		verdict, err := r.q.LastFailure(ctx, s.CheckID)
		s.Direction = directionOfVerdict(verdict)
		return err
	}
	return nil
}

func directionOfVerdict(verdict scan.CheckResult) grouping.Direction {
	if verdict.Band == nil || verdict.Measurement == nil {
		return 0
	}
	value, isNumber := verdict.Measurement.Value.Float()
	switch {
	case isNumber && verdict.Band.Low != nil && value < *verdict.Band.Low:
		return grouping.Fewer
	case isNumber && verdict.Band.High != nil && value > *verdict.Band.High:
		return grouping.More
	}
	return 0
}

// maxSampled is how many of a symptom's findings lend their rows as evidence.
const maxSampled = 12

// addRows gives symptoms the keys and loads of their example rows. Only grouping needs those.
func (r *reader) addRows(ctx context.Context, symptoms []*grouping.Symptom) error {
	for _, s := range symptoms {
		sampled := r.findings[s][:min(len(r.findings[s]), maxSampled)]
		byFinding, err := r.q.ExamplesOf(ctx, lists.Map(sampled, func(f store.Finding) int64 { return f.ID }))
		if err != nil {
			return err
		}
		var examples []scan.Example
		e := r.graph.Container(s.Container)
		for _, f := range sampled {
			examples = append(examples, byFinding[f.ID]...)
			if f.Load != "" && !slices.Contains(s.Loads, f.Load) {
				s.Loads = append(s.Loads, f.Load)
			}
			if len(f.RecordFields) == 1 {
				s.Key = f.RecordFields[0]
			}
		}
		if s.Spec.Rule == "" || s.Spec.Scope().JudgesRows() {
			addKeys(s, e, examples)
			if len(s.Loads) == 0 {
				s.Loads = loadsOf(e, examples, s.PriorScan != 0)
			}
		}
	}
	return nil
}

func addKeys(s *grouping.Symptom, e *catalog.Entry, examples []scan.Example) {
	if s.Key == "" && len(e.Definition.PrimaryKey) == 1 {
		s.Key = e.Definition.PrimaryKey[0]
	}
	for _, example := range examples {
		if value, _ := example.Row.Get(s.Key); !value.IsNull() && !slices.Contains(s.Keys, value) {
			s.Keys = append(s.Keys, value)
		}
	}
	s.AllKeys = int64(len(s.Keys)) >= s.Failing
}

// loadsOf names the one file, batch or day that holds most of the examples. A lone file counts as a load only if it
// was sound before.
func loadsOf(e *catalog.Entry, examples []scan.Example, wasJudged bool) []string {
	const maxRows = 0.75
	field, _ := e.Definition.Field(e.Identifier)
	isTemporal := func(f schema.Field) bool { return f.Type.IsTemporal() }
	if i := slices.IndexFunc(e.Definition.Fields, isTemporal); field.Name == "" && i >= 0 {
		field = e.Definition.Fields[i]
	}
	counts := map[string]float64{}
	for _, example := range examples {
		value, _ := example.Row.Get(field.Name)
		if at, isTime := value.Time(time.UTC); isTime && value.Type.IsTemporal() {
			counts[at.Format(time.DateOnly)]++
		} else if value.Type == schema.Integer {
			counts[value.Text]++
		}
		if example.File != "" && (len(e.Definition.Files) > 1 || wasJudged) {
			counts[example.File]++
		}
	}
	var loads []string
	for name, rows := range counts {
		if rows >= maxRows*float64(len(examples)) {
			loads = append(loads, name)
		}
	}
	return loads
}
