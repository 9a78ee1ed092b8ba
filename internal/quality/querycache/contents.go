package querycache

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/schema"
)

const (
	// maxBytes bounds what is kept of a container. More would cost more to store and load than it is likely to save.
	maxBytes = 16 << 20
	// maxIdle is how many saves an entry outlasts unused, so that scans with different checks can take turns.
	maxIdle = 3
)

// contents is what one scan hands to the next.
type contents struct {
	Program string
	// Files are the container's files, by slot.
	Files []keptFile
	// Columns hold something for each file, and Answers something for several files together.
	Columns map[string]*column
	Answers map[string]*answer

	slots   map[string]int
	changed bool
}

type keptFile struct{ Path, Version string }

// column has a text for each slot. An empty or missing one is unknown.
type column struct {
	Texts []string
	Idle  int
}

type answer struct {
	Rows [][]schema.Value
	// Versions and TooMany are set for a search for repeats. See repeats.go.
	Versions []string
	TooMany  bool
	Idle     int
}

// program tells this build from any other, which may count differently.
var program = sync.OnceValue(func() string {
	build, _ := debug.ReadBuildInfo()
	path, _ := os.Executable() // without one, the build's own description must do
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(build, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprint(build)
})

// digest is a short key for some trees and texts.
func digest(parts ...any) string {
	const length = 16
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) // trees of plain structs always encode
	return fmt.Sprintf("%x", hash.Sum(nil)[:length])
}

func (c *Cache) load() error {
	if c.kept != nil {
		return nil
	}
	sealed, err := c.options.Load()
	if err != nil {
		return err
	}
	kept, build := &contents{}, c.options.Box.Digest(program())
	plain, err := c.options.Box.Open(sealed)
	if err != nil || gob.NewDecoder(bytes.NewReader(plain)).Decode(kept) != nil || kept.Program != build {
		kept = &contents{Program: build} // which only means reading every file
	}
	if kept.Columns == nil {
		kept.Columns = map[string]*column{}
	}
	if kept.Answers == nil {
		kept.Answers = map[string]*answer{}
	}
	kept.slots = make(map[string]int, len(kept.Files))
	for slot, f := range kept.Files {
		kept.slots[f.Version] = slot
	}
	for _, each := range kept.Columns {
		each.Idle++
	}
	for _, each := range kept.Answers {
		each.Idle++
	}
	c.kept = kept
	return nil
}

// slotFor gives a file's slot, which is a new one unless its version is known.
func (k *contents) slotFor(f *file) int {
	if _, known := k.slots[f.version]; !known {
		k.slots[f.version], k.Files = len(k.Files), append(k.Files, keptFile{f.path, f.version})
	}
	return k.slots[f.version]
}

func (k *contents) get(key string, f *file) string {
	found := k.Columns[key]
	if found == nil || f.slot == noSlot || f.slot >= len(found.Texts) {
		return ""
	}
	found.Idle = 0
	return found.Texts[f.slot]
}

func (k *contents) set(key string, f *file, text string) {
	if f.slot == noSlot {
		return
	}
	if k.Columns[key] == nil {
		k.Columns[key] = &column{}
	}
	into := k.Columns[key]
	if missing := f.slot + 1 - len(into.Texts); missing > 0 {
		into.Texts = append(into.Texts, make([]string, missing)...)
	}
	k.changed = k.changed || into.Texts[f.slot] != text
	into.Texts[f.slot], into.Idle = text, 0
}

func (k *contents) answer(key string) *answer {
	found := k.Answers[key]
	if found != nil {
		found.Idle = 0
	}
	return found
}

func (k *contents) setAnswer(key string, a *answer) { k.Answers[key], k.changed = a, true }

// encodeValue spells a value for a column. Most are counts, which go without their type.
func encodeValue(v schema.Value) string {
	if v.Type == schema.Integer {
		return v.Text
	}
	return string(v.Type) + ":" + v.Text
}

