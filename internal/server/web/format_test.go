package web

import (
	"testing"
	"time"
)

func TestFiguresAreWrittenBriefly(t *testing.T) {
	now := time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range [][2]string{
		{formatCompact(0.30000000000000004), "0.3"}, {formatCompact(12345.6), "12,345.6"}, {formatCompact(-2.5e6), "-2.5M"}, {formatCompact(150000), "150k"},
		{formatCompact(1234596.5), "1,234,596.5"}, {formatCompact(1234570), "1,234,570"}, {formatCompact(-0.00012341), "-0.0001234"},
		{formatCompact(-123456), "-123,456"}, {formatCompact(3e20), "3e+20"}, {formatValue(1978), "1978"}, {formatValue(19780), "19,780"},
		{capitalize("orders.csv is empty"), "orders.csv is empty"}, {capitalize("it is empty"), "It is empty"},
		{scoreText(99.99), "99.9"}, {scoreText(100), "100"},
		{formatDuration(200 * time.Microsecond), "1 ms"}, {formatDuration(90 * time.Minute), "1.5 h"}, {formatDuration(3 * day), "3 d"},
		{formatRelative(now.Add(-5*time.Minute), now), "5 min ago"}, {formatRelative(now.Add(3*time.Hour), now), "in 3 h"},
		{formatRelative(now.AddDate(-1, 0, 0), now), "2025-06-01"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
