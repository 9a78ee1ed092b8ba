package increment

import (
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/sql/sqlexpr"
)

// ValidateThreshold refuses a threshold that is neither a time nor a number, and so suits no container.
func ValidateThreshold(since string) error {
	for _, kind := range []schema.Type{schema.TimestampTZ, schema.Date, schema.Decimal} {
		if _, err := sqlexpr.Coerce(since, kind, time.UTC); err == nil {
			return nil
		}
	}
	return problem.New(problem.Invalid, "the threshold %q is neither a time nor a batch number", since).
		WithCure("write it like 2026-01-31, 2026-01-31 14:30:00 or 42")
}

// ValidateThresholdOn refuses a threshold that does not suit a container's identifier, or the times of its files.
func ValidateThresholdOn(since string, container schema.Container, identifier string) error {
	field, found := container.Field(identifier)
	switch {
	case found && (field.Type.IsTemporal() || field.Type.IsNumeric()):
		if _, err := sqlexpr.Coerce(since, field.Type, time.UTC); err != nil {
			return problem.New(problem.Invalid, "the threshold %q does not suit %q, the %s identifier of %s",
				since, field.Name, field.Type, container.Name).
				WithCure("give a value of that type, or leave the container out of the scan")
		}
	case identifier == "" && container.Kind == schema.FilePattern:
		_, err := Reader{Container: container, Since: since, Zone: time.UTC}.Unread(Point{})
		return err
	}
	return nil
}
