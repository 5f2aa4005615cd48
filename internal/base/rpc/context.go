package rpc

import (
	"context"
	"sync"

	"go.lsp.dev/jsonrpc2"
)

// Unpool returns a handler's context in a form that others may be derived from.
// jsonrpc2 recycles its own, and the goroutine that watches it for a derived one
// panics if it starts late. The handler must call release before it returns.
func Unpool(pooled context.Context) (ctx context.Context, release func()) {
	u := &unpooled{Context: jsonrpc2.DetachContext(pooled), pooled: pooled}
	return u, func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.pooled = u.Context
	}
}

// unpooled ends with the connection. It asks the pooled context for values, which
// jsonrpc2.Async needs, while that is still valid.
type unpooled struct {
	context.Context
	mu     sync.Mutex
	pooled context.Context
}

func (u *unpooled) Value(key any) any {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.pooled.Value(key)
}
