package web

import (
	"net/http"
	"sync"
	"time"
)

// pageHeader carries a random id that app.js gives each page as it is shown.
const pageHeader = "Assay-Page"

// rememberFor is how long a change that was made is told from the same change sent again.
const rememberFor = 15 * time.Minute

// sentForms makes changes idempotent. A change that succeeds leads to another page, so the same request from the
// same page is a double click, or a retry after a lost answer. It gets the first answer again.
type sentForms struct {
	byKey sync.Map
}

type sentForm struct {
	// done is closed once answer is set, or is known to stay nil because nothing was changed.
	done   chan struct{}
	answer http.Header
}

func (s *sentForms) once(handle handler) handler {
	return func(c *request) error {
		page := c.r.Header.Get(pageHeader)
		if c.r.Method != http.MethodPost || page == "" {
			return handle(c)
		}
		key := versionOf([]string{c.cookie(sessionCookie), page, c.r.URL.Path, c.r.Form.Encode()})
		sent := &sentForm{done: make(chan struct{})}
		for {
			found, isResent := s.byKey.LoadOrStore(key, sent)
			if !isResent {
				break
			}
			if first := found.(*sentForm); first.replay(c) {
				return nil
			}
		}
		defer func() {
			if sent.answer == nil {
				s.byKey.Delete(key)
			}
			close(sent.done)
		}()
		err := handle(c)
		if err == nil && c.w.Header().Get("HX-Redirect") != "" {
			sent.answer = c.w.Header().Clone()
			time.AfterFunc(rememberFor, func() { s.byKey.Delete(key) })
		}
		return err
	}
}

// replay waits for the first request, and answers as it did if it made its change.
func (f *sentForm) replay(c *request) (answered bool) {
	<-f.done
	if f.answer == nil {
		return false
	}
	c.w.Header().Set("HX-Redirect", f.answer.Get("HX-Redirect"))
	for _, cookie := range f.answer.Values("Set-Cookie") {
		c.w.Header().Add("Set-Cookie", cookie)
	}
	return true
}
