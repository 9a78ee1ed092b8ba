package clickhouse

import (
	"bufio"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
)

type transport struct {
	client                        *http.Client
	address                       url.URL
	user, password, tag, database string
	timeout                       time.Duration
}

func newTransport(settings source.Settings, env source.Env) (*transport, error) {
	tls, err := sqlsource.TLSConfig(settings)
	if err != nil {
		return nil, err
	}
	t := &transport{
		address: url.URL{Scheme: "http", Host: sqlsource.Address(settings), Path: "/"},
		user:    cmp.Or(settings["user"], "default"), password: settings["password"],
		tag: env.Tag, timeout: env.QueryTimeout,
		client: &http.Client{
			// The server closes an idle connection after three seconds in older versions.
			Transport: &http.Transport{
				Proxy: http.ProxyFromEnvironment, TLSClientConfig: tls, IdleConnTimeout: 2 * time.Second,
			},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	if sqlsource.UsesTLS(settings) {
		t.address.Scheme = "https"
	}
	if databases := sqlsource.SchemaList(settings); len(databases) > 0 {
		t.database = databases[0]
	}
	return t, nil
}

func (t *transport) Connect(ctx context.Context) (sqlsource.Conn, error) {
	c := &conn{transport: t, database: t.database}
	return c, c.negotiate(ctx)
}

func (t *transport) Close() error {
	t.client.CloseIdleConnections()
	return nil
}

// conn has no state on the server, and so no snapshot.
type conn struct {
	*transport
	database string
	settings url.Values
}

func (c *conn) post(ctx context.Context, query string) (*http.Response, error) {
	// Without the wait, an error could follow rows that were sent under the status 200.
	parameters := url.Values{"default_format": {"TabSeparated"}, "wait_end_of_query": {"1"}}
	maps.Copy(parameters, c.settings)
	if c.database != "" {
		parameters.Set("database", c.database)
	}
	address := c.address
	address.RawQuery = parameters.Encode()
	statement := strings.NewReader(sqlsource.Comment(c.tag) + query)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), statement)
	if err != nil {
		return nil, err
	}
	if c.password != "" || c.user != "default" {
		request.SetBasicAuth(c.user, c.password)
	}
	request.Header.Set("User-Agent", "assay")
	response, err := c.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // without the URL and all its settings
	}
	return response, err
}

func (c *conn) Query(ctx context.Context, query string, each func(cells []any) error) error {
	response, err := c.post(ctx, query)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.Header.Get(codeHeader) != "" {
		return refusalOf(response)
	}
	var cells []any
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadString('\n')
		switch {
		case errors.Is(err, io.EOF) && line == "":
			return nil
		case err != nil:
			return err
		}
		cells = cells[:0]
		for text := range strings.SplitSeq(line[:len(line)-1], "\t") {
			cells = append(cells, cell(text))
		}
		if err := each(cells); err != nil {
			return err
		}
	}
}

var escapes = strings.NewReplacer(
	`\\`, `\`, `\'`, "'", `\t`, "\t", `\n`, "\n", `\r`, "\r", `\b`, "\b", `\f`, "\f", `\0`, "\x00",
)

// cell reads a value of the format TabSeparated. A String can hold any bytes, and one that is no text is given in hex.
func cell(text string) any {
	if text == `\N` {
		return nil
	}
	if strings.Contains(text, `\`) {
		text = escapes.Replace(text)
	}
	if !utf8.ValidString(text) {
		return "0x" + strings.ToUpper(hex.EncodeToString([]byte(text)))
	}
	return text
}

func (*conn) Reset(context.Context) error { return nil }

func (*conn) Close() error { return nil }
