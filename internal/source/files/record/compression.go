package record

import (
	"bufio"
	"compress/bzip2"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

type decompressor func(io.Reader) (io.Reader, error)

// decompressorFor picks by a file's first bytes, whatever its name. It is nil for a file that is not compressed.
func decompressorFor(file *bufio.Reader) decompressor {
	switch {
	case startsWith(file, "\x1f\x8b"):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case startsWith(file, "\x28\xb5\x2f\xfd"), startsWith(file, "\x50\x2a\x4d\x18"):
		// With a concurrency of one, the decoder starts no goroutine and needs no closing.
		return func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }
	case startsWith(file, "\xfd7zXZ\x00"):
		return func(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }
	case isBzip2(file):
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	}
	return nil
}

// isBzip2 also looks at the mark of the first block, or of the end, since a text may well begin with BZh.
func isBzip2(file *bufio.Reader) bool {
	start, _ := file.Peek(10)
	return len(start) == 10 && string(start[:3]) == "BZh" &&
		(string(start[4:]) == "1AY&SY" || string(start[4:]) == "\x17rE8P\x90")
}
