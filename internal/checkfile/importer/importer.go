// Package importer translates the checks of dbt, Soda and the Open Data Contract Standard into a checks file.
// Whatever it cannot translate, or translates with another meaning, it lists.
package importer

import (
	"errors"
	"fmt"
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
	t := &translator{places: map[string]int{}, relations: map[string]string{}}
	for _, path := range files {
		t.path = path
		if err := t.file(); err == nil {
			t.Sources = append(t.Sources, path)
		} else if slices.Contains(paths, path) {
			return Result{}, err
		} else {
			t.Left = append(t.Left, Remark{At: checkfile.Position{File: path}, What: "the whole file", Why: err.Error()})
		}
	}
	if len(t.Sources) == 0 {
		return Result{}, problem.New(problem.Invalid, "%s holds no file of dbt, Soda or ODCS", strings.Join(paths, ", ")).WithCure("check the path")
	}
	t.resolveDBTRefs()
	return t.Result, nil
}

type translator struct {
	Result
	path   string
	places map[string]int // of containers in File
	// relations gives the container of each dbt model and source table. Any file may define the one that a ref names.
	relations map[string]string
	dbtRefs   []*rule.Ref
}

func (t *translator) file() error {
	data, err := yamldoc.Read(t.path)
	if err != nil {
		return err
	}
	root, err := yamldoc.Parse(t.path, data)
	switch {
	case err != nil:
		return err
	case root.Get("kind").String() == "DataContract":
		return t.odcs(root)
	case root.Get("dataset").IsScalar():
		t.sodaContract(root)
	case isSodaCL(root):
		t.sodaCL(root)
	case isDBT(root):
		t.dbt(root)
	default:
		return problem.New(problem.Invalid, "%s is not a file of dbt, Soda or ODCS", t.path).
			WithCure("give one that has `models:`, `sources:`, `checks for TABLE:`, `dataset:` or `kind: DataContract`")
	}
	return nil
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

// original is one check of another tool while it is being translated.
type original struct {
	line int
	what string
	args *arguments
	// common holds the name, tags, filter and severity of every check that comes of it.
	common      checkfile.Check
	differences []string
}

func (o *original) differs(how string) { o.differences = append(o.differences, how) }

// addTo puts the translation of an original on a container.
func (t *translator) addTo(container string, o *original, specs []rule.Spec, err error) {
	if checks := t.finish(o, specs, err); len(checks) > 0 {
		into := t.container(container)
		into.Checks = appendNew(into.Checks, checks)
	}
}

// finish makes checks of all of an original's specs, or lists the original and makes none.
func (t *translator) finish(o *original, specs []rule.Spec, err error) []checkfile.Check {
	if unused := o.args.unused(); err == nil && len(unused) > 0 {
		err = fmt.Errorf("nothing matches its setting %q", unused[0])
	}
	var checks []checkfile.Check
	for _, spec := range specs {
		check := o.common
		check.Spec = spec
		check.Spec.Filter, check.Spec.Severity = both(o.common.Spec.Filter, spec.Filter), o.common.Spec.Severity
		if err == nil {
			err = o.validate(&check.Spec)
		}
		checks = append(checks, check)
	}
	if err != nil {
		t.leave(o.line, o.what, err.Error())
		return nil
	}
	for _, how := range slices.Compact(o.differences) {
		t.Differences = append(t.Differences, Remark{At: checkfile.Position{File: t.path, Line: o.line}, What: o.what, Why: how})
	}
	return checks
}

// validate falls back on native SQL, which is how the other tools send every expression.
func (o *original) validate(spec *rule.Spec) error {
	if o.args.templated() {
		return errors.New("it holds a template or a variable")
	}
	err := rule.Validate(*spec)
	sql := strings.ToLower(spec.Filter + " " + spec.Expression)
	if err == nil || strings.TrimSpace(sql) == "" || strings.Contains(sql, "select") {
		return err
	}
	if spec.Native = true; rule.Validate(*spec) != nil {
		return err
	}
	o.differs("its SQL is not portable, so it is sent as written (native: true)")
	return nil
}

// appendNew adds the checks that the list lacks, each under a name of its own.
func appendNew(list, checks []checkfile.Check) []checkfile.Check {
	for _, check := range checks {
		if slices.ContainsFunc(list, func(other checkfile.Check) bool { return reflect.DeepEqual(other, check) }) {
			continue
		}
		name := check.Name
		for n := 2; name != "" && slices.ContainsFunc(list, func(other checkfile.Check) bool { return other.Name == check.Name }); n++ {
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
