package sqlsource

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/sql/dialect"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// server stands in for the engines that mask results or take time to wake, none of which runs here.
type server struct {
	Conn
	masks    map[string]any // what a number that is computed from a field becomes
	asleep   time.Time
	attempts int
}

var errAsleep = errors.New("asleep")

func (s *server) Connect(context.Context) (Conn, error) {
	if s.attempts++; time.Now().Before(s.asleep) {
		return nil, errAsleep
	}
	return s, nil
}

func (s *server) Close() error { return nil }

func (s *server) Query(_ context.Context, query string, each func([]any) error) error {
	if strings.Contains(query, "refused") {
		return Refusal.Problem("it cannot be named")
	}
	var cells []any
	for _, item := range regexp.MustCompile(`count\(CASE WHEN "(\w+)" IS NULL THEN 1 END\) \+ (\d+)`).FindAllStringSubmatch(query, -1) {
		cell, masked := s.masks[item[1]]
		if !masked {
			cell = item[2]
		}
		cells = append(cells, cell)
	}
	return each(cells)
}

func (s *server) database() *database {
	return &database{env: WithDefaults(source.Env{}), engine: Engine{
		Dialect: dialect.Oracle, Transport: s, Unmask: "grant UNMASK",
		Classify: func(err error) *problem.Error { return LostConnection.Problem(err.Error()) },
		Waking:   func(err error) bool { return errors.Is(err, errAsleep) },
	}}
}

func TestAContainerWithAMaskedFieldIsAnError(t *testing.T) {
	view := schema.Container{Name: "v", Kind: schema.View, Path: []string{"v"}, Fields: []schema.Field{{Name: "card"}, {Name: "id"}}}
	for range dialect.Oracle.MaxItems {
		view.Fields = append(view.Fields, schema.Field{Name: "more"})
	}
	view.Fields = append(view.Fields, schema.Field{Name: "pay"})
	if _, err := (&session{database: (&server{}).database()}).Relation(t.Context(), view, source.Read{}); err != nil {
		t.Errorf("with no mask: %v", err)
	}
	masking := &server{masks: map[string]any{"card": 0, "pay": nil}}
	_, err := (&session{database: masking.database()}).Relation(t.Context(), view, source.Read{})
	if !problem.Is(err, problem.Forbidden) || !strings.Contains(err.Error(), `masks card, pay of "v"`) || !strings.Contains(err.Error(), "grant UNMASK") {
		t.Errorf("got %v", err)
	}
}

func TestAFieldThatRefusesTheProbeCostsOnlyItself(t *testing.T) {
	table := schema.Container{Name: "t", Path: []string{"t"}, Fields: []schema.Field{{Name: "id"}, {Name: "refused"}, {Name: "card"}}}
	if _, err := (&session{database: (&server{}).database()}).Relation(t.Context(), table, source.Read{}); err != nil {
		t.Errorf("with no mask: %v", err)
	}
	masking := &server{masks: map[string]any{"card": 0}}
	if _, err := (&session{database: masking.database()}).Relation(t.Context(), table, source.Read{}); !problem.Is(err, problem.Forbidden) {
		t.Errorf("with a mask beside it: %v", err)
	}
	table.Path = []string{"refused"}
	if _, err := (&session{database: masking.database()}).Relation(t.Context(), table, source.Read{}); !problem.Is(err, problem.Rejected) {
		t.Errorf("when the table is refused: %v", err)
	}
}

func TestTheReasonForWithholdingReachesTheRelation(t *testing.T) {
	listing, _ := NewListing(Schemas{}, nil)
	table := Name{"s", "t"}
	listing.AddTable(table, schema.Container{Kind: schema.Table})
	listing.AddField(table, schema.Field{Name: "id"})
	listing.WithholdBecause(table, schema.Field{Name: "card"}, "it is encrypted")
	relation, err := (&session{database: (&server{}).database()}).Relation(t.Context(), listing.Containers()[0], source.Read{})
	if err != nil || len(relation.Operands) != 1 || relation.Withheld["card"] != "it is encrypted" {
		t.Errorf("got %+v, %v", relation, err)
	}
}

func TestAFieldThatIsWithheldCannotBeNamed(t *testing.T) {
	listing, _ := NewListing(Schemas{}, nil)
	table := Name{"s", "t"}
	listing.AddTable(table, schema.Container{Kind: schema.Table})
	listing.AddField(table, schema.Field{Name: "id"})
	listing.Withhold(table, schema.Field{Name: "card"})
	relation, err := (&session{database: (&server{}).database()}).Relation(t.Context(), listing.Containers()[0], source.Read{})
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := dialect.Oracle.Render(&sqlexpr.Select{From: relation.From}); !strings.Contains(got, `FROM (SELECT "id" FROM "s"."t")`) {
		t.Errorf("got %s", got)
	}
}

func TestAWakingDatabaseIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := &server{asleep: time.Now().Add(5 * time.Minute)}
		if _, err := slow.database().connect(t.Context()); err != nil || slow.attempts > 10 {
			t.Errorf("after %d attempts: %v", slow.attempts, err)
		}
		stuck := &server{asleep: time.Now().Add(time.Hour)}
		if _, err := stuck.database().connect(t.Context()); !problem.Is(err, problem.Unavailable) {
			t.Errorf("got %v", err)
		}
		cut := &server{asleep: time.Now().Add(time.Hour)}
		d := cut.database()
		d.engine.Waking = nil
		if _, err := d.connect(t.Context()); !problem.Is(err, problem.Transient) || cut.attempts != 1 {
			t.Errorf("after %d attempts: %v", cut.attempts, err)
		}
	})
}
