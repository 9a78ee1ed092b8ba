// Package avrofile reads Avro's object container files, and writes them again as Parquet.
package avrofile

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/twmb/avro"
	"github.com/ulikunitz/xz"
)

const (
	magic       = "Obj\x01"
	markerBytes = 16
	// maxBlockBytes bounds a block, packed or unpacked. Writers make them of about 64 KB.
	maxBlockBytes = 256 << 20
)

var (
	errCutShort = errors.New("it is cut short")
	errTooLarge = fmt.Errorf("a block is larger than the limit of %d MB", maxBlockBytes>>20)
	// errBadRecord stands for the decoder's errors, which may quote a value.
	errBadRecord = errors.New("a block does not fit the file's schema")
)

// Schema is a parsed Avro schema.
type Schema struct {
	*avro.Schema
	Root *avro.SchemaNode
}

// Schemas holds parsed schemas by their text, so that files which share one parse it once.
type Schemas map[string]Schema

// Reader reads the records of one file. Its errors do not name the file.
type Reader struct {
	Schema
	in     *bufio.Reader
	codec  string
	marker []byte
	// block is what is left of the current block, and holds pending records.
	block   []byte
	pending int64
	err     error
}

// NewReader reads a file's header.
func NewReader(file io.Reader, schemas Schemas) (*Reader, error) {
	r := &Reader{in: bufio.NewReader(file)}
	if string(r.readBytes(int64(len(magic)))) != magic {
		return nil, errors.New("it does not begin as an Avro file does")
	}
	header := map[string]string{}
	for count := r.readLong(); count != 0 && r.err == nil; count = r.readLong() {
		if count < 0 { // the entries' size in bytes follows
			count = -count
			r.readLong()
		}
		for ; count > 0 && r.err == nil; count-- {
			key := string(r.readBytes(r.readLong()))
			header[key] = string(r.readBytes(r.readLong()))
		}
	}
	if r.marker, r.codec = r.readBytes(markerBytes), cmp.Or(header["avro.codec"], "null"); r.err != nil {
		return nil, r.err
	}
	text := header["avro.schema"]
	if _, known := schemas[text]; !known {
		parsed, err := avro.Parse(text, avro.WithLaxNames(anyName))
		if err != nil {
			return nil, fmt.Errorf("its schema cannot be parsed: %w", err)
		}
		schemas[text] = Schema{parsed, parsed.Root()}
	}
	r.Schema = schemas[text]
	return r, nil
}

// anyName accepts the names that writers allow against the specification, such as those with hyphens.
func anyName(string) error { return nil }

func (r *Reader) readLong() int64 {
	n, err := binary.ReadVarint(r.in)
	if err != nil {
		r.err = cmp.Or(r.err, errCutShort)
	}
	return n
}

func (r *Reader) readBytes(size int64) []byte {
	if size < 0 || size > maxBlockBytes {
		r.err = cmp.Or(r.err, errTooLarge)
	}
	if r.err != nil {
		return nil
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r.in, data); err != nil {
		r.err = errCutShort
	}
	return data
}

// readBlock gives the next block as it is stored, and is false at the end or on an error.
func (r *Reader) readBlock() (records int64, packed []byte, ok bool) {
	if _, err := r.in.Peek(1); errors.Is(err, io.EOF) || r.err != nil {
		return 0, nil, false
	}
	records = r.readLong()
	packed = r.readBytes(r.readLong())
	if marker := r.readBytes(markerBytes); r.err == nil && (records < 0 || !bytes.Equal(marker, r.marker)) {
		r.err = errors.New("a block does not end in the file's sync marker")
	}
	return records, packed, r.err == nil
}

// Count adds up the counts of the remaining blocks, and unpacks none.
func (r *Reader) Count() (total int64, _ error) {
	for {
		records, _, ok := r.readBlock()
		if !ok {
			return total, r.err
		}
		total += records
	}
}

// Next reports whether there is a record to Decode. After the last, Err tells whether the file was whole.
func (r *Reader) Next() bool {
	for r.pending == 0 && r.err == nil {
		if len(r.block) > 0 {
			r.err = errBadRecord
		}
		records, packed, ok := r.readBlock()
		if !ok {
			return false
		}
		r.pending = records
		r.block, r.err = unpack(r.codec, packed)
	}
	return r.err == nil
}

// Decode reads the next record into what v points to.
func (r *Reader) Decode(v any, options ...avro.Opt) (err error) {
	r.pending--
	if r.block, err = r.Schema.Decode(r.block, v, options...); err != nil {
		r.err = errBadRecord
	}
	return r.err
}

// Err is the first error that the reader met.
func (r *Reader) Err() error { return r.err }

func unpack(codec string, packed []byte) (_ []byte, err error) {
	var stream io.Reader = bytes.NewReader(packed)
	switch codec {
	case "null":
		return packed, nil
	case "snappy":
		return unpackSnappy(packed)
	case "deflate":
		stream = flate.NewReader(stream)
	case "bzip2":
		stream = bzip2.NewReader(stream)
	case "xz":
		stream, err = xz.NewReader(stream)
	case "zstandard": // with a concurrency of one, the decoder starts no goroutine and needs no closing
		stream, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1))
	default:
		return nil, fmt.Errorf("its codec, %q, is none of deflate, snappy, zstandard, bzip2 and xz", codec)
	}
	var block bytes.Buffer
	if err == nil {
		_, err = block.ReadFrom(io.LimitReader(stream, maxBlockBytes+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("a block cannot be unpacked: %w", err)
	case block.Len() > maxBlockBytes:
		return nil, errTooLarge
	}
	return block.Bytes(), nil
}

// unpackSnappy also checks the checksum that follows the data.
func unpackSnappy(packed []byte) ([]byte, error) {
	end := max(0, len(packed)-crc32.Size)
	if size, err := snappy.DecodedLen(packed[:end]); err == nil && size > maxBlockBytes {
		return nil, errTooLarge
	}
	block, err := snappy.Decode(nil, packed[:end])
	if err != nil || crc32.ChecksumIEEE(block) != binary.BigEndian.Uint32(packed[end:]) {
		return nil, errors.New("a block's checksum is wrong")
	}
	return block, nil
}
