package reconcile_test

import (
	"strings"
	"testing"

	"github.com/assay-dq/assay/internal/quality/scan"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

func TestARecordIsOpenedKeptMendedAndReactivated(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(2, "a", "b")})
	opened := f.now
	f.apply(verdict{check: f.city, result: failed(2, "b", "a")})
	f.expectFindings(f.city, "1 a active", "2 b active")
	f.expect("first seen", f.anomaly(1).FirstSeen, opened)
	f.expect("last seen", f.anomaly(1).LastSeen, f.now)

	f.apply(verdict{check: f.city, result: failed(1, "b")})
	f.expectFindings(f.city, "1 a resolved", "2 b active")
	f.apply(verdict{check: f.city, result: failed(1, "a")})
	f.expectFindings(f.city, "1 a active", "2 b resolved")
	f.expectHistory(1, "opened active", "status resolved", "reactivated active")
}

func TestAStatusDecidesWhatAFaultSeenAgainDoes(t *testing.T) {
	for given, want := range map[store.AnomalyStatus]store.AnomalyStatus{
		store.Acknowledged: store.Acknowledged, store.Invalid: store.Invalid, store.Resolved: store.Active, store.Discarded: store.Active,
	} {
		t.Run(string(given), func(t *testing.T) {
			f := newFixture(t)
			f.apply(verdict{check: f.city, result: failed(1, "a")})
			f.setStatus(1, given)
			f.apply(verdict{check: f.city, result: failed(1, "a")})
			f.expectFindings(f.city, "1 a "+string(want))
			f.expect("the anomaly's status", f.anomaly(1).Status, want)
		})
	}
}

func TestARowThatFailsTwoChecksIsOneAnomaly(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(1, "a")}, verdict{check: f.zip, result: failed(2, "b", "a")})
	f.expectFindings(f.zip, "2 b active", "1 a active")
	f.expect("checks", f.anomaly(1).Checks, []string{"city", "zip"})

	f.apply(verdict{check: f.city, result: passed()})
	f.expect("status while one check fails", f.anomaly(1).Status, store.Active)
	f.apply(verdict{check: f.zip, result: passed()})
	f.expect("status once both pass", f.anomaly(1).Status, store.Resolved)
}

func TestARecordIsKnownByItsEarlierDigest(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(1, "by-values")})
	rekeyed := failed(1, "by-key")
	rekeyed.Examples[0].Aliases = []string{"by-values"}
	f.apply(verdict{check: f.city, result: rekeyed})
	f.expectFindings(f.city, "1 by-values active")
}

func TestRowsThatRepeatAKeyAreOneRecord(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(2, "a", "a")})
	f.expectFindings(f.city, "1 a active")
	f.expect("rows", *f.findings(f.city)[0].Failing, int64(2))
}

func TestOnlyProofClosesAFinding(t *testing.T) {
	for name, v := range map[string]verdict{
		"an error":                {result: scan.CheckResult{Outcome: scan.Error}},
		"a skipped check":         {result: scan.CheckResult{Outcome: scan.Skipped}},
		"a partial read":          {result: passed(), partial: true},
		"another file":            {result: passed(), partial: true, entire: []string{"feb"}},
		"no Auto Resolve":         {result: passed(), noAutoResolve: true},
		"other variables' values": {result: passed(), foreign: []int64{1}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.apply(verdict{check: f.city, result: failed(1, "jan/a")})
			v.check = f.city
			standing := f.apply(v)
			f.expectFindings(f.city, "1 jan/a active")
			f.expect("it lingers", len(standing.Lingering) == 1, v.foreign == nil)
		})
	}
}

func TestAFileThatWasReadWholeClosesItsOwnFindings(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(2, "jan/a", "feb/b")})
	f.apply(verdict{check: f.city, result: passed(), partial: true, entire: []string{"feb"}})
	f.expectFindings(f.city, "1 jan/a active", "2 feb/b resolved")
}

func TestARecordThatLeftTheExamplesClosesOnlyWhenLookedUp(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(2, "a", "b")})
	result := failed(9, "c")
	result.Mended = []string{"b"}
	f.apply(verdict{check: f.city, result: result})
	f.expectFindings(f.city, "1 a active", "2 b resolved", "3 c active", "4 rollup=7 active")
}

