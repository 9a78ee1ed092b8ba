package suspect

import "slices"

// brokenCycles finds the values that interrupt a run of equal ones, or a pattern that repeats down the rows, as the
// years do in a table of years by region.
func (a *analysis) brokenCycles(c *column) {
	if len(c.Texts) < 2 || c.distinctShare() > 0.35 || c.commonestShare() > 0.7 {
		return
	}
	a.brokenPattern(c, 1, "it interrupts a run of equal values")
	if period := c.period(); period > 0 {
		a.brokenPattern(c, period, "it breaks a pattern that repeats down the rows")
	}
}

// agreement is the share of the rows whose value comes again lag rows later. It tries every stride-th row.
func (c *column) agreement(lag, stride int) float64 {
	same, tried := 0, 0
	for row := 0; row+lag < len(c.Codes); row += stride {
		if !c.has(row) {
			continue
		}
		if tried++; c.Codes[row] == c.Codes[row+lag] {
			same++
		}
	}
	return share(same, tried)
}

// period is the distance at which a column's values come again after others, or 0.
func (c *column) period() (period int) {
	const maxPeriod, triedRows = 600, 250
	stride := len(c.Codes)/triedRows | 1
	best, hasChanged := minAgreement, false
	for lag := 1; lag <= min(maxPeriod, len(c.Codes)/3); lag++ {
		agreement := c.agreement(lag, stride)
		// A multiple of the period does as well as the period, give or take chance.
		if hasChanged = hasChanged || agreement < 0.5; hasChanged && agreement > best {
			period, best = lag, agreement+0.05
		}
	}
	return period
}

// minAgreement is the agreement from which rows at some distance tell of each other.
const minAgreement = 0.7

func (a *analysis) brokenPattern(c *column, lag int, reason string) {
	agreement := c.agreement(lag, 1)
	if agreement < minAgreement {
		return
	}
	exceptions := c.exceptions(lag)
	recurring := 0
	exchanges, asException := map[[2]int32]int{}, map[int32]int{}
	for row, expected := range exceptions {
		exchanges[[2]int32{expected, c.Codes[row]}]++
		asException[c.Codes[row]]++
		if c.count(row) >= established {
			recurring++
		}
	}
	weight := 0.35 + 0.2*ramp(share(recurring, c.present), 0.06, 0.02)
	if lag > 1 {
		weight += 0.2 * ramp(agreement, 0.85, 0.95)
	}
	for row, expected := range exceptions {
		// The same exchange over and over is part of the pattern, and so is a value that keeps coming outside it.
		isHabit := exchanges[[2]int32{expected, c.Codes[row]}] > 3 ||
			c.count(row) >= established && 2*asException[c.Codes[row]] > c.count(row)
		// After a row that is left out, a whole stretch is out of step.
		_, before := exceptions[row-1]
		_, after := exceptions[row+1]
		isShifted := lag > 1 && (before || after || c.isNextTo(row, lag))
		if !isHabit && !isShifted {
			a.add(c.cell(row), clue{source: cycle, weight: weight, reason: reason, suggestion: c.Texts[expected]})
		}
	}
}

// exceptions gives the value that the pattern foretells for each row that has another.
func (c *column) exceptions(lag int) map[int]int32 {
	exceptions := map[int]int32{}
	for row := range c.Codes {
		if code, ok := c.foretold(row, lag); ok && c.has(row) {
			exceptions[row] = code
		}
	}
	return exceptions
}

// isNextTo reports whether a row's value is the one that the pattern has just before or after it.
func (c *column) isNextTo(row, lag int) bool {
	return slices.ContainsFunc([]int{row - lag - 1, row - lag + 1, row + lag - 1, row + lag + 1}, func(at int) bool {
		return at >= 0 && at < len(c.Codes) && c.Codes[at] == c.Codes[row]
	})
}

// foretold gives the value of three among the four rows that are one and two lags away, if none of them has the
// row's own. Near an end of the table, a pattern is read from one side.
func (c *column) foretold(row, lag int) (int32, bool) {
	first := row - 2*lag
	if lag > 1 {
		for first < 0 {
			first += lag
		}
		for first+4*lag >= len(c.Codes) && first >= lag {
			first -= lag
		}
	}
	var codes [4]int32
	voters := codes[:0]
	for at := first; at <= first+4*lag; at += lag {
		if at != row && at >= 0 && at < len(c.Codes) && c.has(at) {
			voters = append(voters, c.Codes[at])
		}
	}
	for _, code := range voters {
		if occurrences(voters, code) >= 3 && occurrences(voters, c.Codes[row]) == 0 {
			return code, true
		}
	}
	return 0, false
}
