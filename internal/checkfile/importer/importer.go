// Package importer translates the checks of dbt, Soda and the Open Data Contract Standard into a checks file.
// Whatever it cannot translate, or translates with another meaning, it lists.
package importer

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/rule"
)

// Result is what an import made.
type Result struct {
	File checkfile.File
	// Sources are the files that were translated.
	Sources []string
	// Left lists what has no check, and Differences the checks whose meaning is not quite the original's.
	Left        []Remark
	Differences []Remark
}

// Remark is about one thing in an imported file.
type Remark struct {
	At   checkfile.Position
	What string
	Why  string
}

func (r Remark) String() string { return fmt.Sprintf("%s: %s: %s", r.At, r.What, r.Why) }

// Checks counts the checks that were made.
func (r Result) Checks() int {
	count := 0
	for _, container := range r.File.Containers {
		count += len(container.Checks)
	}
	for _, template := range r.File.Templates {
		count += len(template.Checks)
	}
	return count
}

// Import translates files, and the YAML files under folders. Each file's format is known by its keys.
func Import(paths ...string) (Result, error) {
	files, err := checkfile.Find(paths...)
	if err != nil {
		return Result{}, err
	}
	t := &translator{
		places: map[string]int{}, differing: map[Remark]bool{}, relations: map[string]relation{},
		projects: map[string]*dbtProject{},
	}
	for _, path := range files {
		t.path = path
		if err := t.file(slices.Contains(paths, path)); err != nil && slices.Contains(paths, path) {
			return Result{}, err
		} else if err != nil {
			t.leave(0, "the whole file", err.Error())
		}
	}
	if len(t.Sources) == 0 {
		return Result{}, problem.New(problem.Invalid, "%s holds no file of dbt, Soda or ODCS",
			strings.Join(paths, ", ")).WithCure("check the path")
	}
	t.translateDBT()
	if err := t.listSingularTests(paths); err != nil {
		return Result{}, err
	}
	return t.Result, nil
}

type translator struct {
	Result
	path   string
	places map[string]int // of containers in File
	// differing holds the remarks in Differences.
	differing map[Remark]bool

	// dbtTables wait until all files are read, since any file may define the relation that a ref names.
	dbtTables []*dbtTable
	relations map[string]relation
	// projects gives the dbt project that each folder is in, or nil.
	projects map[string]*dbtProject
}

// file reads the file at t.path, which was either named or found in a folder.
func (t *translator) file(named bool) error {
	if isManifest, err := t.readManifest(); isManifest {
		return err
	}
	project, err := t.projectOf(filepath.Dir(t.path))
	if err != nil {
		return err
	}
	if !named && project.holdsNoTests(t.path) {
		return nil
	}
	root, err := parseFile(t.path)
	switch {
	case err != nil:
	case root.Get("kind").String() == "DataContract":
		err = t.odcs(root)
	case root.Get("dataset").IsScalar():
		t.sodaContract(root)
	case isSodaCL(root):
		t.sodaCL(root)
	case filepath.Base(t.path) == projectFile: // projectOf has read it
	case isDBT(root):
		t.dbt(root, project)
	default:
		err = problem.New(problem.Invalid, "%s is not a file of dbt, Soda or ODCS", t.path).
			WithCure("give dbt's manifest.json, or a file that has `models:`, `sources:`, " +
				"`checks for TABLE:`, `dataset:` or `kind: DataContract`")
	}
	if err == nil {
		t.Sources = append(t.Sources, t.path)
	}
	return err
}

func parseFile(path string) (*yamldoc.Node, error) {
	data, err := yamldoc.Read(path)
	if err != nil {
		return nil, err
	}
	return yamldoc.Parse(path, data)
}

func (t *translator) container(name string) *checkfile.Container {
	if _, found := t.places[name]; !found {
		t.places[name] = len(t.File.Containers)
		t.File.Containers = append(t.File.Containers, checkfile.Container{Name: name})
	}
	return &t.File.Containers[t.places[name]]
}

func (t *translator) leave(line int, what, why string) {
	t.Left = append(t.Left, Remark{At: checkfile.Position{File: t.path, Line: line}, What: what, Why: why})
}

func (t *translator) differ(line int, what, how string) {
	// Two levels of one original often differ in the same way.
	remark := Remark{At: checkfile.Position{File: t.path, Line: line}, What: what, Why: how}
	if !t.differing[remark] {
		t.Differences, t.differing[remark] = append(t.Differences, remark), true
	}
}

// original is one check of another tool while it is being translated.
type original struct {
	line int
	what string
	args *arguments
	// common holds the name, tags, filter and severity of every check that comes of it.
	common      checkfile.Check
	differences []string
	// quotesName means that the translation's SQL has a name in quotes, which not every engine reads as a name.
	quotesName bool
	// levels is set for a dbt test.
	levels dbtLevels
}

func (o *original) differs(how string) {
	if !slices.Contains(o.differences, how) {
		o.differences = append(o.differences, how)
	}
}

// addTo puts the translation of an original on a container.
func (t *translator) addTo(container string, o *original, specs []rule.Spec, err error) {
	t.addTranslation(container, translation{original: o, specs: specs, err: err})
}

// finish makes checks of all of an original's specs, or lists the original and makes none.
func (t *translator) finish(o *original, specs []rule.Spec, err error) []checkfile.Check {
	checks, err := o.checks(specs, err)
	if err != nil {
		t.leave(o.line, o.what, err.Error())
		return nil
	}
	for _, how := range o.differences {
		t.differ(o.line, o.what, how)
	}
	return checks
}

// checks makes a check of each spec, unless one of them or a setting cannot be honoured.
func (o *original) checks(specs []rule.Spec, err error) (checks []checkfile.Check, _ error) {
	if unused := o.args.unused(); err == nil && len(unused) > 0 {
		err = fmt.Errorf("nothing matches its setting %q", unused[0])
	}
	for _, spec := range specs {
		check := o.common
		check.Spec = spec
		check.Spec.Filter, check.Spec.Severity = both(o.common.Spec.Filter, spec.Filter), o.common.Spec.Severity
		if err == nil {
			err = o.validate(&check.Spec)
		}
		checks = append(checks, check)
	}
	return checks, err
}

// appendNew adds the checks that the list lacks, each under a name of its own.
func appendNew(list, checks []checkfile.Check) []checkfile.Check {
	for _, check := range checks {
		if slices.ContainsFunc(list, func(other checkfile.Check) bool { return reflect.DeepEqual(other, check) }) {
			continue
		}
		name := check.Name
		hasSameName := func(other checkfile.Check) bool { return other.Name == check.Name }
		for n := 2; name != "" && slices.ContainsFunc(list, hasSameName); n++ {
			check.Name = name + "_" + strconv.Itoa(n)
		}
		list = append(list, check)
	}
	return list
}

func both(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return "(" + a + ") AND (" + b + ")"
}

var errNoMatch = errors.New("no rule matches it")

func one(spec rule.Spec) ([]rule.Spec, error) { return []rule.Spec{spec}, nil }
