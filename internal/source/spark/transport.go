package spark

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"github.com/assay-dq/assay/internal/source"
	"github.com/assay-dq/assay/internal/source/sqlsource"
	"github.com/assay-dq/assay/internal/sql/dialect"
)

// transport speaks the protocol itself, since Spark's Go client holds a whole result in memory and cannot
// interrupt a query.
type transport struct {
	channel  *grpc.ClientConn
	settings source.Settings
	tag      string
}

func newTransport(settings source.Settings, env source.Env) (*transport, error) {
	security := insecure.NewCredentials()
	if sqlsource.UsesTLS(settings) {
		config, err := sqlsource.TLSConfig(settings)
		if err != nil {
			return nil, err
		}
		security = credentials.NewTLS(config)
	}
	channel, err := grpc.NewClient("passthrough:///"+sqlsource.Address(settings),
		grpc.WithTransportCredentials(security), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, sqlsource.Unusable(err)
	}
	return &transport{channel, settings, sqlsource.PlainTag(env.Tag)}, nil
}

func (t *transport) Close() error { return t.channel.Close() }

// conn is a Spark session.
type conn struct {
	*transport
	session string
}

func (t *transport) Connect(ctx context.Context) (sqlsource.Conn, error) {
	c := &conn{t, uuid.NewString()}
	var pairs []object
	for key, value := range map[string]string{
		"spark.sql.session.timeZone":                     "UTC",
		"spark.sql.ansi.enabled":                         "true",
		"spark.sql.timestampType":                        "TIMESTAMP_LTZ",
		"spark.sql.decimalOperations.allowPrecisionLoss": "false",
		"spark.sql.parser.escapedStringLiterals":         "false",
		"spark.sql.variable.substitute":                  "false",
		// Spark 4 would drop the fraction of 0.5 to compare it with a DECIMAL(38, 0).
		"spark.sql.legacy.decimal.retainFractionDigitsOnTruncate": "true",
		// The planner would copy a filter for each subset of the renamed columns that it names, which has no end
		// when many checks share a read of examples.
		"spark.sql.constraintPropagation.enabled": "false",
		// A table that lacks some of its files must not pass as if it were whole.
		"spark.sql.files.ignoreCorruptFiles": "false",
		"spark.sql.files.ignoreMissingFiles": "false",
	} {
		pairs = append(pairs, object{"key": key, "value": value})
	}
	if err := c.call(ctx, "Config", object{"operation": object{"set": object{"pairs": pairs}}}, nil); err != nil {
		return nil, err
	}
	if err := c.chooseDefaults(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *conn) chooseDefaults(ctx context.Context) error {
	noRows := func([]any) error { return nil }
	if catalog := c.settings["catalog"]; catalog != "" {
		if err := c.Query(ctx, "SET CATALOG "+dialect.Spark.Quote(catalog), noRows); err != nil {
			return err
		}
	}
	if schemas := sqlsource.SchemaList(c.settings); len(schemas) > 0 {
		// A listing reports a schema that does not exist, and names those that do.
		_ = c.Query(ctx, "USE SCHEMA "+dialect.Spark.Quote(schemas[0]), noRows)
	}
	return nil
}

// call sends one request of the session, and hands each response to read, which may be nil.
func (c *conn) call(ctx context.Context, method string, fields object, read func(message) error) error {
	fields["session_id"], fields["client_type"] = c.session, c.tag
	fields["user_context"] = object{"user_id": cmp.Or(c.settings["user"], "assay")}
	request, err := build(method+"Request", fields)
	if err != nil {
		return err
	}
	if token := c.settings["token"]; token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	// A server that knew the deadline could meet it first, and its answer would hide the cause.
	open, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	fullMethod := "/spark.connect.SparkConnectService/" + method
	stream, err := c.channel.NewStream(open, &grpc.StreamDesc{ServerStreams: true}, fullMethod)
	if err != nil {
		return err
	}
	_ = errors.Join(stream.SendMsg(request.Interface()), stream.CloseSend()) // receiving gives the cause of a failure
	for {
		response, err := build(method+"Response", nil)
		if err == nil {
			err = stream.RecvMsg(response.Interface())
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && read != nil {
			err = read(response)
		}
		if err != nil {
			return err
		}
	}
}

func planOf(query string) object { return object{"root": object{"sql": object{"query": query}}} }

func (c *conn) Query(ctx context.Context, query string, each func(cells []any) error) error {
	var stopped error
	request := object{"plan": planOf(sqlsource.Comment(c.tag) + query)}
	err := c.call(ctx, "ExecutePlan", request, func(response message) error {
		if batch := response.at("arrow_batch", "data").Bytes(); len(batch) > 0 {
			stopped = readBatch(batch, each)
		}
		return stopped
	})
	if stopped != nil || ctx.Err() != nil {
		c.farewell("Interrupt", object{"interrupt_type": "INTERRUPT_TYPE_ALL"})
	}
	return err
}

func (c *conn) Reset(context.Context) error { return nil }

func (c *conn) Close() error {
	c.farewell("ReleaseSession", object{})
	return nil
}

// farewell sends a request whose failure changes nothing: the server ends what an absent client has left.
func (c *conn) farewell(method string, fields object) {
	ctx, cancel := context.WithTimeout(context.Background(), sqlsource.FarewellLimit)
	defer cancel()
	_ = c.call(ctx, method, fields, nil)
}
