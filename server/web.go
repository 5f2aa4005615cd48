package server

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"agentls/internal/base/problem"
	"agentls/server/api"
)

func webMethods() []method {
	return []method{
		serve(api.WebLink, func(_ context.Context, c *connection, _ struct{}) (api.Link, error) {
			if err := c.sessions.Terminals.CheckOwnDoing(c.peer.Lineage, c.peer.Env); err != nil {
				return api.Link{}, err
			}
			return c.Page.Link(c.peer)
		}),
		serve(api.WebStatus, func(_ context.Context, c *connection, _ struct{}) (api.Web, error) {
			return c.Page.Status()
		}),
		serve(api.WebStop, func(_ context.Context, c *connection, _ struct{}) (api.Null, error) {
			return nil, c.Page.Stop()
		}),
		serve(api.WebRevoke, func(_ context.Context, c *connection, p api.RevokeParams) (api.Null, error) {
			return nil, c.Page.Revoke(p.DeviceIDs)
		}),
	}
}

// forBrowsers tells whether a browser may call a method. It works with sessions, but is no editor, has nothing to
// do with the person's terminals, and lets no other browser in.
func forBrowsers(method string) bool {
	area, _, _ := strings.Cut(method, "/")
	areas := []string{"session", "chat", "draft", "approval", "comment", "tasks", "attempts", "setup"}
	others := []string{
		protocol.MethodInitialize, protocol.MethodInitialized, protocol.MethodShutdown, protocol.MethodExit,
		string(api.TerminalRun), // It runs a command in the session's shell.
		string(api.FolderList), string(api.FolderAgents),
	}
	return slices.Contains(areas, area) || slices.Contains(others, method)
}

// checkBrowser refuses what a browser may not ask, and all that it had sent before it was cut off.
func (c *connection) checkBrowser(method string) error {
	switch {
	case !c.peer.Browser:
		return nil
	case c.ended() != nil:
		return c.ended()
	case !forBrowsers(method):
		return problem.Forbidden.Errorf("%s is refused to a browser; use a client on the machine itself", method)
	}
	return nil
}
