package server

import (
	"context"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"agentls/internal/base/problem"
	"agentls/internal/base/rpc"
	"agentls/server/api"
)

// The phases of LSP's life cycle.
const (
	phaseNew int32 = iota
	phaseServing
	phaseShutDown
	phaseAbandoned // The client sent exit without shutdown.
)

func (c *connection) checkPhase(method string) error {
	phase := c.phase.Load()
	switch {
	case method == protocol.MethodExit:
		return nil
	case phase == phaseNew && method != protocol.MethodInitialize:
		return problem.NotInitialized.Errorf("send initialize first")
	case phase == phaseServing && method == protocol.MethodInitialize:
		return problem.InvalidRequest.Errorf("initialize was sent already")
	case phase > phaseServing:
		return problem.InvalidRequest.Errorf("only exit may follow shutdown")
	}
	return nil
}

func (c *connection) initialize(_ context.Context, params *protocol.InitializeParams) (any, error) {
	folders, _ := params.WorkspaceFolders.Get()
	root := params.RootURI //nolint:staticcheck // Some editors send nothing else.
	if len(folders) > 0 && folders[0].URI.IsFile() {
		c.folder = folders[0].URI.FsPath()
	} else if root != nil && root.IsFile() {
		c.folder = root.FsPath()
	}
	if len(folders) == 0 && root != nil {
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	c.editor.ChangeFolders(protocol.WorkspaceFoldersChangeEvent{Added: folders})
	experimental, err := rpc.Marshal(api.Experimental{Agentls: &api.Capabilities{Version: api.Version}})
	if err != nil {
		return nil, err
	}
	capabilities := c.editor.Negotiate(params.Capabilities)
	capabilities.Experimental = experimental
	c.offerCompletion(params, &capabilities)
	theirs := ownCapabilities(params.Capabilities)
	c.client.Views = theirs.Views
	if theirs.Terminals && !c.peer.Browser {
		c.client.Host = host{c.rpc}
	}
	c.phase.Store(phaseServing)
	return &protocol.InitializeResult{
		ServerInfo:   protocol.ServerInfo{Name: "agentls", Version: protocol.NewOptional(c.version)},
		Capabilities: capabilities,
	}, nil
}

// ownCapabilities returns what a client can do of our protocol. A plain editor can do nothing.
func ownCapabilities(client protocol.ClientCapabilities) api.Capabilities {
	var ours api.Experimental
	if rpc.Unmarshal(client.Experimental, &ours) != nil || ours.Agentls == nil {
		return api.Capabilities{}
	}
	return *ours.Agentls
}

// initialized comes once the client has read the result of initialize. LSP allows no diagnostics before that.
func (c *connection) initialized(context.Context, *struct{}) (any, error) {
	c.actions.PublishFindings(c.folder)
	c.completions.Review()
	return nil, nil
}

func (c *connection) shutdown(context.Context, *struct{}) (any, error) {
	c.phase.Store(phaseShutDown)
	return nil, nil
}

func (c *connection) exit(context.Context, *struct{}) (any, error) {
	if c.phase.Load() != phaseShutDown {
		c.phase.Store(phaseAbandoned)
	}
	c.leave()
	return nil, nil
}

// cancellable adds $/cancelRequest. The protocol package's own handler would close
// the connection on a malformed one.
func cancellable(handler jsonrpc2.Handler) jsonrpc2.Handler {
	handler = protocol.CancelHandler(handler)
	return func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		ctx, release := rpc.Unpool(ctx)
		defer release()
		isCall := request.IsCall()
		result, err := handler(ctx, request)
		if !isCall {
			return nil, nil
		}
		return result, err
	}
}
