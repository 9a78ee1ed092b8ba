package objectstore

import (
	"context"
	"strings"

	azureblob "github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/assay-dq/assay/internal/base/schema"
)

// azureObjects is the objectClient of a container of Azure Blob Storage.
type azureObjects struct{ client *container.Client }

func (a azureObjects) listPage(
	ctx context.Context, prefix, token string, size int,
) (page []schema.File, next string, err error) {
	options := &container.ListBlobsFlatOptions{
		Prefix: &prefix, MaxResults: new(int32(size)), Include: container.ListBlobsInclude{Metadata: true},
	}
	if token != "" {
		options.Marker = &token
	}
	answer, err := a.client.NewListBlobsFlatPager(options).NextPage(ctx)
	if err != nil {
		return nil, "", err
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
	return page, orZero(answer.NextMarker), nil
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
	size := objectSize(orZero(answer.ContentRange), orZero(answer.ContentLength))
	return objectReader{answer.Body, size, orZero(answer.LastModified)}, nil
}
