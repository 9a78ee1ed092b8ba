package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/assay-dq/assay/internal/output/report"
)

// version is set by the linker in a release build.
var version string

type build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() build {
	b := build{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.Version = cmp.Or(b.Version, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.Commit = setting.Value
			}
		}
	}
	return b
}

func versionLine() string {
	b := thisBuild()
	return fmt.Sprintf("assay %s, %s, %s", b.Version, b.Go, b.Platform)
}

func versionCommand() *cobra.Command {
	return formatted(stateless("version", "Print the version", func(_ context.Context, c *call) error {
		if c.wantsJSON() {
			return report.WriteJSON(c.out, thisBuild())
		}
		c.say("%s", versionLine())
		return nil
	}))
}
