package lake

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// vectorMagic opens a deletion vector in both Delta and Iceberg.
const vectorMagic = "\xd1\xd3\x39\x64"

// VectorAt reads the deletion vector that a file holds at an offset, between its length and its checksum.
func VectorAt(file []byte, offset, cardinality int64) (*roaring64.Bitmap, error) {
	const word = 4
	if offset < 0 || offset > int64(len(file))-2*word {
		return nil, errors.New("it is cut short")
	}
	length, rest := int64(binary.BigEndian.Uint32(file[offset:])), file[offset+word:]
	if length+word > int64(len(rest)) {
		return nil, errors.New("it is cut short")
	}
	if crc32.ChecksumIEEE(rest[:length]) != binary.BigEndian.Uint32(rest[length:]) {
		return nil, errors.New("its checksum is wrong")
	}
	return ParseVector(rest[:length], cardinality)
}

// ParseVector reads a deletion vector, which must hold as many rows as the table's metadata says.
func ParseVector(data []byte, cardinality int64) (*roaring64.Bitmap, error) {
	const countBytes = 8
	data, ok := bytes.CutPrefix(data, []byte(vectorMagic))
	// The library allocates by the count of buckets before it reads them.
	if !ok || len(data) < countBytes || binary.LittleEndian.Uint64(data) > uint64(len(data)) {
		return nil, errors.New("it is not a portable Roaring bitmap")
	}
	rows := roaring64.New()
	if _, err := rows.ReadFrom(bytes.NewReader(data)); err != nil {
		return nil, err
	}
	if found := rows.GetCardinality(); found != uint64(cardinality) {
		return nil, fmt.Errorf("it holds %d rows and not %d", found, cardinality)
	}
	return rows, nil
}
