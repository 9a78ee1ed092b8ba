package importer

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
)

const projectFile = "dbt_project.yml"

// dbtProject is what dbt_project.yml and the files beside it say of a project's resources. The methods take a nil
// project as one that says nothing.
type dbtProject struct {
	dir  string // absolute
	root *yamldoc.Node
	// files gives the file of each model, seed and snapshot, by its name.
	files map[string]string
}

// projectOf finds the project that a folder is in, as dbt does: by looking upwards.
func (t *translator) projectOf(dir string) (*dbtProject, error) {
	dir = absolute(dir)
	if project, known := t.projects[dir]; known {
		return project, nil
	}
	var project *dbtProject
	_, err := os.Stat(filepath.Join(dir, projectFile))
	if err == nil {
		project, err = readProject(dir)
	} else if err = nil; filepath.Dir(dir) != dir {
		project, err = t.projectOf(filepath.Dir(dir))
	}
	if err == nil {
		t.projects[dir] = project
	}
	return project, err
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func readProject(dir string) (*dbtProject, error) {
	root, err := parseFile(filepath.Join(dir, projectFile))
	if err != nil {
		return nil, err
	}
	p := &dbtProject{dir: dir, root: root, files: map[string]string{}}
	for _, folder := range p.folders("model", "seed", "snapshot") {
		files, err := filesUnder(folder, ".sql", ".py", ".csv")
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			p.files[strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))] = file
		}
	}
	return p, nil
}

// filesUnder lists the files with one of some extensions. A path that is no folder has none.
func filesUnder(folder string, extensions ...string) ([]string, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, nil
	}
	var files []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
			files = append(files, filepath.Join(folder, path))
		}
		return nil
	})
	if err != nil {
		return nil, problem.New(problem.Unreadable, "list %s: %w", folder, err).
			WithCure("check the folder's permissions")
	}
	return files, nil
}

// folders gives where the project keeps some kinds of resource, such as "model" and "test".
func (p *dbtProject) folders(kinds ...string) []string {
	var folders []string
	for _, kind := range kinds {
		named := p.root.Get(kind + "-paths").Strings()
		if len(named) == 0 {
			named = []string{kind + "s"}
		}
		for _, name := range named {
			folders = append(folders, filepath.Join(p.dir, name))
		}
	}
	return folders
}

// foldersTo gives the folders that lead from one of some roots to a file. It fails if the file is under none.
func foldersTo(file string, roots []string) ([]string, bool) {
	for _, root := range roots {
		if relative, err := filepath.Rel(root, absolute(file)); err == nil && filepath.IsLocal(relative) {
			parts := strings.Split(relative, string(filepath.Separator))
			return parts[:len(parts)-1], true
		}
	}
	return nil, false
}

// holdsNoTests reports whether a file is one of those that set a project up.
func (p *dbtProject) holdsNoTests(path string) bool {
	setup := []string{"packages.yml", "dependencies.yml", "package-lock.yml", "profiles.yml", "selectors.yml"}
	return p != nil && filepath.Dir(absolute(path)) == p.dir && slices.Contains(setup, filepath.Base(path))
}

// config is a resource's settings, from the most specific place to the least.
type config []*yamldoc.Node

// get gives the setting that wins, or nil.
func (c config) get(key string) *yamldoc.Node {
	for _, settings := range c {
		for _, spelled := range []string{"+" + key, key} {
			if value := settings.Get(spelled); value.IsScalar() { // a map is a folder of that name
				return value
			}
		}
	}
	return nil
}

// configOf gives what a section of the project file sets for a resource, which is described in the given file.
// Its names are those below its folder: a model's own, or a source's and its table's.
func (p *dbtProject) configOf(section, file string, names ...string) config {
	if p == nil {
		return nil
	}
	folders, _ := foldersTo(file, p.folders("model", "seed", "snapshot"))
	node := p.root.Get(section)
	found := config{node}
	for _, name := range slices.Concat([]string{p.root.Get("name").String()}, folders, names) {
		node = node.Get(name)
		found = append(found, node)
	}
	slices.Reverse(found)
	return found
}

// fileOf gives the file that defines a model, seed or snapshot, or "".
func (p *dbtProject) fileOf(name string) string {
	if p == nil {
		return ""
	}
	return p.files[name]
}

type jinjaGrammar struct{ comment, call, argument *regexp.Regexp }

var jinja = sync.OnceValue(func() jinjaGrammar {
	return jinjaGrammar{
		comment:  regexp.MustCompile(`(?s)\{#.*?#\}`),
		call:     regexp.MustCompile(`(?s)\{\{-?\s*config\s*(\(.*?\))\s*-?\}\}`),
		argument: regexp.MustCompile(`[(,]\s*(enabled|materialized|alias|schema)\s*=\s*(?:'([^']*)'|"([^"]*)"|([^,)\s]+))`),
	}
})

// inlineConfig reads the settings of a model's own {{ config(...) }}. One that is no constant is given as a template.
func inlineConfig(file string) *yamldoc.Node {
	settings := &yamldoc.Node{Kind: yamldoc.Map}
	if filepath.Ext(file) != ".sql" {
		return settings
	}
	text, _ := os.ReadFile(file) // what cannot be read sets nothing, and the scan names a table that is missing
	for _, call := range jinja().call.FindAllStringSubmatch(jinja().comment.ReplaceAllString(string(text), ""), -1) {
		for _, match := range jinja().argument.FindAllStringSubmatch(call[1], -1) {
			value := match[2] + match[3] + match[4]
			if match[4] != "" && !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") {
				value = "{{ " + value + " }}"
			}
			settings.Entries = append(settings.Entries, yamldoc.Entry{
				Key: match[1], Value: &yamldoc.Node{Kind: yamldoc.Text, Text: value},
			})
		}
	}
	return settings
}

// listSingularTests lists the tests that are SQL files, under the folders that are imported.
func (t *translator) listSingularTests(paths []string) error {
	listed := map[string]bool{}
	for _, path := range paths {
		files, err := filesUnder(path, ".sql")
		if err != nil {
			return err
		}
		for _, file := range files {
			if t.isSingularTest(file, path) && !listed[absolute(file)] {
				t.path, listed[absolute(file)] = file, true
				name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
				t.leave(0, "singular test "+name, "only dbt knows its tables' names; import target/manifest.json")
			}
		}
	}
	return nil
}

func (t *translator) isSingularTest(file, imported string) bool {
	if project, _ := t.projectOf(filepath.Dir(file)); project != nil { // a project file that cannot be read is listed
		folders, isTest := foldersTo(file, project.folders("test"))
		return isTest && (len(folders) == 0 || folders[0] != "generic" && folders[0] != "fixtures")
	}
	folders, _ := foldersTo(file, []string{filepath.Dir(absolute(imported))})
	return len(t.dbtTables) > 0 && slices.Contains(folders, "tests") && !slices.Contains(folders, "generic")
}
