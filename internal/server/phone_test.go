package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/assay-dq/assay/internal/service/auth"
)

// outOfReach lists what lies beyond the sides of the screen, other than in a part that scrolls or is cut on purpose.
const outOfReach = `[
	...(document.documentElement.scrollWidth > document.documentElement.clientWidth ? [document.body] : []),
	...all("body *").filter((e) => {
		const box = e.getBoundingClientRect();
		const isOutside = box.width > 0 && (box.left < -1 || box.right > document.documentElement.clientWidth + 1);
		return isOutside && !e.parentElement.closest(".scroll, .clip, .code, svg");
	}),
	...all(".side a, .side button").filter((e) => e.offsetWidth < 24),
	...all("table.list").filter((e) => e.parentElement.scrollWidth > e.parentElement.clientWidth),
].slice(0, 4).map((e) => e.outerHTML.slice(0, 100))`

func TestNoPageScrollsSidewaysOnAPhone(t *testing.T) {
	t.Parallel()
	f := furnish(t)
	b := f.openBrowser()
	b.do(chromedp.EmulateViewport(360, 740))
	expectFit := func(page string) {
		t.Helper()
		if found := b.await(outOfReach, func(result string) bool { return strings.HasPrefix(result, "[") }); found != "[]" {
			t.Errorf("%s does not fit: %s", page, found)
		}
	}
	b.visit("/sign-in")
	expectFit("/sign-in")
	b.visit(f.signInLink("a.rather.long.name@accounts.example.com", auth.Admin))
	pages := []string{"/datastores/new", f.fill("/containers/{id}/checks/new?rule=entity_resolution")}
	for _, route := range pageAccess() {
		if method, path := f.pageRequest(route); method == http.MethodGet && route.least != anyone && route.pattern != "GET /tags/suggestions" {
			pages = append(pages, path)
		}
	}
	for _, page := range pages {
		b.visit(page)
		expectFit(page)
	}
	b.visit(f.fill("/datastores/{id}/scan"))
	for _, press := range []string{"#select-specific", "#select-page", "#next", "#checks-specific", "#select-page", "#next", "#next", "#next", "#when-schedule"} {
		b.click(press)
		expectFit("the scan dialog after " + press)
	}
}
