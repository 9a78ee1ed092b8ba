package delta

import (
	"path"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/source/files/pattern"
	"github.com/assay-dq/assay/internal/source/lake"
)

const (
	logFolder     = pattern.DeltaLog
	versionDigits = 20
)

// segment is the files of the log that make the newest version: a checkpoint, if there is one, and the later commits.
type segment struct {
	checkpoint []string
	commits    []string
	// earlier are the commits up to the checkpoint that are still kept, newest first.
	earlier []string
}

// checkpointID tells apart the checkpoints of one version, of which writers may leave several.
type checkpointID struct {
	version int64
	name    string
	parts   int
}

// findSegment goes by the listing alone, since _last_checkpoint is only a hint and may be stale.
func findSegment(paths []string) (segment, error) {
	commits, checkpoints, newest := map[int64]string{}, map[checkpointID][]string{}, int64(-1)
	for _, file := range paths {
		words := strings.Split(path.Base(file), ".")
		version, err := strconv.ParseInt(words[0], 10, 64)
		if err != nil || len(words[0]) != versionDigits || len(words) < 2 {
			continue
		}
		if len(words) == 2 && words[1] == "json" {
			commits[version], newest = file, max(newest, version)
		} else if id, ok := checkpointOf(version, words); ok {
			checkpoints[id], newest = append(checkpoints[id], file), max(newest, version)
		}
	}
	if newest < 0 {
		return segment{}, lake.Damaged(lake.Delta, "%s holds no commit", logFolder)
	}
	start := checkpointID{version: -1}
	for id, parts := range checkpoints {
		isLater := id.version > start.version || id.version == start.version && id.name > start.name
		if len(parts) == id.parts && isLater {
			start = id
		}
	}
	found := segment{checkpoint: checkpoints[start]}
	for version := start.version + 1; version <= newest; version++ {
		if commits[version] == "" {
			return segment{}, lake.Damaged(lake.Delta, "its log lacks version %d", version)
		}
		found.commits = append(found.commits, commits[version])
	}
	for version := start.version; commits[version] != ""; version-- {
		found.earlier = append(found.earlier, commits[version])
	}
	return found, nil
}

// checkpointOf recognises N.checkpoint.parquet, N.checkpoint.UUID.json (or .parquet) and
// N.checkpoint.PART.PARTS.parquet.
func checkpointOf(version int64, words []string) (checkpointID, bool) {
	extension := words[len(words)-1]
	if words[1] != "checkpoint" || extension != "parquet" && extension != "json" {
		return checkpointID{}, false
	}
	if len(words) < 5 {
		return checkpointID{version, strings.Join(words, "."), 1}, true
	}
	parts, err := strconv.Atoi(words[3])
	return checkpointID{version, words[3], parts}, err == nil
}