// decodeValue undoes encodeValue. It gives NULL for an unknown value.
func decodeValue(text string) schema.Value {
	of, rest, isTyped := strings.Cut(text, ":")
	if !isTyped && text != "" {
		return schema.Value{Type: schema.Integer, Text: text}
	}
	return schema.Value{Type: schema.Type(of), Text: rest}
}

// Save gives what the next scan may reuse, sealed, since a figure may be a masked value. It is nil if what was
// loaded can stay. The Cache is not to be used after it.
func (c *Cache) Save(ctx context.Context) ([]byte, error) {
	if c.kept == nil {
		return nil, nil
	}
	for _, v := range c.views {
		if _, err := v.damage(ctx); err != nil { // which keeps the broken rows beside the answers that left them out
			return nil, err
		}
	}
	unsound := map[*file]bool{}
	for _, f := range c.files {
		unsound[f] = !f.isSound()
	}
	for key, views := range c.dependsOn {
		if slices.ContainsFunc(views, func(v *view) bool { return v.hasAny(unsound) }) {
			delete(c.kept.Columns, key)
			delete(c.kept.Answers, key)
		}
	}
	c.kept.keepFiles(c.currentSlots(unsound))
	if !c.kept.changed {
		return nil, nil
	}
	c.kept.trim()
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(c.kept); err != nil {
		return nil, fmt.Errorf("encode the kept answers: %w", err)
	}
	return c.options.Box.Seal(plain.Bytes()), nil
}

func (v *view) hasAny(files map[*file]bool) bool {
	return slices.ContainsFunc(v.allFiles(), func(f *file) bool { return files[f] })
}

// currentSlots lists the slots of the files that the container still has, unless this scan found them
// changed or damaged.
func (c *Cache) currentSlots(unsound map[*file]bool) (slots []int) {
	own := c.options.Container
	listed := make(map[string]bool, len(own.Files))
	for _, f := range own.Files {
		listed[f.Path] = true
	}
	for slot, kept := range c.kept.Files {
		seen := c.files[[2]string{own.Name, kept.Path}]
		if listed[kept.Path] && (seen == nil || seen.slot == slot && !unsound[seen]) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// keepFiles forgets all that was found in other files than those of some slots.
func (k *contents) keepFiles(slots []int) {
	if len(slots) == len(k.Files) {
		return
	}
	k.Files, k.changed = lists.Map(slots, func(slot int) keptFile { return k.Files[slot] }), true
	for key, each := range k.Columns {
		texts := append(each.Texts, make([]string, len(k.slots)-len(each.Texts))...)
		if each.Texts = lists.Map(slots, func(slot int) string { return texts[slot] }); each.size() == len(slots) {
			delete(k.Columns, key)
		}
	}
	current := make(map[string]bool, len(k.Files))
	for _, f := range k.Files {
		current[f.Version] = true
	}
	for key, each := range k.Answers {
		if each.Idle > 0 { // it may hold values of a file that is gone
			delete(k.Answers, key)
		}
		for i, version := range each.Versions {
			if !current[version] {
				each.Versions[i] = ""
			}
		}
	}
}

// trim drops what has long been unused, and then the largest entries until the rest fits.
func (k *contents) trim() {
	maps.DeleteFunc(k.Columns, func(_ string, each *column) bool { return each.Idle > maxIdle })
	maps.DeleteFunc(k.Answers, func(_ string, each *answer) bool { return each.Idle > maxIdle })
	sizes := map[string]int{}
	for key, each := range k.Columns {
		sizes[key] = each.size()
	}
	for key, each := range k.Answers {
		sizes[key] = each.size()
	}
	delete(sizes, brokenRowsKey) // no answer may outlast it
	room := maxBytes
	for _, key := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return sizes[a] - sizes[b] }) {
		if room -= len(key) + sizes[key]; room < 0 {
			delete(k.Columns, key)
			delete(k.Answers, key)
		}
	}
}

func (c *column) size() int {
	size := len(c.Texts)
	for _, text := range c.Texts {
		size += len(text)
	}
	return size
}

func (a *answer) size() (size int) {
	for _, row := range a.Rows {
		for _, value := range row {
			size += len(value.Type) + len(value.Text)
		}
	}
	return size
}
