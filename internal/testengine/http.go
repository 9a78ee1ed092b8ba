package testengine

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// DisableKeepAlives is for a TestMain whose parallel tests send requests through http.DefaultTransport. Closing any
// httptest.Server closes that transport's idle connections. A connection counts as idle just before an answer with
// no body is handed over, so another test's request can fail though it was answered.
func DisableKeepAlives() { http.DefaultTransport.(*http.Transport).DisableKeepAlives = true }

// answering is a Command.Ready that holds once a URL gives an answer, with any status, that has each of the texts.
func answering(url string, texts ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return err
		}
		for _, text := range texts {
			if !strings.Contains(string(body), text) {
				return fmt.Errorf("the answer of %s lacks %s", url, text)
			}
		}
		return nil
	}
}
