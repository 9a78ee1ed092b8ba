package server

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assay-dq/assay/internal/service/auth"
	"github.com/assay-dq/assay/internal/testengine"
)

// patience is how long a page may take to come to what a test waits for. Only a failing test waits that long.
const patience = 90 * time.Second

// tab drives a real Chromium with the mouse and the keyboard, and fails its test on any console error.
// A selector is CSS, optionally followed by "|" and text that the element holds.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
	// requestsMayFail lets htmx report failed requests on the console.
	requestsMayFail *atomic.Bool
}

func (s *site) openBrowser() *tab {
	t := s.t
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testengine.RequireProgram(t, "chromium")), chromedp.WindowSize(1400, 1000), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Getuid() == 0), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(patience))
	allocated, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeBrowser := chromedp.NewContext(allocated)
	var listening sync.WaitGroup
	t.Cleanup(func() { closeBrowser(); release(); listening.Wait() })
	s.ok(chromedp.Do(ctx))
	must(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watchScript}))

	requestsMayFail := &atomic.Bool{}
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleError && !requestsMayFail.Load() || message.Type == chromedp.ConsoleException {
				t.Errorf("console error: %v", message)
			}
		}
	})
	return &tab{t, ctx, s.url, requestsMayFail}
}

// in returns the same tab for a subtest.
func (b tab) in(t *testing.T) *tab { b.t = t; return &b }

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + path))
	b.sees("body")
}

// watchScript runs before each page's own scripts, and records what the page is about to do. A page that is being
// left still answers for a moment, and htmx does some of its work from timers.
const watchScript = `(() => {
	const pending = (window.pending = {navigation: false, timers: new Set()});
	navigation.addEventListener("navigate", ({destination}) => (pending.navigation ||= !destination.sameDocument));
	addEventListener("submit", (event) => (pending.navigation ||= !event.defaultPrevented));
	addEventListener("pageshow", ({persisted}) => persisted && (pending.navigation = false));

	// A page that polls always has a timer running.
	const pollInterval = 1000;
	const [start, stop] = [setTimeout, clearTimeout];
	window.setTimeout = (callback, delay = 0) => {
		const timer = start(() => (pending.timers.delete(timer), callback()), delay);
		if (delay < pollInterval) pending.timers.add(timer);
		return timer;
	};
	window.clearTimeout = (timer) => (pending.timers.delete(timer), stop(timer));
})()`

// pageScript answers only once the page is at rest: loaded, not being left, and with no request in flight or
// about to be sent.
const pageScript = `(() => {
	const all = (selector) => {
		const [css, text] = selector.split("|");
		return [...document.querySelectorAll(css)].filter((e) => !text || e.textContent.includes(text));
	};
	const one = (selector) => all(selector)[0];
	const busy = document.readyState !== "complete" || pending.navigation || pending.timers.size > 0 ||
		one(".htmx-request:not([data-quiet]), .htmx-added") ||
		all("[data-live]").some((area) => area.overtaken || area.pressed);
	return busy ? "busy" : JSON.stringify(%s) ?? "undefined";
})()`

// await evaluates a script until its JSON result is accepted. An error, as during a navigation, is tried again.
func (b *tab) await(script string, accept func(result string) bool) string {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	var last string
	for ctx.Err() == nil {
		result, err := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf(pageScript, script)))
		if err == nil && accept(result) {
			return result
		}
		if ctx.Err() == nil {
			last = fmt.Sprint(result, " ", err)
		}
		time.Sleep(25 * time.Millisecond)
	}
	shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + (document.querySelector("dialog") ?? document.body).innerText`))
	b.t.Fatalf("%s\nstayed at: %.500s\non the page %s", script, last, shown)
	return ""
}

func quoted(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // text, numbers and lists of them always encode
	return strings.TrimSpace(text.String())
}

// gives waits until a script gives want.
func (b *tab) gives(script string, want any) {
	b.t.Helper()
	b.await(script+" /* want "+quoted(want)+" */", func(result string) bool { return result == quoted(want) })
}

func (b *tab) sees(selectors ...string) {
	b.t.Helper()
	for _, selector := range selectors {
		b.gives("!!one("+quoted(selector)+")", true)
	}
}

func (b *tab) lacks(selector string) { b.t.Helper(); b.counts(selector, 0) }

func (b *tab) counts(selector string, want int) {
	b.t.Helper()
	b.gives("all("+quoted(selector)+").length", want)
}

// holds waits until the element's text, with its spaces evened out, is exactly want.
func (b *tab) holds(selector, want string) {
	b.t.Helper()
	b.gives("one("+quoted(selector)+`)?.textContent.trim().replace(/\s+/g, " ")`, want)
}

// click presses the mouse on each element in turn, once it is enabled and nothing covers it.
func (b *tab) click(selectors ...string) {
	b.t.Helper()
	for _, selector := range selectors {
		found := b.await(`(() => {
			const e = one(`+quoted(selector)+`);
			e?.scrollIntoView({block: "center"});
			const box = e?.getClientRects()[0], at = box && [box.x + box.width / 2, box.y + box.height / 2];
			return at && !e.matches(":disabled") && e.contains(document.elementFromPoint(...at)) && at;
		})()`, func(result string) bool { return strings.HasPrefix(result, "[") })
		var at [2]float64
		if err := json.Unmarshal([]byte(found), &at); err != nil {
			b.t.Fatal(err)
		}
		b.do(chromedp.MouseClickXY(at[0], at[1]))
	}
}

// fill types text over what an input holds.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.gives("(one("+quoted(selector)+").select(), true)", true)
	b.press(kb.Backspace + text)
}

func (b *tab) press(keys string) { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }

// choose picks an option by script, as a headless browser draws no list to click in.
func (b *tab) choose(selector, value string) {
	b.t.Helper()
	b.gives(`(() => {
		const e = one(`+quoted(selector)+`);
		e.value = `+quoted(value)+`;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}));
		return e.value;
	})()`, value)
}

func TestATabDoesNotAnswerFromAPageThatIsBeingLeft(t *testing.T) {
	t.Parallel()
	s := startSite(t, Options{})
	b := s.openBrowser()
	b.visit(s.signInLink("root", auth.Admin))
	for name, leave := range map[string]string{
		"a link":     `document.querySelector("a[href='/tags']").click()`,
		"a redirect": `location.href = "/tags"`,
		"a reload":   `location.reload()`,
		"a timer":    `setTimeout(() => (location.href = "/tags"), 50)`,
	} {
		b.visit("/alerts")
		script := leave + "; window.isOld = true; " + fmt.Sprintf(pageScript, "true")
		if answer := must(chromedp.Run(b.ctx, chromedp.Evaluate[string](script))); answer != "busy" {
			t.Errorf("the page that %s leaves answered %s", name, answer)
		}
		b.gives(`"isOld" in window`, false)
	}
}
