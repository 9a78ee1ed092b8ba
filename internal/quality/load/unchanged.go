package load

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/assay-dq/assay/internal/source"
)

// Census says of what a container's loads were last counted.
type Census struct {
	// Version stands for the rows of its files.
	Version string `json:"version"`
	// Period is the one that was current. Rows dated after it were not counted.
	Period string `json:"period,omitempty"`
}

// listChangedPeriods is listPeriods, but reads nothing where the loads were counted in these very files.
func (u *update) listChangedPeriods() ([]found, error) {
	table, err := u.Open(nil)
	if err != nil {
		return nil, err
	}
	earlier := u.Census
	u.Census = Census{Version: u.versionOf(table.Relation)}
	if u.Census.Version == "" {
		return u.listPeriods()
	}
	if u.Plan.Kind == ByTime {
		u.Census.Period = u.Plan.Every.name(u.Plan.Every.Start(u.clock))
	}
	allRowsAreInLoads := u.OtherRows != nil && *u.OtherRows == 0 && u.Rows != nil && !u.hasLoadAfterClock()
	isCurrent := earlier.Period == u.Census.Period || allRowsAreInLoads
	if earlier.Version == u.Census.Version && isCurrent && len(u.Loads) > 0 && u.Filter == nil {
		return nil, nil
	}
	return u.listPeriods()
}

func (u *update) hasLoadAfterClock() bool {
	return slices.ContainsFunc(u.Loads, func(l *Load) bool { return l.At.After(u.clock) })
}

// versionOf stands for a relation's rows and how they are cut into loads. It is empty where they may change unseen.
func (u *update) versionOf(relation *source.Relation) string {
	if relation.Version == nil {
		return ""
	}
	hash := sha256.New()
	fmt.Fprintln(hash, u.Plan.Kind, u.Plan.By, u.Plan.Every)
	for _, file := range u.Container.Files {
		version := relation.Version(file.Path)
		if version == "" || !relation.Unchanged(file.Path) {
			return ""
		}
		fmt.Fprint(hash, version)
	}
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:12])
}
