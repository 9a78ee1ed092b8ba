// Package recur works out when a schedule runs next.
package recur

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/assay-dq/assay/internal/base/problem"
)

// Frequency says how often something recurs.
type Frequency string

// The frequencies.
const (
	Hourly  Frequency = "hourly"
	Daily   Frequency = "daily"
	Weekly  Frequency = "weekly"
	Monthly Frequency = "monthly"
	Cron    Frequency = "cron"
)

// Rule is a recurrence as a person states it.
type Rule struct {
	Every Frequency `json:"every"`
	// At is a time of day such as 06:30, midnight by default. An hourly rule takes only its minutes.
	At string `json:"at,omitempty"`
	// Weekday is a weekly rule's day, such as monday, the default.
	Weekday string `json:"weekday,omitempty"`
	// Day is a monthly rule's day, the first by default. A month that is shorter runs on its last day.
	Day int `json:"day,omitempty"`
	// Cron holds five fields: minute, hour, day of the month, month and weekday.
	Cron string `json:"cron,omitempty"`
	// Zone is an IANA name, UTC by default.
	Zone string `json:"zone,omitempty"`
}

// Recurrence is a rule that has been checked.
type Recurrence struct {
	zone *time.Location
	// next works on clock times, held in UTC so that no hour is missing or repeated.
	next  func(clock time.Time) time.Time
	words string
}

// Compile checks the rule.
func (r Rule) Compile() (Recurrence, error) {
	zone, err := time.LoadLocation(r.Zone)
	if err != nil || r.Zone == "Local" {
		return Recurrence{}, invalid("there is no time zone %q", r.Zone).
			WithCure("give an IANA name such as Europe/Paris")
	}
	if r.Every == "" && r.Cron != "" {
		r.Every = Cron
	}
	if err := r.checkParts(); err != nil {
		return Recurrence{}, err
	}
	recurrence, err := r.onTheClock()
	if err != nil {
		return Recurrence{}, err
	}
	recurrence.zone = zone
	return recurrence, nil
}

func (r Rule) checkParts() error {
	frequencies := []string{string(Hourly), string(Daily), string(Weekly), string(Monthly), string(Cron)}
	switch {
	case !slices.Contains(frequencies, string(r.Every)):
		return invalid("there is no frequency %q", r.Every).
			WithCure("%s", problem.Suggest(string(r.Every), frequencies))
	case r.Cron != "" && r.Every != Cron:
		return invalid("a %s schedule takes no cron expression", r.Every).WithCure("give one or the other")
	case r.At != "" && r.Every == Cron:
		return invalid("a cron schedule takes no time of day").WithCure("put the time in the expression")
	case r.Weekday != "" && r.Every != Weekly:
		return invalid("only a weekly schedule takes a weekday").WithCure("leave it out")
	case r.Day != 0 && r.Every != Monthly:
		return invalid("only a monthly schedule takes a day of the month").WithCure("leave it out")
	case r.Day < 0 || r.Day > 31:
		return invalid("no month has a day %d", r.Day).WithCure("give a day from 1 to 31")
	}
	return nil
}

func (r Rule) onTheClock() (Recurrence, error) {
	if r.Every == Cron {
		return fromCron(r.Cron, "cron "+r.Cron)
	}
	text := cmp.Or(r.At, "00:00")
	if r.Every == Hourly && strings.HasPrefix(text, ":") {
		text = "00" + text
	}
	at, err := time.Parse("15:04", text)
	if err != nil {
		return Recurrence{}, invalid("%q is not a time of day", r.At).WithCure("write hours and minutes, such as 06:30")
	}
	switch r.Every {
	case Hourly:
		return fromCron(at.Format("4 * * * *"), at.Format("hourly at :04"))
	case Weekly:
		day, err := parseWeekday(cmp.Or(r.Weekday, "monday"))
		if err != nil {
			return Recurrence{}, err
		}
		expression := fmt.Sprintf("%s * * %d", at.Format("4 15"), day)
		return fromCron(expression, fmt.Sprintf("every %s at %s", day, at.Format("15:04")))
	case Monthly:
		return monthly(cmp.Or(r.Day, 1), at), nil
	default:
		return fromCron(at.Format("4 15 * * *"), "daily at "+at.Format("15:04"))
	}
}

func parseWeekday(name string) (time.Weekday, error) {
	var names []string
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(name, day.String()) || strings.EqualFold(name, day.String()[:3]) {
			return day, nil
		}
		names = append(names, strings.ToLower(day.String()))
	}
	return 0, invalid("there is no weekday %q", name).WithCure("%s", problem.Suggest(name, names))
}

func fromCron(expression, words string) (Recurrence, error) {
	const cure = `write minute, hour, day, month and weekday, such as "30 6 * * mon-fri"`
	if strings.Contains(expression, "=") {
		return Recurrence{}, invalid("the cron expression %q names a zone", expression).
			WithCure("set the schedule's zone instead")
	}
	// DowOrDom keeps cron's usual meaning: with both a day and a weekday given, either one is enough.
	parser := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DowOrDom)
	schedule, err := parser.Parse("TZ=UTC " + expression)
	if err != nil {
		return Recurrence{}, invalid("the cron expression %q cannot be read: %w", expression, err).WithCure(cure)
	}
	if leapYear := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC); schedule.Next(leapYear).IsZero() {
		return Recurrence{}, invalid("the cron expression %q never comes due", expression).
			WithCure("give a day that its month has")
	}
	return Recurrence{next: schedule.Next, words: words}, nil
}

func monthly(day int, at time.Time) Recurrence {
	next := func(clock time.Time) time.Time {
		for month := clock.Month(); ; month++ {
			lastDay := time.Date(clock.Year(), month+1, 0, 0, 0, 0, 0, time.UTC).Day()
			run := time.Date(clock.Year(), month, min(day, lastDay), at.Hour(), at.Minute(), 0, 0, time.UTC)
			if run.After(clock) {
				return run
			}
		}
	}
	return Recurrence{next: next, words: fmt.Sprintf("monthly on day %d at %s", day, at.Format("15:04"))}
}

// String says the rule in words.
func (r Recurrence) String() string { return fmt.Sprintf("%s (%s)", r.words, r.zone) }

func invalid(format string, args ...any) *problem.Error {
	return problem.New(problem.Invalid, format, args...)
}
