package cli

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/assay-dq/assay/internal/base/lists"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"assay": func() { os.Exit(Main(os.Args[1:])) }})
}

// TestCommands drives each command on local files.
func TestCommands(t *testing.T) { runScripts(t, "commands", csvFiles) }

// TestCases holds the inputs on which tools of this kind go wrong. Each must give one answer on every engine.
func TestCases(t *testing.T) {
	for _, e := range []engine{csvFiles, parquetFiles, postgres, mysql} {
		t.Run(string(e), func(t *testing.T) { runScripts(t, "cases", e) })
	}
}

// TestServers holds what only a database server shows.
func TestServers(t *testing.T) {
	for _, e := range []engine{postgres, mysql} {
		t.Run(string(e), func(t *testing.T) { runScripts(t, "servers", e) })
	}
}

// TestAcross compares PostgreSQL with MySQL.
func TestAcross(t *testing.T) { runScripts(t, "across", mysql, postgres) }

// runScripts runs a folder of scripts. $TARGET is a fresh datastore on the last of the engines, and $OTHER one on
// the engine before it. Beside testscript's own commands there are:
//
//	exits CODE ARG...    run assay and expect that exit code
//	digest CODE ARG...   the same with --format json; standard output is then one line for each container and check
//	sql STATEMENTS       change $TARGET, or with -other first $OTHER; a name that ends in .sql is a file of statements
//	rows N...            for each N in turn, give data/t.csv that many rows and scan it with checks.yaml
//	wellformed FORMAT    standard output is json or xml
//	capture NAME REGEXP  set a variable to the first group of a match in standard output
//	nowhere TEXT         no file of the state holds the text
func runScripts(t *testing.T, folder string, engines ...engine) {
	e := engines[len(engines)-1]
	starters := lists.Map(engines, func(e engine) func(*testscript.Env) error { return e.starter(t) })
	imported, err := filepath.Abs(filepath.Join("..", "checkfile", "importer", "testdata")) // $IMPORTED holds other tools' checks
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", folder),
		Setup: func(env *testscript.Env) error {
			env.Setenv("IMPORTED", imported)
			env.Setenv("ASSAY_HOME", filepath.Join(env.WorkDir, ".home"))
			for _, start := range starters {
				env.Setenv("OTHER", env.Getenv("TARGET"))
				env.Values[otherKey{}] = env.Values[datastoreKey{}]
				if err := start(env); err != nil {
					return err
				}
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			return name == string(e) || name == "files" && e.isFiles(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": runAssay, "digest": digest, "sql": runSQL, "wellformed": wellFormed, "capture": capture, "nowhere": nowhere,
			"account": account, "await": await, "rows": rows,
		},
	})
}

func runAssay(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("assay", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] || strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func digest(ts *testscript.TestScript, _ bool, args []string) {
	runAssay(ts, false, slices.Concat(args, []string{"--format", "json"}))
	var result struct {
		Containers []struct {
			Name, Status string
			Records      int64
			Profiled     bool
			Error        json.RawMessage
			Checks       []struct {
				Name, Rule, Origin, Outcome, Message string
				Fields                               []string
				Asserted, Failing, Observed          json.RawMessage
				Examples                             json.RawMessage
			}
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
	fmt.Fprint(ts.Stderr(), ts.ReadFile("stderr"))
	out := ts.Stdout()
	for _, c := range result.Containers {
		fmt.Fprintf(out, "%s: %s records=%d profiled=%v error=%s\n", c.Name, c.Status, c.Records, c.Profiled, c.Error)
		for _, k := range c.Checks {
			var examples bytes.Buffer
			ts.Check(json.Compact(&examples, k.Examples))
			fmt.Fprintf(out, "%s %s %s/%s observed=%s %s %s%v examples=%s %s\n",
				k.Name, k.Outcome, k.Asserted, k.Failing, k.Observed, k.Origin, k.Rule, k.Fields, &examples, k.Message)
		}
	}
}

func rows(ts *testscript.TestScript, _ bool, args []string) {
	for _, count := range args {
		runSQL(ts, false, []string{"CREATE OR REPLACE TABLE t AS SELECT n AS id, n AS v FROM range(" + count + ") AS r(n)"})
		_ = ts.Exec("assay", "scan", "./data", "--checks", "checks.yaml") // the script judges what is printed
	}
}

func wellFormed(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile("stdout")
	if args[0] == "json" {
		ts.Check(json.Unmarshal([]byte(text), new(any)))
		return
	}
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return
		} else {
			ts.Check(err)
		}
	}
}

func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("standard output has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func nowhere(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(filepath.WalkDir(ts.Getenv("ASSAY_HOME"), func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(ts.ReadFile(path), args[0]) {
			return fmt.Errorf("%s holds %q", path, args[0])
		}
		return err
	}))
}
