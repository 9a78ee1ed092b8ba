package files

import (
	"crypto/sha256"
	"slices"
)

// version implements source.Relation's Version.
func (s *session) version(o *opened, path string) string {
	const length = 16
	file, known := o.byPath[path], o.Files[path]
	if known.Broken != "" || o.isSpoiled(path) || !s.storage.Settled(file) {
		return ""
	}
	if o.bases == nil {
		o.bases = s.basesOf(o.description)
	}
	digest := sha256.Sum256([]byte(o.bases[known.Layout] + path + "\x00" + stampOf(file)))
	return string(digest[:length])
}

// basesOf digests, for each layout, all else that decides what rows a file gives.
func (s *session) basesOf(d *description) []string {
	formats := slices.Clone(d.Formats)
	for i := range formats {
		// The digits in the sample change with every new file. They decide nothing while a narrow column holds them.
		if !isWide(&formats[i]) {
			formats[i].Whole = 0
		}
	}
	shared := sha256.Sum256(slices.Concat(
		encode(d.Fields), encode(formats), encode([]string{d.Settings, s.zone.String()}), encode(d.hasOneFile()),
	))
	bases := make([]string, len(d.Layouts))
	for i, l := range d.Layouts {
		digest := sha256.Sum256(append(shared[:], encode(l)...))
		bases[i] = string(digest[:])
	}
	return bases
}

func (d *description) hasOneFile() bool { return len(d.container.Files) == 1 }

// isSpoiled reports whether reading a file has met something that only another read would report again. Broken rows
// do not spoil a container's only file, since all the relation's damage is then known to be that file's.
func (o *opened) isSpoiled(path string) bool {
	if o.feed == nil || !o.feed.isSpoiled(path) {
		return o.unfetched[path]
	}
	return !o.hasOneFile() || len(o.feed.damage().Files) > 0
}
