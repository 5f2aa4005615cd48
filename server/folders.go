package server

import (
	"context"
	"math"
	"slices"

	"go.lsp.dev/jsonrpc2"

	"agentls/server/api"
	"agentls/session"
	"agentls/session/config"
	"agentls/session/workspace"
	"agentls/session/worktree"
)

func listFolders(ctx context.Context, c *connection, _ struct{}) (api.FoldersResult, error) {
	own := c.folder
	jsonrpc2.Async(ctx) // A folder may be on a mount that does not answer.
	sessions, err := c.sessions.List(session.Filter{Limit: math.MaxInt})
	var used []string
	for _, info := range sessions {
		if !slices.Contains(used, info.Folder()) {
			used = append(used, info.Folder())
		}
	}
	folders, copies := []string{}, worktree.Home(c.client.Env)
	for _, path := range append(used, own) {
		folder, gone := config.RealFolder(path)
		if _, isCopy := workspace.Within(copies, folder); gone == nil && !isCopy && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return api.FoldersResult{Folders: folders}, err
}

func listAgents(_ context.Context, c *connection, p api.FolderParams) (api.AgentsResult, error) {
	agents, err := c.input.AgentsIn(c.client, c.resolve(p.Cwd))
	return api.AgentsResult{Agents: agents}, err
}
