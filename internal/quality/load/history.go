package load

import (
	"cmp"
	"slices"
	"time"

	"github.com/assay-dq/assay/internal/base/mask"
)

// History is what one check remembers of a container's loads. Its JSON form is for storage.
type History struct {
	Plan Plan `json:"plan"`
	// Basis stands for all that the figures depend on besides the rows. The caller starts afresh when it changes.
	Basis string `json:"basis,omitempty"`
	// Sensitivity and Calendar are those with which the newest verdicts were given.
	Sensitivity Sensitivity `json:"sensitivity,omitempty"`
	Calendar    string      `json:"calendar,omitempty"`
	// Started means that the past has been measured, and First names the load that was the newest complete one then.
	Started bool   `json:"started,omitempty"`
	First   string `json:"first,omitempty"`
	// Current names the loads that the last scan with anything new has judged. They decide the check's outcome.
	Current []string `json:"current,omitempty"`
	// Stamp stands for the state of the files in which a time or a batch number tells the loads apart.
	Stamp string `json:"stamp,omitempty"`
	// Census lets a scan of unchanged files skip counting their loads.
	Census Census `json:"census,omitzero"`
	// OtherRows counts a table's rows that are in none of Loads, where that is known. A change shows a backfill.
	OtherRows *int64 `json:"other_rows,omitempty"`
	// Loads are stored apart, oldest first.
	Loads []*Load `json:"-"`
}

// Verdict is what a load was found to be.
type Verdict string

// The verdicts.
const (
	// Learning means that too few loads came before it.
	Learning Verdict = "learning"
	Good     Verdict = "good"
	// Odd is a load from before the first scan that would have raised an alarm.
	Odd    Verdict = "odd"
	Faulty Verdict = "faulty"
	// Accepted is a faulty load that a person has made part of the baseline.
	Accepted Verdict = "accepted"
	Filling  Verdict = "filling"
	// Withdrawn is a faulty load whose rows have been taken away.
	Withdrawn Verdict = "withdrawn"
)

// Load is one load with its figures and verdict.
type Load struct {
	Name string `json:"name"`
	// Order rises from each load to the next. At is the clock time at which it starts, and zero for a batch.
	Order   int64     `json:"order"`
	At      time.Time `json:"at,omitzero"`
	Rows    int64     `json:"rows"`
	Verdict Verdict   `json:"verdict"`
	// Faults lists the changes that last from earlier loads, and then the load's own, if any.
	Faults []Fault `json:"faults,omitempty"`

	// Partial means that more rows were still expected when it was last measured.
	Partial bool `json:"partial,omitempty"`
	// Brief means that it was measured as an old load, with few figures.
	Brief bool `json:"brief,omitempty"`
	// FirstRows is how many rows it had when it was the newest and first found complete.
	FirstRows int64 `json:"first_rows,omitempty"`
	// Stamp stands for the state of its files.
	Stamp string `json:"stamp,omitempty"`
	// Figures are packed. Only this package reads them.
	Figures []byte `json:"-"`

	unpacked *figures
}

// Segment is the rows in which a field has a value. The zero Segment is the whole load.
type Segment struct {
	Field string `json:"field"`
	Value string `json:"value"`
}

// Ref names one figure, which has a value for each load.
type Ref struct {
	Figure  string  `json:"figure"`
	Field   string  `json:"field,omitempty"`
	Segment Segment `json:"segment,omitzero"`
}

// Fault is one story of what moved in a load.
type Fault struct {
	// Since names the load in which it began. That is its identity.
	Since   string `json:"since"`
	Message string `json:"message"`
	// Cause is the likely cause, where the figures tell it.
	Cause Cause `json:"cause,omitempty"`
	// Lead is the figure that the message tells of first. Its segment is where the fault lies.
	Lead Ref `json:"lead"`
	// Others are the further figures that the message tells of: the same change in other segments, and other changes.
	Others []Ref `json:"others,omitempty"`
	// Value is the value that has become too common, where that is the fault.
	Value string `json:"value,omitempty"`
	// Fields are those that moved, the most first.
	Fields []string `json:"fields,omitempty"`
	// Moved lists the figures that moved, in any segment, with the direction in which they did.
	// The lead's is the first.
	Moved    []Move `json:"moved,omitempty"`
	Accepted bool   `json:"accepted,omitempty"`
}

// Move is a figure of a field that has gone up or down.
type Move struct {
	Figure string `json:"figure"`
	Field  string `json:"field,omitempty"`
	Down   bool   `json:"down,omitempty"`
}

// figures unpacks a load's figures once. Damaged ones count as none.
func (l *Load) figures() *figures {
	if l.unpacked == nil {
		var err error
		if l.unpacked, err = unpack(l.Figures); err != nil {
			l.unpacked = &figures{}
		}
	}
	return l.unpacked
}

func (l *Load) setFigures(f *figures) {
	encoded := f.encode()
	l.Figures, l.Rows = pack(encoded), int64(f.whole.rows)
	l.unpacked, _ = decode(encoded) // so that it is judged by the digits that are stored
}

// settle gives a load with faults its verdict.
func (l *Load) settle() {
	l.Verdict = Accepted
	if slices.ContainsFunc(l.Faults, func(f Fault) bool { return !f.Accepted }) {
		l.Verdict = Faulty
	}
}

