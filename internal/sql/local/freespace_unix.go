//go:build linux || darwin

package local

import (
	"os"
	"syscall"
)

// freeSpace gives the bytes that are free on a file's disk, and whether that disk is in memory.
func freeSpace(file *os.File) (bytes int64, isMemory bool) {
	const tmpfs = 0x01021994
	var disk syscall.Statfs_t
	if syscall.Fstatfs(int(file.Fd()), &disk) != nil {
		return 0, false
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), disk.Type == tmpfs
}
