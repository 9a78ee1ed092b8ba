package testengine

import (
	"errors"
	"os"
	"path/filepath"
)

// java finds the Java that is installed with Trino. For short work it gets a small heap and no optimising
// compiler, which would cost more than it saves.
func java(large bool) ([]string, error) {
	program, err := firstFile("Java 17", filepath.Join(Home("trino"), "bin", "java"))
	args := []string{program, "-Xss4m", "-XX:-UsePerfData", "-Dfile.encoding=UTF-8", "-XX:ReservedCodeCacheSize=256m"}
	if large {
		return append(args, "-Xmx10g", "-XX:+UseG1GC"), err
	}
	return append(args, "-Xmx1500m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"), err
}

func (p *Process) write(files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(p.Dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
		if err != nil {
			return p.failed(err)
		}
	}
	return nil
}
