package delta

import (
	"context"
	"encoding/binary"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/assay-dq/assay/internal/source/lake"
)

// deletionVector says where the positions of a file's deleted rows are.
type deletionVector struct {
	StorageType         string
	PathOrInlineDv      string
	Offset, Cardinality int64
}

// readVectors gives each file the rows that the vector at its index deletes.
func readVectors(
	ctx context.Context, folder lake.Folder, vectors []*deletionVector, files []lake.DataFile,
) (err error) {
	const uuidChars = 20
	byPath := map[string][]int{}
	for i, vector := range vectors {
		switch {
		case vector == nil:
		case vector.StorageType == "i":
			decoded := decodeZ85(vector.PathOrInlineDv)
			if files[i].Deleted, err = lake.ParseVector(decoded, vector.Cardinality); err != nil {
				return lake.Damaged(lake.Delta, "a deletion vector in its log cannot be read: %w", err)
			}
		case vector.StorageType == "u":
			cut := max(0, len(vector.PathOrInlineDv)-uuidChars)
			id, err := uuid.FromBytes(decodeZ85(vector.PathOrInlineDv[cut:]))
			if err != nil {
				return lake.Damaged(lake.Delta, "its log misnames a deletion vector")
			}
			name := path.Join(vector.PathOrInlineDv[:cut], "deletion_vector_"+id.String()+".bin")
			byPath[name] = append(byPath[name], i)
		default:
			return lake.Unsupported(lake.Delta, "deletion vectors outside its folder, as a shallow clone does")
		}
	}
	paths := slices.Sorted(maps.Keys(byPath))
	return folder.Read(ctx, paths, func(n int, content []byte) (err error) {
		for _, i := range byPath[paths[n]] {
			// Without an offset, the vector follows the byte that gives the file's version.
			offset := max(vectors[i].Offset, 1)
			if files[i].Deleted, err = lake.VectorAt(content, offset, vectors[i].Cardinality); err != nil {
				return lake.Damaged(lake.Delta, "%s cannot be read: %w", paths[n], err)
			}
		}
		return nil
	})
}

// decodeZ85 decodes ZeroMQ's Base85, and gives nil for a text that is not that.
func decodeZ85(text string) (data []byte) {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	for group := range slices.Chunk([]byte(text), 5) {
		var word uint32
		for _, c := range group {
			digit := strings.IndexByte(alphabet, c)
			if digit < 0 || len(group) < 5 {
				return nil
			}
			word = word*85 + uint32(digit)
		}
		data = binary.BigEndian.AppendUint32(data, word)
	}
	return data
}
