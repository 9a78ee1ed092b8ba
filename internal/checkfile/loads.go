package checkfile

import (
	"strings"

	"github.com/assay-dq/assay/internal/checkfile/yamldoc"
	"github.com/assay-dq/assay/internal/quality/load"
	"go.yaml.in/yaml/v3"
)

func loadKeys() []key {
	return []key{
		{"by", "the time field or batch number that tells loads apart"},
		{"every", "the stretch of time that one load covers"},
		{"segments", "the fields whose values are judged apart; [] for none"},
		{"calendar", "the country whose public holidays are allowed for, such as US"},
		{"sensitivity", "how readily a load raises an alarm"},
	}
}

func (r *reader) loads(node *yamldoc.Node) load.Settings {
	if node.IsNull() {
		return load.Settings{}
	}
	if node.IsScalar() {
		word := strings.ToLower(node.String())
		if word != "off" && word != "false" && word != "no" && word != "on" && word != "true" {
			r.refuse(node.Line, "loads cannot be %q", node.String()).Cure =
				"write off, or keys such as {by: ordered_at, every: day}"
		}
		return load.Settings{Off: word != "on" && word != "true"}
	}
	r.known(node, "loads", names(loadKeys()))
	settings := load.Settings{
		By:          r.text(node.Get("by"), "by"),
		Every:       load.Period(r.choice(node.Get("every"), "every", load.Periods())),
		Segments:    r.texts(node.Get("segments"), "segments"),
		Calendar:    strings.ToUpper(r.text(node.Get("calendar"), "calendar")),
		Sensitivity: load.Sensitivity(r.choice(node.Get("sensitivity"), "sensitivity", load.Sensitivities())),
	}
	if segments := node.Get("segments"); !segments.IsNull() && settings.Segments == nil {
		settings.Segments = []string{}
	}
	if err := (load.Settings{Calendar: settings.Calendar, Segments: settings.Segments}).Validate(); err != nil {
		_ = r.refuse(node.Line, "%v", err) // the reader keeps it
	}
	return settings
}

func (o *object) loads(settings load.Settings) {
	switch {
	case settings.Off:
		o.add("loads", literal("off"))
	case !settings.IsZero():
		o.add("loads", flow(&yaml.Node{Kind: yaml.MappingNode, Content: jsonEntries(settings)}))
	}
}

func loadsShape() *shape {
	chosen := record(loadKeys(), map[string]*shape{
		"every": oneOf(load.Periods()), "segments": nameList(), "sensitivity": oneOf(load.Sensitivities()),
	})
	return &shape{AnyOf: []*shape{{Enum: []any{"off", false}}, chosen}}
}
