package web

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
	"github.com/assay-dq/assay/internal/base/lists"
	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/service/anomalies"
)

// A form that edits something also sends the inputs as it first showed them; see shownInputs. That tells what the
// person changed from what somebody else has changed since.

// staleError refuses a form that would undo somebody else's change. The form then offers a button that sends
// version as "overwrite", which holds only until there is a further change.
type staleError struct {
	version string
	error
}

func (e staleError) Unwrap() error { return e.error }

// mergeForm gives each input that the person left alone its stored value. It fails where the person and somebody
// else have changed the same input in different ways.
func (c *request) mergeForm(stored url.Values) error {
	shown, _ := url.ParseQuery(c.raw("shown")) // what cannot be read counts as not shown
	var clashes []string
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		switch typed := c.r.Form[name]; {
		case !shown.Has(name):
		case sameInput(typed, shown[name]):
			c.r.Form[name] = stored[name]
		case !sameInput(stored[name], shown[name]) && !sameInput(stored[name], typed):
			clashes = append(clashes, name)
		}
	}
	version := versionOf(stored)
	if len(clashes) == 0 || c.text("overwrite") == version {
		return nil
	}
	changes := lists.Map(clashes, func(name string) string { return describeInput(name, stored[name]) })
	cause := problem.New(problem.Conflict, "nothing was saved: since this page was opened, %s",
		strings.Join(changes, ", and "))
	return staleError{version, inputError{clashes[0], cause}}
}

// versionOf is a digest of plain data.
func versionOf(data any) string {
	digest := sha256.Sum256(encodeJSON(data))
	return hex.EncodeToString(digest[:])
}

func describeInput(name string, values []string) string {
	const maxLength = 300
	label := strings.ReplaceAll(strings.TrimPrefix(name, settingPrefix), "_", " ")
	if text := strings.Join(inputLines(values), ", "); text != "" {
		return fmt.Sprintf("%q was changed to %q", label, console.Cut(text, maxLength))
	}
	return fmt.Sprintf("%q was cleared", label)
}

// sameInput ignores what a browser changes on the way, such as line ends.
func sameInput(a, b []string) bool { return slices.Equal(inputLines(a), inputLines(b)) }

func inputLines(values []string) []string {
	lines := strings.Split(strings.TrimSpace(strings.Join(values, "\n")), "\n")
	return lists.Map(lines, strings.TrimSpace)
}

// encodeShown gives an input without values an empty one, as it would otherwise be left out.
func encodeShown(inputs url.Values) string {
	inputs = maps.Clone(inputs)
	for name, values := range inputs {
		if len(values) == 0 {
			inputs[name] = []string{""}
		}
	}
	return inputs.Encode()
}

// tickValues is what a tick box sends.
func tickValues(on bool) []string {
	if on {
		return []string{"on"}
	}
	return nil
}

// extentInput names the input that carries the extent with which an anomaly or an incident was shown.
func extentInput(id int64) string { return "extent_" + itoa(id) }

// extentParam is that input as the tail of an address.
func extentParam(id int64, extent string) string {
	return "&" + extentInput(id) + "=" + url.QueryEscape(extent)
}

// shownExtents gives those that the form has sent.
func (c *request) shownExtents(ids []int64) anomalies.Extents {
	shown := anomalies.Extents{}
	for _, id := range ids {
		shown[id] = c.text(extentInput(id))
	}
	return shown
}
