package operation

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// CommandLine is the shell command that runs resolved settings on a datastore. Defaults are left out.
func (s Settings) CommandLine(datastore string) string {
	words := commandWords{"assay", string(s.Type), shellWord(datastore)}
	words.add("--table", s.Tables...)
	words.add("--tag", s.Tags...)
	words.add("--schema", s.Schemas...)
	words.add("--include", s.Include...)
	words.add("--exclude", s.Exclude...)
	words.add("--field", s.Fields...)
	switch s.Type {
	case Scan:
		s.addScanFlags(&words)
	case Profile:
		words.flag("--smart", s.Profile == ProfileSmart)
	case Report:
		words.add("--since", s.Period)
	case Sync:
	}
	words.flag("--refresh-stale", s.RefreshStale)
	if s.Profile != ProfileOff && s.Infer != DefaultInfer {
		words.add("--infer", s.Infer)
	}
	return strings.Join(words, " ")
}

func (s Settings) addScanFlags(words *commandWords) {
	words.add("--file", s.File)
	if s.Covers(Metadata) != s.Covers(DataIntegrity) {
		words.add("--category", string(s.Categories[0]))
	}
	words.add("--check", s.Checks...)
	for _, file := range s.ChecksFiles {
		words.add("--checks", cmp.Or(file.Path, file.ID))
	}
	words.flag("--incremental", s.Incremental)
	words.add("--since", s.Since)
	words.add("--as-of", s.AsOf)
	if s.Limit > 0 {
		words.add("--limit", strconv.FormatInt(s.Limit, 10))
	}
	words.count("--max-anomalies", s.MaxAnomalies, DefaultMaxAnomalies)
	words.count("--examples", s.Examples, DefaultExamples)
	words.flag("--no-auto-resolve", s.NoAutoResolve)
	if s.Profile != s.defaultProfile() && !s.MetadataOnly() {
		words.add("--profile", string(s.Profile))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Vars)) {
		words.add("--var", name+"="+s.Vars[name])
	}
}

type commandWords []string

func (w *commandWords) add(flag string, values ...string) {
	for _, value := range values {
		if value != "" {
			*w = append(*w, flag, shellWord(value))
		}
	}
}

func (w *commandWords) flag(flag string, on bool) {
	if on {
		*w = append(*w, flag)
	}
}

func (w *commandWords) count(flag string, count *int, usual int) {
	if count != nil && *count != usual {
		w.add(flag, strconv.Itoa(*count))
	}
}

// shellWord quotes text so that a POSIX shell passes it on unchanged.
func shellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,/:=@"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
