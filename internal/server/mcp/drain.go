package mcp

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainTimeout is longer than a call waits for a scan.
const drainTimeout = time.Minute

// drainingTransport holds back the end of the input until its calls are answered. The SDK would cancel them, so a
// script that pipes its calls in would get no answers.
type drainingTransport struct{ sdk.Transport }

func (t drainingTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &drainingConn{Connection: conn, pending: map[jsonrpc.ID]bool{}, changed: make(chan struct{}, 1)}, nil
}

type drainingConn struct {
	sdk.Connection
	mu      sync.Mutex
	pending map[jsonrpc.ID]bool
	// changed wakes drain when pending has shrunk.
	changed chan struct{}
}

func (c *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if err != nil {
		c.drain(ctx)
		return nil, err
	}
	if request, isRequest := message.(*jsonrpc.Request); isRequest && request.IsCall() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pending[request.ID] = true
	}
	return message, nil
}

func (c *drainingConn) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, isResponse := message.(*jsonrpc.Response); isResponse {
		c.forget(func(id jsonrpc.ID) bool { return id == response.ID || err != nil })
	}
	return err
}

func (c *drainingConn) Close() error {
	c.forget(func(jsonrpc.ID) bool { return true })
	return c.Connection.Close()
}

// forget stops waiting for some calls.
func (c *drainingConn) forget(isOver func(jsonrpc.ID) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.pending, func(id jsonrpc.ID, _ bool) bool { return isOver(id) })
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *drainingConn) hasPending() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending) > 0
}

func (c *drainingConn) drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	for c.hasPending() && ctx.Err() == nil {
		select {
		case <-c.changed:
		case <-ctx.Done():
		}
	}
}
