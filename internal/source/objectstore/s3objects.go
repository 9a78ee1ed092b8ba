package objectstore

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/assay-dq/assay/internal/base/schema"
)

// s3Objects is the objectClient of a bucket of S3.
type s3Objects struct {
	client *s3.Client
	bucket string
}

func (b s3Objects) listPage(
	ctx context.Context, prefix, token string, size int,
) (page []schema.File, next string, err error) {
	request := &s3.ListObjectsV2Input{Bucket: &b.bucket, Prefix: &prefix, MaxKeys: new(int32(size))}
	if token != "" {
		request.ContinuationToken = &token
	}
	answer, err := b.client.ListObjectsV2(ctx, request)
	if err != nil {
		return nil, "", err
	}
	for _, object := range answer.Contents {
		page = append(page, schema.File{
			Path: orZero(object.Key), Size: orZero(object.Size), Modified: orZero(object.LastModified).UTC(),
			Tag: strings.Trim(orZero(object.ETag), `"`),
		})
	}
	return page, orZero(answer.NextContinuationToken), nil
}

func (b s3Objects) readRange(ctx context.Context, key string, offset, length int64) (objectReader, error) {
	request := &s3.GetObjectInput{Bucket: &b.bucket, Key: &key}
	if length >= 0 {
		request.Range = new(rangeHeader(offset, length))
	}
	answer, err := b.client.GetObject(ctx, request)
	if err != nil {
		return objectReader{}, err
	}
	size := objectSize(orZero(answer.ContentRange), orZero(answer.ContentLength))
	return objectReader{answer.Body, size, orZero(answer.LastModified)}, nil
}
