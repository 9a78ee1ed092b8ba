package sqlsource

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-dq/assay/internal/base/problem"
	"github.com/assay-dq/assay/internal/source"
)

// Form says how a connector's URLs are laid out. Every other setting is a query parameter.
type Form struct {
	// Host names the setting that the URL's host stands for, where that is no server. Optional.
	Host string
	// Path names the settings that the parts of the path stand for.
	Path []string
	// Identity names the parameters that, like the user, host, port and path, tell one datastore from another.
	Identity []string
	// Fill adds the settings that the engine's own conventions imply. Optional.
	Fill func(source.Settings) (source.Settings, error)
}

func (f Form) parse(c source.Connector, target string) (source.Settings, error) {
	address, err := url.Parse(strings.TrimSpace(target))
	// The parser's own message would repeat the password.
	if err != nil || address.Opaque != "" || hasStrayCredentials(target) {
		return nil, problem.New(problem.Invalid, "%q is not a valid URL", source.Redact(target)).
			WithCure("write it like %s, and percent-encode any of @ : / ? # %% in the password (@ is %%40)", c.Example)
	}
	settings := source.Settings{
		cmp.Or(f.Host, "host"): strings.ToLower(address.Hostname()),
		"port":                 address.Port(),
		"user":                 address.User.Username(),
	}
	settings["password"], _ = address.User.Password()
	path := strings.FieldsFunc(address.EscapedPath(), func(r rune) bool { return r == '/' })
	if len(path) > len(f.Path) {
		return nil, problem.New(problem.Invalid, "the path of %q has too many parts", source.Redact(target)).
			WithCure("write it like %s, and pick tables with --table", c.Example)
	}
	for i, part := range path {
		settings[f.Path[i]], _ = url.PathUnescape(part) // the parser has checked the escapes
	}
	// A plus sign stands for itself, as it does for the engines' own clients.
	parameters, err := url.ParseQuery(strings.ReplaceAll(address.RawQuery, "+", "%2B"))
	if err != nil {
		return nil, problem.New(problem.Invalid, "the parameters of %q cannot be read", source.Redact(target)).
			WithCure("join them with &, and percent-encode any of %% ; & in their values")
	}
	for name, values := range parameters {
		if name = strings.ToLower(name); settings[name] != "" {
			return nil, problem.New(problem.Invalid, "%q gives the %s twice", source.Redact(target), name).
				WithCure("write it like %s", c.Example)
		}
		settings[name] = strings.Join(values, ",")
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	return f.complete(c, settings)
}

// hasStrayCredentials spots a password with a bare / ? or #, which ends the host early and would be shown.
func hasStrayCredentials(target string) bool {
	_, rest, _ := strings.Cut(target, "://")
	end := strings.IndexAny(rest, "/?#")
	if end < 0 {
		return false
	}
	beforeValues, _, _ := strings.Cut(rest[end:], "=")
	return strings.Contains(beforeValues, "@") || strings.Contains(rest, "#")
}

func (f Form) complete(c source.Connector, settings source.Settings) (source.Settings, error) {
	if f.Fill != nil {
		var err error
		if settings, err = f.Fill(settings); err != nil {
			return nil, err
		}
	}
	if port := settings["port"]; port != "" {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return nil, problem.New(problem.Invalid, "the port %q is not a number up to 65535", port).
				WithCure("write the target like %s", c.Example)
		}
	}
	return c.Complete(settings)
}

func (f Form) describe(c source.Connector, settings source.Settings) string {
	address := url.URL{Scheme: c.Schemes[0], Host: cmp.Or(settings[f.Host], Address(settings))}
	identity := append([]string{"schema"}, f.Identity...)
	if strings.ContainsAny(settings["host"], "/,") {
		address.Host, identity = "", append(identity, "host", "port")
	}
	if user := settings["user"]; user != "" {
		address.User = url.User(user)
	}
	path := ""
	for _, name := range f.Path {
		if settings[name] == "" {
			break
		}
		path += "/" + url.PathEscape(settings[name])
		identity = slices.DeleteFunc(identity, func(other string) bool { return other == name })
	}
	parameters := url.Values{}
	for _, name := range identity {
		if settings[name] != "" {
			parameters.Set(name, settings[name])
		}
	}
	return strings.TrimSuffix(address.String()+path+"?"+EncodeQuery(parameters), "?")
}

// EncodeQuery writes parameters so that a reader for which a plus sign is no space reads them alike.
func EncodeQuery(parameters url.Values) string {
	return strings.ReplaceAll(parameters.Encode(), "+", "%20")
}

// Address is the settings' host and port, ready to dial.
func Address(settings source.Settings) string {
	return strings.TrimSuffix(net.JoinHostPort(settings["host"], settings["port"]), ":")
}
