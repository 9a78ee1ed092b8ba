//go:build unix

package local

import (
	"os/exec"
	"sync"
	"syscall"
)

// startCleaner starts a shell that waits on a pipe, which the system closes when this process dies, and then removes
// the folder. It gives nil where there is no shell.
func startCleaner(dir string) (dismiss func()) {
	cleaner := exec.Command("/bin/sh", "-c", `read -r dismissed || rm -rf -- "$1"`, "assay-cleaner", dir)
	cleaner.Env = []string{"PATH=/usr/bin:/bin"}
	cleaner.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a signal to Assay's process group must spare it
	pipe, err := cleaner.StdinPipe()
	if err != nil || cleaner.Start() != nil {
		return nil
	}
	return sync.OnceFunc(func() {
		_, _ = pipe.Write([]byte("\n")) // it fails only if the shell has already ended
		_ = cleaner.Wait()
	})
}
