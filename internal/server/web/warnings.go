package web

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/console"
)

const warningCookie = "assay_warning"

// mayBreakSchedules reports whether a request can take away what a schedule or an alert selects.
func mayBreakSchedules(r *http.Request) bool {
	return slices.Contains([]string{
		"POST /datastores/{id}/settings", "POST /datastores/{id}/remove", "POST /containers/{id}/remove",
		"POST /containers/{id}/field", "POST /checks/change", "POST /checks/{id}",
		"POST /tags/edit", "POST /tags/{id}/delete",
	}, r.Pattern)
}

// flashWarnings has the next page say what the request did to schedules and alerts.
func (c *request) flashWarnings() {
	if c.newWarnings == nil {
		return
	}
	const maxLength = 600 // a cookie holds 4 KB
	if text := strings.Join(c.newWarnings(), " "); text != "" {
		c.setCookie(warningCookie, base64.RawURLEncoding.EncodeToString([]byte(console.Cut(text, maxLength))), 30)
	}
}