func TestRowsPastTheLimitRollUp(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(100, "a", "b", "c", "d", "e", "f")})
	f.expectFindings(f.city, "1 a active", "2 b active", "3 c active", "4 rollup=97 active")
	f.expect("the roll-up's kind of anomaly", f.anomaly(4).Kind, store.Shape)
	f.expect("the roll-up's examples", len(f.findings(f.city)[3].Examples), 2)

	// The limit holds over all scans.
	f.apply(verdict{check: f.city, result: failed(50, "x", "y")})
	f.expectFindings(f.city, "1 a active", "2 b active", "3 c active", "4 rollup=47 active")

	// Mended records make room, and a roll-up with no rows left is resolved.
	f.apply(verdict{check: f.city, result: failed(3, "x", "y", "a")})
	f.expectFindings(f.city, "1 a active", "2 b resolved", "3 c resolved", "4 rollup=47 resolved", "5 x active", "6 y active")
}

func TestPartialReadsAddToARollUp(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(10)})
	f.apply(verdict{check: f.city, result: failed(5), partial: true})
	f.expectFindings(f.city, "1 rollup=15 active")
	f.expect("the count is a lower bound", strings.HasPrefix(f.anomaly(1).Message, "at least"), false)

	f.apply(verdict{check: f.city, result: failed(5), partial: true, repeated: 2})
	f.expect("message", f.anomaly(1).Message, "at least 18 failing rows not listed separately; values are missing")
	f.apply(verdict{check: f.city, result: failed(19)})
	f.expect("message", f.anomaly(1).Message, "19 failing rows not listed separately; values are missing")
}

func TestAnInvalidRollUpStaysQuietUntilItGrowsTenfold(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(10)})
	f.setStatus(1, store.Invalid)
	f.apply(verdict{check: f.city, result: failed(99)})
	f.expectFindings(f.city, "1 rollup=99 invalid")
	f.apply(verdict{check: f.city, result: failed(100)})
	f.expectFindings(f.city, "1 rollup=100 active")
}

func TestAShapeIsOneFindingWithTheLatestMessage(t *testing.T) {
	f := newFixture(t)
	for _, message := range []string{"too few rows", "fewer still"} {
		f.apply(verdict{check: f.city, result: scan.CheckResult{Outcome: scan.Fail, Shape: true, Message: message}})
		f.expectFindings(f.city, "1 shape active")
		f.expect("message", f.anomaly(1).Message, message)
	}
	f.apply(verdict{check: f.city, result: passed()})
	f.expectHistory(1, "opened active", "status resolved")
}

func TestAKnownFaultInRowsReadAgainIsNoNews(t *testing.T) {
	f := newFixture(t)
	f.apply(verdict{check: f.city, result: failed(1, "a")})
	f.setStatus(1, store.Resolved)
	standing := f.apply(verdict{check: f.city, result: failed(1, "a"), partial: true, reread: true})
	f.expect("no news of a known row", standing.NoNews, true)
	f.expectFindings(f.city, "1 a resolved")

	standing = f.apply(verdict{check: f.city, result: failed(1, "late"), partial: true, reread: true})
	f.expect("no news of a late row", standing.NoNews, false)
	f.expectFindings(f.city, "1 a resolved", "2 late active")
}

func TestBrokenRowsAndFilesAreAnomaliesUntilTheyCanBeRead(t *testing.T) {
	f := newFixture(t)
	damage := source.Damage{
		RowCount: 1, Rows: []source.BrokenRow{{File: "jan.csv", Line: 7, Cause: "it has 3 cells"}},
		Files: []source.BrokenFile{{Path: "feb.csv", Cause: "it is cut short"}},
	}
	f.apply(verdict{damage: &damage})
	f.apply(verdict{damage: &damage})
	f.expect("the row", f.anomaly(1).Message, "jan.csv:7 cannot be read: it has 3 cells")
	f.expect("the file", f.anomaly(2).Message, "feb.csv cannot be read: it is cut short")

	f.apply(verdict{damage: &source.Damage{}, partial: true, entire: []string{"jan.csv"}})
	f.expectHistory(1, "opened active", "status resolved")
	f.expectHistory(2, "opened active")
}
