package web

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/schema"
	"github.com/assay-dq/assay/internal/quality/load"
	"github.com/assay-dq/assay/internal/service/containers"
	"github.com/assay-dq/assay/internal/service/datastores"
	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/store"
)

// Each function here gives what is stored as the inputs of the form that edits it, for shownInputs and mergeForm.

func datastoreInputs(d datastores.Datastore) url.Values {
	o := d.Options
	return url.Values{
		"name": {d.Name}, "description": {d.Description}, "zone": {o.Zone}, "inferred": {string(o.InferredAs)},
		"schemas": textArea(o.Schemas), "include": textArea(o.Include), "exclude": textArea(o.Exclude),
		"connections": {itoa(o.Connections)}, "estimate": {itoa(o.EstimateAbove)},
		"query_timeout": {strconv.FormatFloat(o.QueryTimeoutSeconds, 'f', -1, 64)},
		"lock_timeout":  {strconv.FormatFloat(o.LockTimeoutSeconds, 'f', -1, 64)},
	}
}

// connectionInputs leaves out the secrets, which no page shows.
func connectionInputs(connector source.Connector, d datastores.Datastore) url.Values {
	inputs := url.Values{}
	for _, setting := range connector.Settings {
		if !setting.Secret {
			inputs.Set(settingInput(setting), d.Connection[setting.Name])
		}
	}
	return inputs
}

func containerInputs(c containers.ContainerDetail) url.Values {
	return url.Values{
		"description": {c.Description}, "identifier": {c.Identifier}, "lookback": {c.Lookback}, "key": c.Key,
	}
}

func fileInputs(settings schema.FileSettings) url.Values {
	s := showSettings(settings)
	return url.Values{
		"files": {string(s.Files)}, "encoding": {s.Encoding}, "separator": {s.Separator}, "records": {s.Records},
		"header_row": {s.headerRow}, "units_row": {s.unitsRow}, "footer_rows": {s.footerRows}, "trim": {s.trim},
		"date_order": {s.DateOrder}, "decimal_mark": {s.DecimalMark},
		"null_values": textArea(s.NullValues), "types": {typesText(s.Types)},
	}
}

func loadInputs(s load.Settings) url.Values {
	return url.Values{
		"judged": tickValues(!s.Off), "by": {s.By}, "every": {string(s.Every)}, "calendar": {s.Calendar},
		"sensitivity": {string(s.Sensitivity)}, "segments": s.Segments,
		"undivided": tickValues(s.Segments != nil && len(s.Segments) == 0),
	}
}

func tagInputs(tag store.Tag) url.Values {
	return url.Values{"name": {tag.Name}, "description": {tag.Description}, "color": {tag.Color}}
}

func oneInput(name, value string) url.Values { return url.Values{name: {value}} }

func textArea(lines []string) []string { return []string{strings.Join(lines, "\n")} }
