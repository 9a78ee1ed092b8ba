package objectstore

import (
	"context"
	"fmt"
	"io"
	"iter"
	"path"
	"strconv"
	"time"

	"github.com/assay-dq/assay/internal/base/schema"
)

// objectClient lists and reads the objects of a bucket.
type objectClient interface {
	// listPage gives objects with their whole key as the path. The token is empty for the first page, and next is
	// empty after the last. Any page may hold fewer than size objects, or none.
	listPage(ctx context.Context, prefix, token string, size int) (page []schema.File, next string, err error)
	// readRange reads the whole object when length is negative.
	readRange(ctx context.Context, key string, offset, length int64) (objectReader, error)
}

// objectReader reads a part of an object, with the size and time of the whole.
type objectReader struct {
	io.ReadCloser
	size     int64
	modified time.Time
}

// listObjects gives the objects whose keys start with a prefix, and asks for size of them at a time.
func (s *store) listObjects(ctx context.Context, prefix string, size int) iter.Seq2[schema.File, error] {
	return func(yield func(schema.File, error) bool) {
		for token, more := "", true; more; more = token != "" {
			page, next, err := s.objects.listPage(ctx, prefix, token, size)
			if err != nil {
				yield(schema.File{}, err)
				return
			}
			for _, file := range page {
				if !yield(file, nil) {
					return
				}
			}
			token = next
		}
	}
}

func rangeHeader(offset, length int64) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
}

// objectSize reads the size of the whole object from a Content-Range such as "bytes 0-7/1234", if the answer has one.
func objectSize(contentRange string, contentLength int64) int64 {
	if size, err := strconv.ParseInt(path.Base(contentRange), 10, 64); err == nil {
		return size
	}
	return contentLength
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
