package server

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"

	"agentls/internal/base/problem"
	"agentls/internal/base/rpc"
	"agentls/server/api"
	"agentls/session"
)

// method is one row of the dispatch table.
type method struct {
	name   string
	handle func(ctx context.Context, c *connection, params []byte) (any, error)
	// forAgents admits a process that an agent started. Such a process may look, and not act.
	forAgents bool
}

func methodTable() map[string]method {
	table := map[string]method{}
	for _, m := range append(slices.Concat(editorMethods(), terminalMethods(), webMethods()),
		lsp(protocol.MethodInitialize, (*connection).initialize).openToAgents(),
		lsp(protocol.MethodShutdown, (*connection).shutdown).openToAgents(),
		lsp(protocol.MethodExit, (*connection).exit).openToAgents(),

		serve(api.SessionOpen, open).openToAgents(),
		serve(api.SessionNew, newSession),
		serve(api.SessionList, listSessions).openToAgents(),
		serve(api.SessionDetach, detach).openToAgents(),
		onSession(api.SessionAttach, attach).openToAgents(),
		onSession(api.SessionItems, pageItems).openToAgents(),
		onSession(api.SessionExport, export).openToAgents(),
		onSession(api.SessionExportMore, exportMore).openToAgents(),
		onSession(api.SessionConfigure, configure),
		onSession(api.SessionFork, fork),
		onSession(api.SessionUndo, undo),
		onSession(api.SessionRevert, revert),
		onSession(api.SessionDelete, deleteSession),

		onSession(api.ChatSend, send),
		onSession(api.ChatCancel, cancel),
		onSession(api.ChatTakeBack, takeBack),
		onSession(api.ChatComplete, complete),
		onSession(api.ChatHistory, promptHistory),
		onSession(api.DraftUpdate, updateDraft),
		onSession(api.ApprovalReview, review),
		onSession(api.ApprovalRespond, respond),
		onSession(api.ApprovalPreview, preview),
		onSession(api.TerminalRun, runShell),

		serve(api.TasksList, listTasks).openToAgents(),
		serve(api.TasksWatch, watchTasks).openToAgents(),
		serve(api.TasksStop, stopTask),
		serve(api.TasksLand, landTask),

		onSession(api.AttemptsList, listAttempts),
		onSession(api.AttemptsDiff, diffAttempt),

		serve(api.FolderList, listFolders),
		serve(api.FolderAgents, listAgents),
		serve(api.FolderTrust, trust),
		onSession(api.SetupOptions, setupOptions),
		onSession(api.SetupDialog, setupDialog),
		onSession(api.SetupChoose, chooseSetup),
	) {
		table[m.name] = m
	}
	return table
}

func (m method) openToAgents() method {
	m.forAgents = true
	return m
}

// lsp makes a method of LSP's own.
func lsp[P any](name string, handler func(*connection, context.Context, *P) (any, error)) method {
	return method{name: name, handle: func(ctx context.Context, c *connection, raw []byte) (any, error) {
		params := new(P)
		if len(raw) > 0 {
			if err := protocol.Unmarshal(raw, params); err != nil {
				return nil, invalidParams(err)
			}
		}
		return handler(c, ctx, params)
	}}
}

// serve makes a method of ours.
func serve[P, R any](name api.Request[P, R], handler func(context.Context, *connection, P) (R, error)) method {
	required := requiredFields(reflect.TypeFor[P]())
	return method{name: string(name), handle: func(ctx context.Context, c *connection, raw []byte) (any, error) {
		var params P
		if err := decodeParams(raw, required, &params); err != nil {
			return nil, err
		}
		cutLinks(&params)
		return handler(ctx, c, params)
	}}
}

// onSession makes a method whose params name a session, which is open while the handler runs.
func onSession[P, R any](
	name api.Request[P, R], handler func(context.Context, *connection, *session.Session, P) (R, error),
) method {
	return serve(name, func(ctx context.Context, c *connection, params P) (result R, err error) {
		s, err := c.sessions.Acquire(reflect.ValueOf(params).FieldByName("SessionID").String())
		if err != nil {
			return result, err
		}
		defer s.Release()
		return handler(ctx, c, s, params)
	})
}

func requiredFields(params reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(params) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && options != "omitzero" {
			names = append(names, name)
		}
	}
	return names
}

func decodeParams(raw []byte, required []string, params any) error {
	var members map[string]jsontext.Value
	if len(raw) > 0 {
		if rpc.Unmarshal(raw, &members) != nil {
			return problem.InvalidParams.Errorf("the params must be an object in which no name occurs twice")
		}
		if err := rpc.Unmarshal(raw, params); err != nil {
			return invalidParams(err)
		}
	}
	for _, name := range required {
		if value, given := members[name]; !given || value.Kind() == 'n' {
			return problem.InvalidParams.Errorf("the params lack %q", name)
		}
	}
	return nil
}

func invalidParams(err error) error {
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && mismatch.JSONPointer != "" {
		return problem.InvalidParams.Errorf("the param %s has the wrong type", mismatch.JSONPointer[1:])
	}
	return problem.InvalidParams.Errorf("wrong params: %v", err)
}
