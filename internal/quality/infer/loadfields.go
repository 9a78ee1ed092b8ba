package infer

import (
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
)

// fieldOf says how a column is measured in each load.
func (p *loadPlanner) fieldOf(c *column) load.Field {
	field := load.Field{Name: c.name, Role: load.RoleOf(c.typ)}
	isWhole := c.typ == schema.Integer || c.typ.IsNumeric() && c.words.isKey()
	isDatePart := isWhole && c.words.isCalendarPart() && len(c.texts) <= 366 && !c.words.isQuantity()
	switch {
	case c.name == p.plan.By && c.typ != schema.Integer:
		return field
	case c.name == p.plan.By || isDatePart || !c.typ.IsTemporal() && p.isStamp(c):
		field.Role = load.Presence
		return field
	case isWhole && (c.words.isLabel() || c.words.has("line") || c.holdsCodes()):
		field.Role = load.Label
	}
	if p.isRewritten(c) {
		field.Rewrites = load.Rewritten
	}
	isFew := c.present > 0 && len(c.texts) <= maxCategory && c.distinctShare() < 0.1
	if field.Role != load.Text && field.Role != load.Label || c.masked || !isFew {
		return field
	}
	// The mix of a code says nothing that the segments of its name do not.
	field.Category = !slices.ContainsFunc(p.plan.Dimensions, func(d load.Dimension) bool {
		return d.Field != c.name && divideAlike(c, p.column(d.Field))
	})
	if common := p.commonValues(c, 1); field.Category && len(common) > 0 &&
		len(c.texts) > 1 && 5*slices.Max(c.counts) > c.present {
		field.Usual = common[0]
	}
	return field
}

// holdsCodes reports whether a column of whole numbers has a few values that stand for kinds, and not for amounts.
func (c *column) holdsCodes() bool {
	if len(c.texts) > maxCategory || c.words.isQuantity() {
		return false
	}
	const names = "status state type kind class category flag mode reason outcome errno"
	return c.words.endsIn(names) || c.holdsHTTPStatuses()
}

// holdsHTTPStatuses tells the statuses of responses under any name. Round ones alone may as well be amounts.
func (c *column) holdsHTTPStatuses() bool {
	hasOdd := false
	for _, text := range c.texts {
		status, err := strconv.Atoi(text)
		if err != nil || http.StatusText(status) == "" {
			return false
		}
		hasOdd = hasOdd || status > http.StatusMultipleChoices && status%10 != 0
	}
	return hasOdd && slices.Contains(c.texts, "200")
}

// isRewritten reports whether a table's column looks to be filled in or changed after its row arrives: a time that
// the newest rows lack, a status that they have yet to pass through, or the time of the last change.
func (p *loadPlanner) isRewritten(c *column) bool {
	if p.plan.Kind != load.ByTime || c.name == p.plan.By || p.loads < 3 {
		return false
	}
	if c.typ.IsTemporal() && c.words.isRewritten() {
		return true
	}
	if !c.typ.IsTemporal() && (!c.words.has("status state stage") || len(c.texts) > maxCategory) {
		return false
	}
	// The newest load alone does not tell, since a fault in it would be taken for the rule.
	isPending := c.typ.IsTemporal() && c.stats.Nulls > 0 && p.followsArrival(c)
	return p.differsFromOlder(c, p.loads-1) && (isPending || p.differsFromOlder(c, p.loads-2))
}

// followsArrival reports whether a column's times mostly lie hours after the arrival of their rows.
func (p *loadPlanner) followsArrival(c *column) bool {
	by, later := p.column(p.plan.By), 0
	for row := range p.rows {
		if c.point(row) > by.point(row)+time.Hour.Seconds() {
			later++
		}
	}
	return 2*later > c.present
}

// differsFromOlder reports whether some value of a column, or the lack of one, is far commoner in a load than in
// the older half of the loads. All times count as one value.
func (p *loadPlanner) differsFromOlder(c *column, number int) bool {
	inLoad, older := map[int32]int{}, map[int32]int{}
	var loadRows, olderRows int
	for row, code := range c.codes {
		if c.typ.IsTemporal() {
			code = min(code, 0)
		}
		if p.loadOf[row] == number {
			inLoad[code], loadRows = inLoad[code]+1, loadRows+1
		} else if 2*p.loadOf[row] < p.loads {
			older[code], olderRows = older[code]+1, olderRows+1
		}
	}
	for code, rows := range inLoad {
		if rows >= 3 && share(rows, loadRows) > share(older[code], olderRows)+0.1+1/math.Sqrt(float64(loadRows)) {
			return true
		}
	}
	return false
}
