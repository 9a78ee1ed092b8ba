package local

import (
	"errors"
	"os"
	"sync/atomic"
)

// maxTempBytes bounds all the TempFiles of the process.
const maxTempBytes = 10_000_000_000

// roomStep is how much is written between two looks at the disk.
const roomStep = 1 << 20

// ErrNoRoom means that a TempFile may grow no more.
var ErrNoRoom = errors.New("there is no room for a temporary file")

var tempBytes atomic.Int64

// TempFile holds what only saves time, so it leaves most of the disk to work that must spill. It has no name, and the
// system frees it when it is closed or the process dies. It is safe for concurrent use.
type TempFile struct {
	file *os.File
	size atomic.Int64
}

// NewTempFile makes one on the disk of the engine's private folder.
func (e *Engine) NewTempFile() (*TempFile, error) {
	dir, err := e.TempDir()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "rows")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &TempFile{file: file}, nil
}

// Room is how many more bytes the file may take.
func (f *TempFile) Room() int64 {
	free, isMemory := freeSpace(f.file)
	limit := min(maxTempBytes, free/3)
	if budget, err := processBudget(); isMemory && err == nil {
		limit = min(limit, budget.bytes/4)
	}
	return limit - tempBytes.Load()
}

// Append writes data, and gives its offset.
func (f *TempFile) Append(data []byte) (offset int64, err error) {
	size := int64(len(data))
	if used := f.size.Load(); used/roomStep != (used+size)/roomStep && size+roomStep > f.Room() {
		return 0, ErrNoRoom
	}
	tempBytes.Add(size)
	offset = f.size.Add(size) - size
	_, err = f.file.WriteAt(data, offset)
	return offset, err
}

// ReadAt implements io.ReaderAt.
func (f *TempFile) ReadAt(data []byte, offset int64) (int, error) { return f.file.ReadAt(data, offset) }

// Close frees the file.
func (f *TempFile) Close() error {
	tempBytes.Add(-f.size.Swap(0))
	return f.file.Close()
}
