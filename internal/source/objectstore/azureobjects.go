package objectstore

import (
	"bytes"
	"context"
	"path"
	"strconv"
	"strings"

	azureblob "github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob"

	"github.com/assay-dq/assay/internal/base/schema"
)

// azureObjects uses Azure's own client, since gocloud.dev rewrites characters such as % in a name and would
// ask for another blob.
type azureObjects struct{ client *container.Client }

func (a azureObjects) listPage(ctx context.Context, prefix string, token []byte, size int) (page []schema.File, next []byte, err error) {
	options := &container.ListBlobsFlatOptions{Prefix: &prefix, MaxResults: new(int32(size)), Include: container.ListBlobsInclude{Metadata: true}}
	if !bytes.Equal(token, blob.FirstPageToken) {
		options.Marker = new(string(token))
	}
	answer, err := a.client.NewListBlobsFlatPager(options).NextPage(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, item := range orZero(answer.Segment).BlobItems {
		if isAzureFolder(item) {
			continue
		}
		about := orZero(item.Properties)
		page = append(page, schema.File{
			Path: orZero(item.Name), Size: orZero(about.ContentLength), Modified: orZero(about.LastModified).UTC(),
			Tag: strings.Trim(string(orZero(about.ETag)), `"`),
		})
	}
	if marker := orZero(answer.NextMarker); marker != "" {
		next = []byte(marker)
	}
	return page, next, nil
}

// isAzureFolder tells the entry of a folder, which a hierarchical namespace lists like an empty file.
func isAzureFolder(item *container.BlobItem) bool {
	for name, value := range item.Metadata {
		if strings.EqualFold(name, "hdi_isfolder") && strings.EqualFold(orZero(value), "true") {
			return true
		}
	}
	return orZero(orZero(item.Properties).ResourceType) == "directory"
}

func (a azureObjects) readRange(ctx context.Context, key string, offset, length int64) (objectReader, error) {
	part := azureblob.HTTPRange{Offset: offset, Count: max(0, length)}
	answer, err := a.client.NewBlobClient(key).DownloadStream(ctx, &azureblob.DownloadStreamOptions{Range: part})
	if err != nil {
		return objectReader{}, err
	}
	size := orZero(answer.ContentLength)
	if whole, err := strconv.ParseInt(path.Base(orZero(answer.ContentRange)), 10, 64); err == nil { // bytes 0-7/1234
		size = whole
	}
	return objectReader{answer.Body, size, orZero(answer.LastModified)}, nil
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
