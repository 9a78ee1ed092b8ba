package objectstore

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/base/schema"
)

// gcsObjects is the objectClient of a bucket of Google Cloud Storage. It speaks the JSON API, since Google's client
// would bring some 300 packages for these two requests.
type gcsObjects struct {
	client *http.Client
	// objectsURL ends in /storage/v1/b/BUCKET/o.
	objectsURL string
	userAgent  string
}

// gcsStatusError is the HTTP status with which a request was refused.
type gcsStatusError int

func (e gcsStatusError) Error() string { return fmt.Sprint("HTTP status ", int(e)) }

// get gives a successful answer, whose body the caller closes.
func (b gcsObjects) get(ctx context.Context, address string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("User-Agent", b.userAgent)
	response, err := b.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		_ = response.Body.Close() // the status says enough
		return nil, gcsStatusError(response.StatusCode)
	}
	return response, nil
}

func (b gcsObjects) listPage(
	ctx context.Context, prefix, token string, size int,
) (page []schema.File, next string, err error) {
	query := url.Values{
		"prefix": {prefix}, "maxResults": {strconv.Itoa(size)},
		"fields": {"nextPageToken,items(name,size,updated,generation)"},
	}
	if token != "" {
		query.Set("pageToken", token)
	}
	response, err := b.get(ctx, b.objectsURL+"?"+query.Encode(), http.Header{})
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	var answer struct {
		NextPageToken string
		Items         []struct {
			Name       string
			Updated    time.Time
			Size       int64 `json:",string"`
			Generation int64 `json:",string"`
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, "", fmt.Errorf("its listing cannot be read: %w", err)
	}
	for _, object := range answer.Items {
		page = append(page, schema.File{
			Path: object.Name, Size: object.Size, Modified: object.Updated.UTC(),
			Tag: strconv.FormatInt(object.Generation, 36),
		})
	}
	return page, answer.NextPageToken, nil
}

func (b gcsObjects) readRange(ctx context.Context, key string, offset, length int64) (objectReader, error) {
	header := http.Header{}
	if length >= 0 {
		header.Set("Range", rangeHeader(offset, length))
	}
	address := b.objectsURL + "/" + url.PathEscape(key) + "?alt=media"
	response, err := b.get(ctx, address, header) //nolint:bodyclose // the caller closes it
	if err != nil {
		return objectReader{}, err
	}
	if length >= 0 && response.StatusCode != http.StatusPartialContent {
		_ = response.Body.Close() // it is the whole object
		return objectReader{}, errNoRanges
	}
	// An object that is stored with Content-Encoding gzip arrives unpacked, and is listed with its packed size.
	size, err := strconv.ParseInt(response.Header.Get("X-Goog-Stored-Content-Length"), 10, 64)
	if err != nil {
		size = objectSize(response.Header.Get("Content-Range"), response.ContentLength)
	}
	modified, _ := http.ParseTime(response.Header.Get("Last-Modified")) // without it, only the size shows a change
	return objectReader{response.Body, size, modified}, nil
}

var errNoRanges = problem.New(problem.Unreadable, "the store does not give parts of it").
	WithCure("upload it without a Content-Encoding")