// Load finds a load by its name, or gives nil.
func (h *History) Load(name string) *Load {
	if i := slices.IndexFunc(h.Loads, func(l *Load) bool { return l.Name == name }); i >= 0 {
		return h.Loads[i]
	}
	return nil
}

func (h *History) sort() {
	slices.SortFunc(h.Loads, func(a, b *Load) int {
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Name, b.Name))
	})
}

// Accept makes the fault that began in a load part of the baseline, or takes that back. It gives the loads that
// it changed.
func (h *History) Accept(since string, accepted bool) []*Load {
	var changed []*Load
	for _, l := range h.Loads {
		i := slices.IndexFunc(l.Faults, func(f Fault) bool { return f.Since == since && f.Accepted != accepted })
		if i >= 0 && (l.Verdict == Faulty || l.Verdict == Accepted) {
			l.Faults[i].Accepted = accepted
			l.settle()
			changed = append(changed, l)
		}
	}
	return changed
}

// Standing is a fault that is neither mended nor accepted, with the newest load that has it.
type Standing struct {
	Fault
	Load *Load
}

// Standing lists the faults that stand, in the order in which they began.
func (h *History) Standing() []Standing {
	var all []Standing
	for _, l := range h.Loads {
		for _, fault := range l.Faults {
			if l.Verdict != Faulty || fault.Accepted {
				continue
			}
			if i := slices.IndexFunc(all, func(s Standing) bool { return s.Since == fault.Since }); i >= 0 {
				all[i] = Standing{fault, l}
			} else {
				all = append(all, Standing{fault, l})
			}
		}
	}
	return all
}

// Failing lists the standing faults of the Current loads.
func (h *History) Failing() []Standing {
	return slices.DeleteFunc(h.Standing(), func(s Standing) bool {
		return !slices.ContainsFunc(h.Current, func(name string) bool {
			l := h.Load(name)
			return l != nil && l.has(s.Since)
		})
	})
}

// Fault finds the fault that began in a load, and that load.
func (h *History) Fault(since string) (Fault, *Load, bool) {
	if l := h.Load(since); l != nil && l.has(since) {
		return l.Faults[len(l.Faults)-1], l, true
	}
	return Fault{}, nil, false
}

// StandingIn lists the standing faults that one load has.
func (h *History) StandingIn(name string) []Standing {
	l := h.Load(name)
	return slices.DeleteFunc(h.Standing(), func(s Standing) bool { return l == nil || !l.has(s.Since) })
}

func (l *Load) has(since string) bool {
	return slices.ContainsFunc(l.Faults, func(f Fault) bool { return f.Since == since })
}

// Replan replaces a provisional plan. The loads are measured again by it, unless they are snapshots, which are gone.
func (h *History) Replan(plan Plan) {
	plan.Provisional = false
	if plan.Kind == ByScan && h.Plan.Kind == ByScan {
		h.Plan = plan
		return
	}
	*h = History{Plan: plan, Basis: h.Basis, First: cmp.Or(h.First, noLoad)}
}

// noLoad is History.First where the first scan found no complete load.
const noLoad = "-"

// Newest is the newest load that has been judged, or nil.
func (h *History) Newest() *Load {
	for _, l := range slices.Backward(h.Loads) {
		if l.Verdict != Learning && l.Verdict != Filling && l.Verdict != Withdrawn {
			return l
		}
	}
	return nil
}

// Needs is how many more loads must come before one can be judged.
func (h *History) Needs() int {
	complete := 0
	for _, l := range h.Loads {
		if !l.Partial && l.Verdict != Withdrawn {
			complete++
		}
	}
	return max(0, MinHistory+1-complete)
}

// Purge drops all that tells of the values of masked fields.
func (h *History) Purge(gate *mask.Gate) {
	if h.Plan.By != "" && gate.Masked(h.Plan.By) {
		*h = History{}
		return
	}
	h.Plan.Dimensions = slices.DeleteFunc(h.Plan.Dimensions, func(d Dimension) bool { return gate.Masked(d.Field) })
	for i, field := range h.Plan.Fields {
		if gate.Masked(field.Name) {
			h.Plan.Fields[i] = Field{Name: field.Name, Role: field.Role, Rewrites: field.Rewrites}
		}
	}
	for _, l := range h.Loads {
		f := l.figures()
		f.mask(gate)
		l.setFigures(f)
		for i := range l.Faults {
			l.Faults[i].Mask(gate)
		}
	}
}

// Mask words a fault again without its figures, if it tells of a masked field.
func (f *Fault) Mask(gate *mask.Gate) {
	isHidden := func(ref Ref) bool { return ref.Segment.Field != "" && gate.Masked(ref.Segment.Field) }
	hidesSegment := isHidden(f.Lead) || slices.ContainsFunc(f.Others, isHidden)
	if !hidesSegment && !slices.ContainsFunc(f.Fields, gate.Masked) &&
		(f.Lead.Field == "" || !gate.Masked(f.Lead.Field)) {
		return
	}
	if isHidden(f.Lead) {
		f.Lead.Segment = Segment{}
	}
	f.Others = slices.DeleteFunc(slices.Clone(f.Others), isHidden)
	f.Value = ""
	f.Message = f.Since + ": " + cmp.Or(joinWords(f.Fields), "the rows") +
		" differed from earlier loads; the figures are masked"
}
