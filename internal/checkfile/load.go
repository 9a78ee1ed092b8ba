package checkfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
)

// Load reads checks files. A folder stands for every .yaml and .yml file under it that is not hidden.
// The error lists the mistakes of all files.
func Load(paths ...string) ([]File, error) {
	paths, err := Find(paths...)
	if err != nil {
		return nil, err
	}
	var files []File
	var mistakes []error
	owners := map[string]string{}
	for _, path := range paths {
		file, err := readFile(path)
		if other, taken := owners[file.ID]; err == nil && taken {
			err = problem.New(problem.Invalid,
				"%s and %s both have the id %q, so each would archive the other's checks", other, path, file.ID).
				WithCure("give one of them another `id:`")
		}
		if err != nil {
			mistakes = append(mistakes, err)
			continue
		}
		owners[file.ID] = path
		files = append(files, file)
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	return files, nil
}

func readFile(path string) (File, error) {
	data, err := yamldoc.Read(path)
	if err != nil {
		return File{}, err
	}
	return Parse(path, data)
}

// Find replaces each folder in paths by the YAML files under it, and lists no file twice.
func Find(paths ...string) ([]string, error) {
	var found []string
	seen := map[string]bool{}
	for _, path := range paths {
		files := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if files, err = yamlFiles(path); err != nil {
				return nil, err
			}
		}
		for _, file := range files {
			if absolute, err := filepath.Abs(file); err != nil || !seen[absolute] {
				seen[absolute] = true
				found = append(found, file)
			}
		}
	}
	return found, nil
}

func yamlFiles(folder string) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))):
			files = append(files, filepath.Join(folder, path))
		}
		return nil
	})
	if err != nil {
		return nil, problem.New(problem.Unreadable, "list %s: %w", folder, err).
			WithCure("check the folder's permissions")
	}
	if len(files) == 0 {
		return nil, problem.New(problem.NotFound, "the folder %s holds no .yaml or .yml file", folder).
			WithCure("check the path")
	}
	return files, nil
}
