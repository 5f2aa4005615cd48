package server

import (
	"context"
	"errors"
	"time"

	"go.lsp.dev/jsonrpc2"

	"agentls/internal/base/problem"
	"agentls/server/api"
	"agentls/session/policy"
	"agentls/session/state"
	"agentls/session/terminals"
)

// hostPatience is how long a host may take over an action, none of which waits for a person.
const hostPatience = 15 * time.Second

func terminalMethods() []method {
	return []method{
		serve(api.TerminalRegister, func(_ context.Context, c *connection, p api.RegisterParams) (api.Null, error) {
			p.Cwd = c.resolve(p.Cwd)
			return nil, c.sessions.Terminals.Register(c.client, terminals.Registration(p))
		}),
		notified(api.TerminalCommandStarted, func(c *connection, p api.CommandStartedParams) error {
			return c.sessions.Terminals.CommandStarted(c.client, p.TerminalID, p.Command)
		}),
		notified(api.TerminalCommandFinished, func(c *connection, p api.CommandFinishedParams) error {
			return c.sessions.Terminals.CommandFinished(c.client, terminals.Finished(p))
		}),
		notified(api.TerminalFocused, func(c *connection, p api.TerminalParams) error {
			return c.sessions.Terminals.Focus(c.client, p.TerminalID)
		}),
		notified(api.TerminalClosed, func(c *connection, p api.TerminalParams) error {
			return c.sessions.Terminals.Close(c.client, p.TerminalID)
		}),

		serve(api.TermList, listTerminals).openToAgents(),
		inWindow(api.TermRead, readTerminal),
		inWindow(api.TermSend, sendToTerminal),
		inWindow(api.TermOpen, openTerminal),
		inWindow(api.TermDelegate, delegate),
		inWindow(api.TermEvents, terminalEvents),
		inWindow(api.TermFocus, focusTerminal),
		inWindow(api.TermClose, closeTerminal),
		serve(api.TermBind, bindTerminal),
		serve(api.AgentReport, func(_ context.Context, c *connection, p state.Report) (api.Null, error) {
			return nil, c.sessions.Terminals.Report(c.client, p)
		}),
	}
}

// notified makes a notification of ours. Sent as a request, it is answered with null.
func notified[P any](name api.Notification[P], handler func(*connection, P) error) method {
	return serve(api.Request[P, api.Null](name), func(_ context.Context, c *connection, params P) (api.Null, error) {
		return nil, handler(c, params)
	})
}

// inWindow makes a method for scripts, which may wait for a card.
// A process that an agent started may call it too, since it always gets that card.
func inWindow[P interface{ Target() api.Aim }, R any](
	name api.Request[P, R], handler func(context.Context, *terminals.Window, P) (R, error),
) method {
	return serve(name, func(ctx context.Context, c *connection, params P) (result R, err error) {
		w, err := c.sessions.Terminals.ForScript(c.client, params.Target().ID, params.Target().Pid)
		if err != nil {
			return result, err
		}
		jsonrpc2.Async(ctx)
		result, err = handler(ctx, w, params)
		return result, asForbidden(err)
	}).openToAgents()
}

func asForbidden(err error) error {
	if errors.Is(err, policy.ErrDenied) {
		return problem.Forbidden.Errorf("%v", err)
	}
	return err
}

func listTerminals(ctx context.Context, c *connection, p api.Aim) (api.TermListResult, error) {
	jsonrpc2.Async(ctx)
	listed, err := c.sessions.Terminals.ListAll(ctx, c.client, p.Pid)
	return api.TermListResult{Terminals: listed}, asForbidden(err)
}

func bindTerminal(ctx context.Context, c *connection, p api.TermBindParams) (api.Null, error) {
	w, err := c.sessions.Terminals.ForScript(c.client, p.ID, p.Pid)
	if err != nil {
		return nil, err
	}
	return nil, w.Bind(ctx, p.SessionID)
}

func focusTerminal(ctx context.Context, w *terminals.Window, _ api.Aim) (api.Null, error) {
	return nil, w.Focus(ctx)
}

func closeTerminal(ctx context.Context, w *terminals.Window, _ api.Aim) (api.Null, error) {
	return nil, w.Close(ctx)
}

func readTerminal(ctx context.Context, w *terminals.Window, _ api.Aim) (api.ScreenResult, error) {
	text, err := w.Read(ctx, "")
	return api.ScreenResult{Text: text}, err
}

func sendToTerminal(ctx context.Context, w *terminals.Window, p api.TermSendParams) (api.TermSendResult, error) {
	const summary = "A script's command for your terminal"
	typed, err := w.Propose(ctx, terminals.Proposal{Summary: summary, Command: p.Text, InsertOnly: !p.Run})
	return api.TermSendResult(typed), err
}

func openTerminal(ctx context.Context, w *terminals.Window, p api.TermOpenParams) (api.TermOpenResult, error) {
	opened, err := w.Open(ctx, p.Text, p.Place, p.Text)
	return api.TermOpenResult(opened), err
}

func delegate(ctx context.Context, w *terminals.Window, p api.TermOpenParams) (api.TermOpenResult, error) {
	opened, err := w.Delegate(ctx, "", p.Text, p.Place)
	return api.TermOpenResult(opened), err
}

func terminalEvents(ctx context.Context, w *terminals.Window, p api.TermEventsParams) (api.TermEventsResult, error) {
	terminal, events, err := w.Events(ctx, p.After)
	return api.TermEventsResult{Terminal: terminal, Events: events}, err
}
