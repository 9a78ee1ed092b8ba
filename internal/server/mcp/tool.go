package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay-dq/assay/internal/server/api"
	"github.com/assay-dq/assay/internal/store"
)

// What a tool does to its surroundings, which clients use to decide whether to ask a person first.
var (
	readsState  = sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	readsSource = sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(true)}
	startsWork  = sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)}
	stopsWork   = sdk.ToolAnnotations{DestructiveHint: new(true), IdempotentHint: true, OpenWorldHint: new(false)}
)

// add registers a tool. Its input schema is that of In, and its result is Out as JSON, cut to maxResultBytes.
func add[In, Out any](
	t tools, name string, effect sdk.ToolAnnotations, description string, run func(context.Context, In) (Out, error),
) {
	title := strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " ")
	tool := &sdk.Tool{
		Name: name, Title: title, Description: description, Annotations: &effect, InputSchema: inputSchema[In](),
	}
	handle := func(ctx context.Context, request *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, _ any, err error) {
		defer t.recoverPanic(name, &err)
		ctx, release := withinLifetime(ctx)
		defer release()
		// The SDK passes numbers through float64, which would round a large id or an exact bound in a check.
		if arguments := request.Params.Arguments; len(arguments) > 0 {
			if err := json.Unmarshal(arguments, &in); err != nil {
				return nil, nil, err
			}
		}
		out, err := run(ctx, in)
		if err != nil {
			return nil, nil, errors.New(inToolTerms.Replace(api.ProblemOf(ctx, err).Detail))
		}
		result, err := marshalBounded(out)
		return nil, result, err
	}
	sdk.AddTool(t.server, tool, handle)
}

// recoverPanic keeps one call from ending the process, since the SDK runs each in a goroutine of its own.
func (t tools) recoverPanic(tool string, err *error) {
	if cause := recover(); cause != nil {
		t.log.Error("tool panicked", "tool", tool, "cause", cause, "stack", string(debug.Stack()))
		*err = errors.New("this met an error that Assay did not expect; its log has the cause")
	}
}

// inToolTerms rewords the cures that name a command, which an agent may be unable to run.
var inToolTerms = strings.NewReplacer(
	"`assay datastore list`", "list_datastores",
	"`assay sync`, `assay scan` or `assay datastore add`", "run_scan",
	"`assay anomaly show ", "`get_anomaly ",
	"assay rules lists them", "list_rules lists them",
	"sync the datastore first", "call run_scan on the datastore first",
	"with --var ", "in vars, as ",
	"pass --var ", "give vars ",
)

// Limits on arguments.
const (
	defaultLimit   = 20
	maxLimit       = 200
	maxOffset      = 1_000_000_000
	maxSearchRunes = 200
)

// inputSchema describes In. The arguments that several tools share get their ranges here.
func inputSchema[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {Type: "object"}},
	})
	if err != nil {
		panic(fmt.Sprintf("%T has no JSON Schema: %v", *new(In), err))
	}
	for name, property := range schema.Properties {
		if len(property.Types) == 2 && property.Types[0] == "null" { // some models take only one type for an argument
			property.Type, property.Types = property.Types[1], nil
		}
		switch name {
		case "limit":
			property.Minimum, property.Maximum = new(1.0), new(float64(maxLimit))
		case "offset":
			property.Minimum, property.Maximum = new(0.0), new(float64(maxOffset))
		case "wait_seconds":
			property.Minimum, property.Maximum = new(0.0), new(maxWait.Seconds())
		case "search":
			property.MaxLength = new(maxSearchRunes)
		}
	}
	return schema
}

type paging struct {
	Offset int `json:"offset,omitempty" jsonschema:"How many items to skip"`
	Limit  int `json:"limit,omitempty" jsonschema:"The most items to give; 20 by default"`
}

func (p paging) page() store.Page {
	return store.Page{Offset: p.Offset, Limit: cmp.Or(p.Limit, defaultLimit)}
}

type searching struct {
	Search string `json:"search,omitempty" jsonschema:"Words that must all be found, in any letter case"`
}

type inDatastore struct {
	Datastore string `json:"datastore,omitempty" jsonschema:"Only in the datastore of this name"`
}

type containerRef struct {
	Datastore string `json:"datastore" jsonschema:"A datastore's name, from list_datastores"`
	Container string `json:"container" jsonschema:"A container's name, from list_containers"`
}
