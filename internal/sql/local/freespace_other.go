//go:build !linux && !darwin

package local

import "os"

func freeSpace(*os.File) (bytes int64, isMemory bool) { return 0, false }
