package sqlsource

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
)

// Kind is one kind of SQL source.
type Kind struct {
	// About has the connector's descriptive fields and settings. Connector adds its functions.
	About source.Connector
	Form  Form
	// Variables names the environment variables that give secret settings which have no value.
	Variables map[string]string
	// Engine prepares to connect. The settings are complete, and Env's limits are set.
	Engine func(settings source.Settings, env source.Env) (Engine, error)
}

// Connector makes the connector of this kind.
func (k Kind) Connector() source.Connector {
	c := k.About
	c.Parse = func(target string) (source.Settings, error) { return k.Form.parse(k.About, target) }
	c.Describe = func(settings source.Settings) string { return k.Form.describe(k.About, settings) }
	c.Open = k.open
	return c
}

func (k Kind) open(ctx context.Context, settings source.Settings, env source.Env) (source.Source, error) {
	settings, err := k.Form.complete(k.About, settings)
	if err != nil {
		return nil, err
	}
	if err := k.findSecrets(settings); err != nil {
		return nil, err
	}
	env = WithDefaults(env)
	engine, err := k.Engine(settings, env)
	if err != nil {
		return nil, err
	}
	return Open(ctx, engine, env, k.Form.describe(k.About, settings), SchemaList(settings))
}

// Open connects to an engine. The name stands for it in messages, and the schemas are those of its settings.
func Open(ctx context.Context, engine Engine, env source.Env, name string, schemas []string) (source.Source, error) {
	opened := &database{engine: engine, env: WithDefaults(env), name: name, schemas: schemas}
	first := &session{database: opened}
	err := first.attach(ctx)
	if err == nil && engine.Adapt != nil {
		err = engine.Adapt(ctx, first, &opened.engine)
	}
	first.Close()
	if err != nil {
		opened.Close()
		return nil, err
	}
	if engine.Meter != nil {
		return metered{opened, engine.Meter}, nil
	}
	return opened, nil
}

type metered struct {
	source.Source
	source.Metered
}

// findSecrets fills each secret that has no value from the file that its setting NAME_file names, or else from
// its environment variable.
func (k Kind) findSecrets(settings source.Settings) error {
	for _, setting := range k.About.Settings {
		switch name := setting.Name; {
		case !setting.Secret || settings[name] != "":
		case settings[name+"_file"] != "":
			text, err := ReadSettingFile(settings, name+"_file")
			if err != nil {
				return err
			}
			settings[name] = strings.TrimRight(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n")
		default:
			settings[name] = os.Getenv(k.Variables[name])
		}
	}
	return nil
}

// ReadSettingFile reads the file that the named setting points to.
func ReadSettingFile(settings source.Settings, name string) ([]byte, error) {
	content, err := os.ReadFile(settings[name])
	if err != nil {
		return nil, problem.New(problem.Invalid, "read the %s: %w", name, err).
			WithCure("give the path of a file that Assay may read")
	}
	return content, nil
}

// SchemaList splits the setting "schema" into its names.
func SchemaList(settings source.Settings) []string {
	var names []string
	for name := range strings.SplitSeq(settings["schema"], ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// ServerSettings are the settings that every server has, followed by an engine's own.
func ServerSettings(defaultPort string, own ...[]source.Setting) []source.Setting {
	return append([]source.Setting{
		{Name: "host", Hint: "the server's name or address", Required: true},
		{Name: "port", Hint: "the server's port", Default: defaultPort},
		{Name: "user", Hint: "the account to sign in as"},
		{Name: "schema", Hint: "the schemas to list, joined by commas; bare table names are in the first"},
	}, slices.Concat(own...)...)
}

// Secret is a secret setting, and the setting that names a file to read it from.
func Secret(name, hint string) []source.Setting {
	return []source.Setting{
		{Name: name, Hint: hint, Secret: true},
		{Name: name + "_file", Hint: "a file that holds the " + name + ", read at each run"},
	}
}

// Password is the Secret that a URL gives after the user.
func Password() []source.Setting { return Secret("password", "the account's password") }

// Unusable is the problem of settings that a driver refuses.
func Unusable(err error) error {
	return problem.New(problem.Invalid, "the settings cannot be used: %w", err).
		WithCure("check the URL's parameters; assay connectors lists them")
}
