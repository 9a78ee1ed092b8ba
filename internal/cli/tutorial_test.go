//go:build unix

package cli_test

import (
	"database/sql"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay-dq/assay/internal/testengine"
)

// TestTutorial types each sh block of the page into one shell, and waits for the lines of each text block.
// It changes only the ports, and makes the schedule due so as not to wait for the next minute.
func TestTutorial(t *testing.T) {
	t.Parallel()
	testengine.RequireProgram(t, "python3")
	source, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	page := strings.NewReplacer("8470", freePortText(t), "8471", freePortText(t)).Replace(string(source))
	shell := startShell(t)
	shell.follow(page, func(commands string) {
		if strings.Contains(commands, "assay serve") {
			makeSchedulesDue(t, filepath.Join(shell.dir, "assay-tutorial", "state", "assay.db"))
		}
	})
}

// follow types each sh block of a page, after calling before with it, and waits for the lines of each text block.
func (s *tutorialShell) follow(page string, before func(commands string)) {
	blocks := regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(page, -1)
	if len(blocks) == 0 {
		s.t.Fatal("the page has no blocks")
	}
	for _, block := range blocks {
		switch language, text := block[1], block[2]; language {
		case "sh":
			before(text)
			s.run(text)
		case "text":
			s.await(text)
		default:
			s.t.Fatalf("a block is neither sh nor text:\n%s", text)
		}
	}
	s.run("wait\n") // the page has stopped all that it started
	if trouble := regexp.MustCompile(`(?m)^(Error:|bash:|Traceback)`); trouble.MatchString(s.screen()) {
		s.t.Errorf("a command failed:\n%s", s.screen())
	}
}

func freePortText(t *testing.T) string {
	port, err := testengine.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return strconv.Itoa(port)
}

func makeSchedulesDue(t *testing.T, path string) {
	state, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer state.Close()
	if _, err := state.Exec(`UPDATE schedules SET next_run = next_run - $1`, time.Minute.Microseconds()); err != nil {
		t.Fatal(err)
	}
}

// tutorialShell is a running bash. What it and its background jobs print goes to one file, as to a terminal.
type tutorialShell struct {
	t      *testing.T
	dir    string
	input  io.Writer
	output string
	// blocks counts the blocks that were typed, and seen the bytes of output that are dealt with.
	blocks, seen int
}

func startShell(t *testing.T) *tutorialShell {
	s := &tutorialShell{t: t, dir: t.TempDir(), output: filepath.Join(t.TempDir(), "output")}
	output, err := os.Create(s.output)
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	bash := exec.Command(testengine.RequireProgram(t, "bash"))
	bash.Dir, bash.Stdout, bash.Stderr = s.dir, output, output
	bash.Env = []string{"PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "HOME=" + s.dir}
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if s.input, err = bash.StdinPipe(); err == nil {
		err = bash.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) // the group holds the background jobs too
		_ = bash.Wait()
	})
	return s
}

func (s *tutorialShell) screen() string {
	text, err := os.ReadFile(s.output)
	if err != nil {
		s.t.Fatal(err)
	}
	return string(text)
}

// run types commands and waits for their end. What was printed before them can no longer satisfy await.
func (s *tutorialShell) run(commands string) {
	s.blocks, s.seen = s.blocks+1, len(s.screen())
	marker := fmt.Sprintf("[end of block %d]", s.blocks)
	if _, err := fmt.Fprintf(s.input, "%secho '%s'\n", commands, marker); err != nil {
		s.t.Fatal(err)
	}
	s.find(marker)
}

// await waits for whole lines, in order. A … stands for any text, and other lines may lie between.
func (s *tutorialShell) await(lines string) {
	for line := range strings.Lines(lines) {
		if line = strings.TrimSuffix(line, "\n"); line != "…" {
			s.seen = s.find(line)
		}
	}
}

// find waits for a line in the output that is not yet seen, and gives the offset of its end.
func (s *tutorialShell) find(line string) int {
	pattern := regexp.MustCompile("(?m)^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + "$")
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if match := pattern.FindStringIndex(s.screen()[s.seen:]); match != nil {
			return s.seen + match[1]
		}
	}
	s.t.Fatalf("the line %q never came:\n%s", line, s.screen())
	return 0
}
