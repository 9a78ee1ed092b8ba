//go:build unix

package local

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestAFolderGoesWhenItsOwnerIsKilled(t *testing.T) {
	const parentVariable = "ASSAY_TEST_SCRATCH_PARENT"
	if parent := os.Getenv(parentVariable); parent != "" {
		scratch, err := NewScratch(parent)
		if err != nil {
			t.Fatal(err)
		}
		scratch.RemoveAfterCrash()
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	parent := t.TempDir()
	owner := exec.Command(os.Args[0], "-test.run", t.Name())
	owner.Env = append(os.Environ(), parentVariable+"="+parent)
	if err := owner.Run(); owner.ProcessState == nil || owner.ProcessState.Exited() {
		t.Fatalf("the owner was not killed: %v", err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if left, _ := os.ReadDir(parent); len(left) == 0 {
			return
		}
	}
	t.Error("the folder is still there")
}
