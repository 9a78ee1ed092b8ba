package objectstore

import (
	"context"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob"

	"github.com/assay-dq/assay/internal/base/schema"
)

// objectClient lists and reads the objects of a bucket.
type objectClient interface {
	// listPage gives objects with their whole key as the path. The tokens are as in blob.Bucket.ListPage.
	listPage(ctx context.Context, prefix string, token []byte, size int) (page []schema.File, next []byte, err error)
	// readRange reads to the end when length is negative.
	readRange(ctx context.Context, key string, offset, length int64) (objectReader, error)
}

// objectReader reads a part of an object, with the size and time of the whole.
type objectReader struct {
	io.ReadCloser
	size     int64
	modified time.Time
}

func (s *store) objects() objectClient {
	if client := (*container.Client)(nil); s.bucket.As(&client) {
		return azureObjects{client}
	}
	return portableObjects{s.bucket, s.tag}
}

// listObjects gives the objects whose keys start with a prefix, and asks for size of them at a time.
func (s *store) listObjects(ctx context.Context, prefix string, size int) iter.Seq2[schema.File, error] {
	return func(yield func(schema.File, error) bool) {
		for token := blob.FirstPageToken; token != nil; {
			page, next, err := s.objects().listPage(ctx, prefix, token, size)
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

// portableObjects is the objectClient of any store that gocloud.dev drives.
type portableObjects struct {
	bucket *blob.Bucket
	tag    func(*blob.ListObject) string
}

func (p portableObjects) listPage(ctx context.Context, prefix string, token []byte, size int) (page []schema.File, next []byte, err error) {
	listed, next, err := p.bucket.ListPage(ctx, token, size, &blob.ListOptions{Prefix: prefix})
	for _, object := range listed {
		page = append(page, schema.File{Path: object.Key, Size: object.Size, Modified: object.ModTime.UTC(), Tag: strings.Trim(p.tag(object), `"`)})
	}
	return page, next, err
}

func (p portableObjects) readRange(ctx context.Context, key string, offset, length int64) (objectReader, error) {
	reader, err := p.bucket.NewRangeReader(ctx, key, offset, length, nil)
	if err != nil {
		return objectReader{}, err
	}
	return objectReader{reader, reader.Size(), reader.ModTime()}, nil
}
