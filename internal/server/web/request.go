package web

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/store"
)

// The cookies. Scripts can read only the theme, which app.js sets.
const (
	sessionCookie = "assay_session"
	oidcCookie    = "assay_oidc"
	flashCookie   = "assay_flash"
	themeCookie   = "assay_theme"
)

// pageSize is the number of rows on a page of a list.
const pageSize = 25

// request is one request and its response. Its form has been parsed, the query included.
type request struct {
	ctx    context.Context
	w      http.ResponseWriter
	r      *http.Request
	secure bool
	// dialog, if set, opens over the page that is shown.
	dialog templ.Component
	// newWarnings gives what the request has done to schedules and alerts so far. It is nil if it can do nothing.
	newWarnings func() []string
}

// text returns an input without the spaces round it.
func (c *request) text(name string) string { return strings.TrimSpace(c.r.Form.Get(name)) }

// raw returns an input as it was sent, for a password or a name that the source gave.
func (c *request) raw(name string) string { return c.r.Form.Get(name) }

func (c *request) checked(name string) bool { return c.r.Form.Get(name) != "" }

// lines returns the lines of a text area that are not blank.
func (c *request) lines(name string) []string { return splitLines(c.r.Form.Get(name)) }

func splitLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// noID is the id of nothing, so that a mangled address is not found, rather than taken to mean all.
const noID = -1

func parseID(text string) int64 {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil || id <= 0 {
		return noID
	}
	return id
}

// id returns the id in the path.
func (c *request) id() int64 { return parseID(c.r.PathValue("id")) }

// optionalID returns the id in an input, or 0 when that is empty.
func (c *request) optionalID(name string) int64 {
	if c.text(name) == "" {
		return 0
	}
	return parseID(c.text(name))
}

// ids returns the ids in all inputs of that name.
func (c *request) ids(name string) []int64 {
	var ids []int64
	for _, text := range c.r.Form[name] {
		ids = append(ids, parseID(text))
	}
	return ids
}

// number returns an input that holds a whole number, or 0 when it is empty.
func (c *request) number(name string) (int64, error) { return parseCount(name, c.text(name)) }

func parseCount(input, text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, invalidInput(input, "%q is not a whole number of 0 or more", text)
	}
	return n, nil
}

// page returns the part of a list that the input "page" asks for.
func (c *request) page() store.Page { return parsePage(c.text("page"), pageSize) }

func parsePage(number string, size int) store.Page {
	n, _ := strconv.ParseInt(number, 10, 32) // nonsense means the first page
	return store.Page{Offset: (max(int(n), 1) - 1) * size, Limit: size}
}

// fromHTMX reports whether htmx made the request, and so wants a fragment rather than a page.
func (c *request) fromHTMX() bool { return c.r.Header.Get("HX-Request") != "" }

func (c *request) clientAddress() string {
	host, _, _ := net.SplitHostPort(c.r.RemoteAddr) // the server always sets it
	return host
}

func (c *request) cookie(name string) string {
	cookie, err := c.r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie sets a cookie for so many seconds; less than 0 removes it.
func (c *request) setCookie(name, value string, seconds int) {
	http.SetCookie(c.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: seconds,
		HttpOnly: true, Secure: c.secure, SameSite: http.SameSiteLaxMode,
	})
}

// render answers with a page or a fragment.
func (c *request) render(content templ.Component) error {
	return c.renderStatus(http.StatusOK, content)
}

func (c *request) renderStatus(status int, content templ.Component) error {
	s := pageContext{url: c.r.URL, theme: c.cookie(themeCookie), dialog: c.dialog}
	s.flash, s.warning = c.takeFlash(flashCookie), c.takeFlash(warningCookie)
	var body bytes.Buffer
	if err := content.Render(context.WithValue(c.ctx, pageContextKey{}, s), &body); err != nil {
		return fmt.Errorf("render %s: %w", c.r.Pattern, err)
	}
	c.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	c.w.WriteHeader(status)
	_, _ = body.WriteTo(c.w) // fails only when the client has gone
	return nil
}

// redirect sends the browser to another page.
func (c *request) redirect(address string) error {
	if c.fromHTMX() {
		c.w.Header().Set("HX-Redirect", address)
	} else {
		http.Redirect(c.w, c.r, address, http.StatusSeeOther)
	}
	return nil
}

// toggled gives the value of a trackedTickBox, or nil if the person left it as it was shown. So a page that was
// opened before somebody else's change does not undo that.
func (c *request) toggled(name string) *bool {
	if c.text("shown_"+name) == strconv.FormatBool(c.checked(name)) {
		return nil
	}
	return new(c.checked(name))
}

// takeFlash reads and clears a message that an earlier request left for the next whole page.
func (c *request) takeFlash(cookie string) string {
	encoded := c.cookie(cookie)
	if encoded == "" || c.fromHTMX() {
		return ""
	}
	c.setCookie(cookie, "", -1)
	text, _ := base64.RawURLEncoding.DecodeString(encoded) // a damaged one is not shown
	return string(text)
}

// redirectWithFlash confirms a change on the page at address.
func (c *request) redirectWithFlash(address, confirmation string) error {
	c.setCookie(flashCookie, base64.RawURLEncoding.EncodeToString([]byte(confirmation)), 30)
	c.flashWarnings()
	return c.redirect(address)
}

// reloadWithFlash confirms a change on the page that asked for it.
func (c *request) reloadWithFlash(confirmation string) error {
	from, err := url.Parse(c.r.Referer())
	if err != nil {
		return c.redirectWithFlash("/", confirmation)
	}
	return c.redirectWithFlash(localAddress(from.RequestURI()), confirmation)
}

// localAddress returns address if it is a path of this server, and else the first page.
func localAddress(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(address, "/") || strings.HasPrefix(parsed.Path, "//") ||
		strings.Contains(parsed.Path, `\`) || strings.HasPrefix(address, "//") {
		return "/"
	}
	return address
}

// inputError is a problem with one input, which the form then marks.
type inputError struct {
	input string
	error
}

func (e inputError) Unwrap() error { return e.error }

func invalidInput(input, format string, args ...any) error {
	return inputError{input, problem.New(problem.Invalid, format, args...)}
}

// pageContext is what every template may know of the request.
type pageContext struct {
	url                   *url.URL
	theme, flash, warning string
	dialog                templ.Component
}

type pageContextKey struct{}

func pageContextOf(ctx context.Context) pageContext { return ctx.Value(pageContextKey{}).(pageContext) }

// queryParam returns a parameter of the page's address.
func queryParam(ctx context.Context, name string) string {
	return pageContextOf(ctx).url.Query().Get(name)
}

// isFiltered reports whether the page's address narrows its list.
func isFiltered(ctx context.Context) bool {
	for _, values := range pageContextOf(ctx).url.Query() {
		if values[0] != "" {
			return true
		}
	}
	return false
}

// withQueryParam returns the page's address with one parameter changed.
func withQueryParam(ctx context.Context, name, value string) string {
	here := pageContextOf(ctx).url
	query := here.Query()
	query.Set(name, value)
	return here.EscapedPath() + "?" + query.Encode()
}

func (c *request) parseForm() error {
	err := c.r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return problem.New(problem.Invalid, "the form is too large")
	}
	if err != nil {
		return problem.New(problem.Invalid, "the request cannot be read: %w", err)
	}
	return nil
}
